package render

import (
	"encoding/json"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// WorkloadImages are those that the pods of one manifest run.
type WorkloadImages struct {
	Workload v1alpha1.WorkloadReference
	Images   []string
}

// Images has an entry for each manifest that goes on making pods. A Job runs once, so it has none. Nor has one that the
// rollout does not keep up to date, such as those that it follows: their pods may run anything.
func (c *Content) Images(follows IDs) (all []WorkloadImages) {
	for _, o := range c.objects {
		var parts struct {
			Spec struct {
				corev1.PodSpec
				Template    corev1.PodTemplateSpec
				JobTemplate batchv1.JobTemplateSpec
			}
		}
		makesPods := releasable[o.GroupKind] != nil || o.GroupKind == cronJobKind || o.GroupKind == podKind
		if !makesPods || follows.Has(o.claimID()) || c.neverUpdates(o) || json.Unmarshal(o.raw, &parts) != nil {
			continue
		}
		entry := WorkloadImages{
			Workload: v1alpha1.WorkloadReference{APIVersion: o.content.GetAPIVersion(), Kind: o.Kind, Namespace: o.namespace, Name: o.name},
		}
		// Each kind has only one of these.
		for _, pod := range []corev1.PodSpec{parts.Spec.PodSpec, parts.Spec.Template.Spec, parts.Spec.JobTemplate.Spec.Template.Spec} {
			for _, container := range slices.Concat(pod.Containers, pod.InitContainers) {
				entry.Images = append(entry.Images, container.Image)
			}
		}
		all = append(all, entry)
	}
	return all
}

// neverUpdates reports whether the user has asked OCM to leave an object as it is, and no release writes it either.
func (c *Content) neverUpdates(o object) bool {
	config, _ := ConfigFor(o.identifier(), c.configs)
	strategy := strategyOf(config)
	released := slices.ContainsFunc(c.spec.Releases, func(r v1alpha1.Release) bool { return keyOf(r.WorkloadRef) == o.key })
	return !released && (strategy == workv1.UpdateStrategyTypeCreateOnly || strategy == workv1.UpdateStrategyTypeReadOnly)
}
