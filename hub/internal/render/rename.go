package render

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// rename is a workload that takes over from others which a revision drops.
type rename struct {
	to   podSet
	from podSets
	// autoscalers are the revision's objects that scale it.
	autoscalers []object
	// serves is true if a Service passes from those to this one, and sharesTraffic if it selects this one already.
	serves, sharesTraffic bool
}

func (r rename) inheritsSize() bool {
	return r.to.GroupKind != daemonSetKind && (r.to.replicas == nil || len(r.autoscalers) > 0)
}

// renames pairs the workloads that a revision adds with those that it drops: by their selectors, by the Services in
// front of them, or else if each is the only one in its namespace.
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
	before := servicesOf(stable.objects)
	after := servicesOf(c.objects)
	moved := movedServices(stable.objects, c)
	for _, to := range added {
		r := rename{to: to, autoscalers: c.autoscalersOf(to.key)}
		for _, old := range before {
			behind := dropped.servedBy(old.namespace, old.selector)
			selects := func(s service) bool { return s.namespace == to.namespace && to.matches(s.selector) }
			passesOn := slices.ContainsFunc(after, func(s service) bool { return (s.key == old.key || moved[s.key] == old.key) && selects(s) })
			if len(behind) > 0 && (passesOn || selects(old)) {
				r.from = append(r.from, behind.where(func(p podSet) bool { return !slices.ContainsFunc(r.from, p.sameWorkload) })...)
				r.serves = true
				r.sharesTraffic = r.sharesTraffic || selects(old)
			}
		}
		// A Service over several components does not say which replaces which.
		if twins := dropped.where(func(p podSet) bool { return isTwin(p, to) }); len(twins) > 0 {
			r.from = twins
		}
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

func isTwin(a, b podSet) bool {
	return a.namespace == b.namespace && equality.Semantic.DeepEqual(a.selector, b.selector)
}

// withdrawn returns the workloads that a revert deletes, because no selector could keep traffic from them.
func withdrawn(renames []rename, released []v1alpha1.WorkloadReference) (keys []key) {
	for _, r := range renames {
		if r.sharesTraffic && slices.ContainsFunc(released, func(ref v1alpha1.WorkloadReference) bool { return keyOf(ref) == r.to.key }) {
			keys = append(keys, r.to.key)
		}
	}
	return keys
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
		replaces := &v1alpha1.Replacement{KeepSize: r.inheritsSize()}
		for _, from := range r.from[:min(len(r.from), maxReleases)] {
			replaces.Workloads = append(replaces.Workloads, v1alpha1.WorkloadReference{
				APIVersion: releasedVersion(from.GroupKind), Kind: from.Kind, Namespace: from.namespace, Name: from.name,
			})
		}
		return replaces
	}
	return nil
}
