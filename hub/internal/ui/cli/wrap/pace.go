package wrap

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// EveryStage is the key of Pace.Approvals for the stages that have no entry of their own.
const EveryStage = ""

// Pace is how fast a rollout goes, and what it waits for.
type Pace struct {
	// Approvals are by the name of the stage.
	Approvals             map[string]v1alpha1.ApprovalPolicy
	MaxConcurrency        intstr.IntOrString
	Soak, FirstBatchPause time.Duration
}

// DefaultPace takes a tenth of the clusters at a time, and watches the first pod for a minute.
func DefaultPace() Pace {
	return Pace{Approvals: map[string]v1alpha1.ApprovalPolicy{}, MaxConcurrency: intstr.FromString("10%"), FirstBatchPause: time.Minute}
}

// Releases takes one pod and watches it, then a quarter, then the rest.
func (p Pace) Releases() *v1alpha1.ReleaseDefaults {
	first := v1alpha1.RolloutBatch{Replicas: ptr.To(intstr.FromInt32(1))}
	if p.FirstBatchPause > 0 {
		first.Pause = &metav1.Duration{Duration: p.FirstBatchPause}
	}
	return &v1alpha1.ReleaseDefaults{RolloutPlan: v1alpha1.RolloutPlan{RolloutBatches: []v1alpha1.RolloutBatch{
		first,
		{Replicas: ptr.To(intstr.FromString("25%"))},
		{},
	}}}
}

// stages go one after the other.
func (p Pace) stages(names []string) (stages []v1alpha1.Stage, err error) {
	for _, name := range slices.Sorted(maps.Keys(p.Approvals)) {
		if name != EveryStage && !slices.Contains(names, name) {
			return nil, fmt.Errorf("--approval: there is no stage %s, only %s", name, strings.Join(names, ", "))
		}
	}
	for i, name := range names {
		stages = append(stages, v1alpha1.Stage{
			Name: name, After: names[max(0, i-1):i], Approval: cmp.Or(p.Approvals[name], p.Approvals[EveryStage]),
			RolloutStrategy: clusterv1alpha1.RolloutStrategy{
				Type: clusterv1alpha1.Progressive,
				Progressive: &clusterv1alpha1.RolloutProgressive{
					MaxConcurrency: p.MaxConcurrency,
					RolloutConfig:  clusterv1alpha1.RolloutConfig{ProgressDeadline: p.deadline(), MinSuccessTime: metav1.Duration{Duration: p.Soak}},
				},
			},
		})
	}
	return stages, nil
}

// deadline grows with the pause, which would otherwise use up a cluster's time and fail it.
func (p Pace) deadline() string {
	if p.FirstBatchPause <= time.Minute {
		return "1h"
	}
	return fmt.Sprintf("%.0fm", 60+math.Ceil(p.FirstBatchPause.Minutes()))
}
