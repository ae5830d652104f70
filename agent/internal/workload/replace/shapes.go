package replace

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/pkg/shape"
)

// oneWay reports whether the workload has been re-created in a shape in which it can make no stable pod. It then stays on the
// updated template, and a revert has to re-create it first.
func (c *control[P]) oneWay() bool {
	return c.Known.ChangesPods && !c.Known.Recreation.ToDesired.Needed() && !c.Shapes.MakesStablePods(c.Shapes.Live)
}

// roleInShape corrects the role of a pod's template. A pod is of a revision only if it was made in that revision's shape too.
func (c *control[P]) roleInShape(role workload.Role, pod *corev1.Pod) workload.Role {
	s := c.Shapes
	if !c.Recreated() && s.SamePods() {
		return role
	}
	hasUpdatedTemplate := role == workload.Updated || role == workload.Stable && c.Known.Recreation.Indistinct
	switch {
	case role == workload.Stable && madeIn(s.Stable, c.Template(c.Stable), pod):
		return workload.Stable
	case hasUpdatedTemplate && madeIn(s.Desired, c.Template(c.Desired), pod):
		return workload.Updated
	default:
		return workload.Superseded
	}
}

// madeIn reports whether a pod of a template has the DNS name and the claims that a shape gives it, and no claim of another.
func madeIn(s shape.Shape, template corev1.PodTemplateSpec, pod *corev1.Pod) bool {
	if !s.Stateful() {
		return true
	}
	if !s.KnowsClaims() {
		return pod.Spec.Subdomain == s.ServiceName
	}
	others := ClaimsOf(pod).Difference(s.ClaimNames())
	for _, volume := range template.Spec.Volumes {
		others.Delete(volume.Name)
	}
	return pod.Spec.Subdomain == s.ServiceName && ClaimsOf(pod).IsSuperset(s.ClaimNames()) && len(others) == 0
}

// ClaimsOf returns the names of the volumes that a StatefulSet's claim templates have given a pod.
func ClaimsOf(pod *corev1.Pod) sets.Set[string] {
	names := sets.New[string]()
	for _, volume := range pod.Spec.Volumes {
		if claim := volume.PersistentVolumeClaim; claim != nil && claim.ClaimName == volume.Name+"-"+pod.Name {
			names.Insert(volume.Name)
		}
	}
	return names
}

// withinReach leaves out the pods that would not come back.
func (r Roster) withinReach(pods []workload.Pod) []workload.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod workload.Pod) bool { return slices.Contains(r.Pods[:r.OutOfReach], pod) })
}
