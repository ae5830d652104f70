package render

import (
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"
)

// holdsData reports whether deleting an object could lose what no manifest can bring back.
func (o object) holdsData() bool {
	return o.GroupKind == namespaceKind || o.GroupKind == claimKind || o.GroupKind == crdKind ||
		o.content.GetAnnotations()["helm.sh/resource-policy"] == "keep"
}

// deleteOption returns the user's option, or one that keeps data. A BatchRelease is never orphaned: left behind, it
// would go on releasing with nobody to report to.
func deleteOption(user *workv1.DeleteOption, objects []object, resources Resources) *workv1.DeleteOption {
	option, orphaned := &workv1.DeleteOption{}, object.holdsData
	if user != nil {
		if user.PropagationPolicy != workv1.DeletePropagationPolicyTypeOrphan || !slices.ContainsFunc(objects, object.isFleetRelease) {
			return user
		}
		option, orphaned = user.DeepCopy(), func(o object) bool { return !o.isFleetRelease() }
	}
	var rules []workv1.OrphaningRule
	for _, o := range objects {
		if orphaned(o) {
			rules = append(rules, workv1.OrphaningRule(resources.identify(o)))
		}
	}
	if len(rules) == 0 {
		return nil
	}
	option.PropagationPolicy = workv1.DeletePropagationPolicyTypeSelectivelyOrphan
	option.SelectivelyOrphan = &workv1.SelectivelyOrphan{OrphaningRules: rules}
	return option
}

// Orphans reports whether an option leaves an object in the cluster when it leaves the work.
func Orphans(option *workv1.DeleteOption, id workv1.ResourceIdentifier) bool {
	switch {
	case option == nil:
		return false
	case option.PropagationPolicy == workv1.DeletePropagationPolicyTypeSelectivelyOrphan:
		return option.SelectivelyOrphan != nil && slices.Contains(option.SelectivelyOrphan.OrphaningRules, workv1.OrphaningRule(id))
	default:
		return option.PropagationPolicy == workv1.DeletePropagationPolicyTypeOrphan
	}
}
