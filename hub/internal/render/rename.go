package render

import (
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// rename is a workload that takes over from others which a revision drops.
type rename struct {
	to   podSet
	from podSets
	// autoscalers are the revision's objects that scale it.
	autoscalers []object
}

// renames pairs the workloads that a revision adds with those that it drops: by the Services in front of them, or else
// if each is the only one in its namespace.
func (c *Content) renames(stable *Content) (found []rename) {
	lacks := func(other *Content) func(object) bool {
		return func(o object) bool {
			_, has := other.find(o.key)
			return releasable[o.GroupKind] != nil && !has
		}
	}
	if stable == nil || !slices.ContainsFunc(stable.objects, lacks(c)) {
		return nil
	}
	dropped := podSetsOf(stable).where(func(p podSet) bool { return lacks(c)(p.object) })
	added := podSetsOf(c).where(func(p podSet) bool { return lacks(stable)(p.object) })
	before, after := servicesOf(stable.objects), servicesOf(c.objects)
	for _, to := range added {
		r := rename{to: to, autoscalers: c.autoscalersOf(to.key)}
		r.from = dropped.where(func(from podSet) bool { return shareService(before, from, after, to) })
		isNeighbour := func(p podSet) bool { return p.namespace == to.namespace }
		if len(r.from) == 0 && len(added.where(isNeighbour)) == 1 && len(dropped.where(isNeighbour)) == 1 {
			r.from = dropped.where(isNeighbour)
		}
		if len(r.from) > 0 && to.keepsServing() {
			found = append(found, r)
		}
	}
	return found
}

func shareService(before []service, from podSet, after []service, to podSet) bool {
	return from.namespace == to.namespace && slices.ContainsFunc(before, func(old service) bool {
		return old.namespace == from.namespace && from.matches(old.selector) &&
			slices.ContainsFunc(after, func(s service) bool { return s.key == old.key && to.matches(s.selector) })
	})
}

// autoscalersOf goes by the field that a HorizontalPodAutoscaler and KEDA's ScaledObject have in common. KEDA's has
// Deployment as its default kind.
func (c *Content) autoscalersOf(workload key) (found []object) {
	for _, o := range c.objects {
		kind := o.text("spec", "scaleTargetRef", "kind")
		isKind := kind == workload.Kind || kind == "" && workload.GroupKind == deploymentKind
		if isKind && o.namespace == workload.namespace && o.text("spec", "scaleTargetRef", "name") == workload.name {
			found = append(found, o)
		}
	}
	return found
}

// replacement is what the agent is told of a rename.
func replacement(renames []rename, workload key) *v1alpha1.Replacement {
	for _, r := range renames {
		if r.to.key != workload {
			continue
		}
		sized := r.to.GroupKind != daemonSetKind
		replaces := &v1alpha1.Replacement{KeepSize: sized && (r.to.replicas == nil || len(r.autoscalers) > 0)}
		for _, from := range r.from[:min(len(r.from), maxReleases)] {
			replaces.Workloads = append(replaces.Workloads, v1alpha1.WorkloadReference{
				APIVersion: releasedVersion(from.GroupKind), Kind: from.Kind, Namespace: from.namespace, Name: from.name,
			})
		}
		return replaces
	}
	return nil
}
