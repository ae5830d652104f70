package render

import workv1 "open-cluster-management.io/api/work/v1"

// Fate is what becomes of one object when its rollout is deleted.
type Fate struct {
	// Object is its kind and name, as in "Service shop/web".
	Object string
	Stays  bool
	// Takes says what else is lost with an object that goes, or is "".
	Takes string
	// Heir is for the caller to set, if another rollout wants the object.
	Heir string
}

// Fates has one for each manifest, under the rollout's delete option.
func (c *Content) Fates(option *workv1.DeleteOption) []Fate {
	inForce := deleteOption(option, c.objects, object.holdsData, nil)
	deletedNamespaces := map[string]bool{}
	fates := make([]Fate, len(c.objects))
	for i, o := range c.objects {
		// OCM never owns what it only reads.
		config, _ := ConfigFor(o.identifier(), c.configs)
		fates[i].Stays = Orphans(inForce, o.identifier()) || strategyOf(config) == workv1.UpdateStrategyTypeReadOnly
		if o.GroupKind == namespaceKind && !fates[i].Stays {
			deletedNamespaces[o.name] = true
		}
	}
	for i, o := range c.objects {
		fate := &fates[i]
		fate.Object = o.String()
		if o.namespace == "" {
			fate.Object = o.Kind + " " + o.name
		}
		fate.Stays = fate.Stays && !deletedNamespaces[o.namespace]
		if !fate.Stays {
			fate.Takes = o.takesWithIt()
		}
	}
	return fates
}

func (o object) takesWithIt() string {
	switch {
	case o.GroupKind == namespaceKind:
		return "everything in it"
	case o.GroupKind == crdKind:
		return "every object of its kind"
	case o.GroupKind == claimKind:
		return "its data, unless its volume is retained"
	case o.text("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete":
		return "its pods' volume claims"
	default:
		return ""
	}
}
