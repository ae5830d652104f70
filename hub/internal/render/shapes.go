package render

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/shape"
)

// Reshape is a workload whose immutable fields a revision changes.
type Reshape struct {
	Workload v1alpha1.WorkloadReference
	From, To shape.Shape
	// Release is nil if the revision does not release it.
	Release *v1alpha1.Release
	// Autoscaled is true if the revision has an autoscaler for it, and StopsFirst if its strategy is Recreate.
	Autoscaled, StopsFirst bool
}

// ReshapesFrom returns those that a cluster would need which has finished another revision, with no overrides.
func (c *Content) ReshapesFrom(stable *Content) (found []Reshape) {
	for _, o := range c.objects {
		old, existed := stable.find(o.key)
		if releasable[o.GroupKind] == nil || !existed || bytes.Equal(old.raw, o.raw) {
			continue
		}
		r := Reshape{
			Workload:   v1alpha1.WorkloadReference{APIVersion: o.content.GetAPIVersion(), Kind: o.Kind, Namespace: o.namespace, Name: o.name},
			Autoscaled: len(c.autoscalersOf(o.key)) > 0,
			StopsFirst: o.text("spec", "strategy", "type") == string(appsv1.RecreateDeploymentStrategyType),
		}
		var fromErr, toErr error
		r.From, fromErr = shape.Of(old.GroupKind, old.raw)
		r.To, toErr = shape.Of(o.GroupKind, o.raw)
		if i := slices.IndexFunc(c.spec.Releases, func(release v1alpha1.Release) bool { return keyOf(release.WorkloadRef) == o.key }); i >= 0 {
			r.Release = &c.spec.Releases[i]
		}
		config, _ := ConfigFor(o.identifier(), c.configs)
		strategy := strategyOf(config)
		written := r.Release != nil || strategy != workv1.UpdateStrategyTypeCreateOnly && strategy != workv1.UpdateStrategyTypeReadOnly
		// A manifest that cannot be read is refused for that.
		if written && fromErr == nil && toErr == nil && len(r.From.Changed(r.To)) > 0 {
			found = append(found, r)
		}
	}
	return found
}

// checkReshapes refuses one that could not be rolled back, because the stable revision leaves the workload to OCM.
func (c *Content) checkReshapes(stable *Content) error {
	for _, r := range c.ReshapesFrom(stable) {
		if r.Release != nil && !slices.Contains(stable.Workloads(), r.Release.WorkloadRef) {
			return field.Forbidden(releasesPath, fmt.Sprintf("%s gets its first release along with a change to %s, which a rollback could not "+
				"take back; first release it with that unchanged", r.Workload, strings.Join(r.From.Changed(r.To), ", ")))
		}
	}
	return nil
}
