package render

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	workv1 "open-cluster-management.io/api/work/v1"
)

const helmPolicyAnnotation = "helm.sh/resource-policy"

// holdsData reports whether deleting an object could lose what no manifest can bring back.
func (o object) holdsData() bool {
	return o.GroupKind == namespaceKind || o.GroupKind == claimKind || o.GroupKind == crdKind ||
		o.content.GetAnnotations()[helmPolicyAnnotation] == "keep"
}

// HoldsData reports whether the content has an object that is orphaned by default.
func (c *Content) HoldsData() bool { return slices.ContainsFunc(c.objects, object.holdsData) }

// SharedWith lists those objects that another work owns. OCM deletes an object with its last owner, so if we orphaned
// them, deleting the ManifestWorkReplicaSet that we take over from would delete the Namespace and all in it.
func (c *Content) SharedWith(others []workv1.ManifestWork) string {
	shared := sets.New[string]()
	for _, work := range others {
		for _, manifest := range work.Spec.Workload.Manifests {
			// What cannot be read has not been applied either.
			if theirs, err := parse(manifest.Raw); err == nil && !Orphans(work.Spec.DeleteOption, ResourcesOf(work.Status).identify(theirs)) {
				if ours, found := c.find(theirs.key); found && ours.holdsData() {
					shared.Insert(ours.id())
				}
			}
		}
	}
	return strings.Join(sets.List(shared), " ")
}

// deleteOption keeps data, and what the user's option keeps besides, unless that is Foreground. A BatchRelease is never
// orphaned: left behind, it would go on releasing with nobody to report to. Rules match exact names, so those that we
// make up need their own.
func deleteOption(user *workv1.DeleteOption, objects []object, byDefault func(object) bool, resources Resources) *workv1.DeleteOption {
	option := &workv1.DeleteOption{}
	wanted := byDefault
	var rules []workv1.OrphaningRule
	if user != nil {
		option = user.DeepCopy()
		switch user.PropagationPolicy {
		case workv1.DeletePropagationPolicyTypeOrphan:
			if !slices.ContainsFunc(objects, func(o object) bool { return o.isFleetRelease() || o.original() != "" }) {
				return user
			}
			wanted = func(o object) bool { return !o.isFleetRelease() }
		case workv1.DeletePropagationPolicyTypeSelectivelyOrphan:
			if option.SelectivelyOrphan != nil {
				rules = option.SelectivelyOrphan.OrphaningRules
			}
			wanted = func(o object) bool {
				written := o
				written.name = cmp.Or(o.original(), o.name)
				return byDefault(o) || Orphans(user, resources.identify(written))
			}
		default:
			return user
		}
	}
	for _, o := range objects {
		// A copy of config stays with its original, and with any workload that may name it.
		isCopy := o.original() != "" && o.GroupKind != jobKind
		orphaned := wanted(o) || isCopy && slices.ContainsFunc(objects, func(other object) bool {
			isOriginal := other.GroupKind == o.GroupKind && other.name == o.original()
			return other.namespace == o.namespace && (releasable[other.GroupKind] != nil || isOriginal) && wanted(other)
		})
		if rule := workv1.OrphaningRule(resources.identify(o)); orphaned && !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	if len(rules) == 0 {
		return user
	}
	option.PropagationPolicy = workv1.DeletePropagationPolicyTypeSelectivelyOrphan
	option.SelectivelyOrphan = &workv1.SelectivelyOrphan{OrphaningRules: rules}
	return option
}

// without returns an option that orphans none of these objects that is named for its content.
func without(option *workv1.DeleteOption, objects []object, resources Resources) *workv1.DeleteOption {
	if option == nil || option.SelectivelyOrphan == nil {
		return option
	}
	option = option.DeepCopy()
	selective := option.SelectivelyOrphan
	selective.OrphaningRules = slices.DeleteFunc(selective.OrphaningRules, func(rule workv1.OrphaningRule) bool {
		return slices.ContainsFunc(objects, func(o object) bool {
			return o.original() != "" && workv1.OrphaningRule(resources.identify(o)) == rule
		})
	})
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
		return OrphansAll(option)
	}
}

// OrphansAll reports whether an option leaves every object in the cluster.
func OrphansAll(option *workv1.DeleteOption) bool {
	return option != nil && option.PropagationPolicy == workv1.DeletePropagationPolicyTypeOrphan
}
