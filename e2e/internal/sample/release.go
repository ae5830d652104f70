package sample

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// ShortDeadline is for a release that is meant to fail. The others get one that a busy machine cannot miss.
const ShortDeadline = 3 * time.Second

// Release takes one pod, then 40% more, then the rest.
func Release(workload client.Object) v1alpha1.Release {
	ref := v1alpha1.WorkloadReference{Namespace: workload.GetNamespace(), Name: workload.GetName()}
	ref.APIVersion, ref.Kind = Embed(workload).Object.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
	return v1alpha1.Release{
		WorkloadRef: ref,
		RolloutPlan: v1alpha1.RolloutPlan{RolloutBatches: []v1alpha1.RolloutBatch{
			{Replicas: ptr.To(intstr.FromInt32(1))}, {Replicas: ptr.To(intstr.FromString("40%"))}, {},
		}},
	}
}

// HoldAt makes a release wait in one batch, counted from 1, or with 0 in none.
func HoldAt(release *v1alpha1.Release, batch int) {
	for i := range release.RolloutPlan.RolloutBatches {
		release.RolloutPlan.RolloutBatches[i].Pause = nil
	}
	if batch > 0 {
		release.RolloutPlan.RolloutBatches[batch-1].Pause = &metav1.Duration{Duration: time.Hour}
	}
}

// FailSoon gives a release the ShortDeadline.
func FailSoon(release *v1alpha1.Release) {
	release.RolloutPlan.ProgressDeadline = &metav1.Duration{Duration: ShortDeadline}
}
