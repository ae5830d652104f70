package manifest

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Limits is a workload's own update strategy, in pods.
type Limits struct {
	Surge, Unavailable int32
	CanSurge, Swaps    bool
	// OneStep is Recreate if the strategy rules out batches, or Native if it does unless the plan says DecreaseFirst.
	OneStep v1alpha1.RolloutStrategy
}

func (v *View[P]) limitsOf(manifest P) Limits { return v.Limits(manifest, max(1, v.Known.Size)) }

// pace is for a plan that asks for a strategy, or for none.
func (l Limits) pace(wanted v1alpha1.RolloutStrategy) workload.Pace {
	pace := workload.Pace{Strategy: v1alpha1.DecreaseFirst, Step: max(1, l.Unavailable), Swaps: l.Swaps, Tolerated: l.Unavailable}
	switch {
	case l.OneStep == v1alpha1.Recreate, l.OneStep != "" && wanted == "":
		pace.Strategy = l.OneStep
	case l.CanSurge && (wanted == v1alpha1.IncreaseFirst || wanted == "" && l.Surge > 0):
		pace.Strategy = v1alpha1.IncreaseFirst
		pace.Step = max(1, l.Surge)
		pace.Yields = wanted == ""
	}
	return pace
}

// RoundedDown is batch.Pods for the limits that controllers round down.
func RoundedDown(value *intstr.IntOrString, size int32) int32 {
	n, err := intstr.GetScaledValueFromIntOrPercent(value, int(size), false)
	if err != nil {
		return 0
	}
	return int32(max(0, min(n, int(size))))
}
