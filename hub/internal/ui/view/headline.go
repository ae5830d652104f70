package view

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// ReasonUnseen stands in for the reason of a rollout whose status is of an earlier generation.
const ReasonUnseen = "Unseen"

// Headline is what a FleetRollout says by itself. Its JSON is the CLI's output.
type Headline struct {
	v1alpha1.RolloutReference
	Created   metav1.Time `json:"created"`
	Revision  int64       `json:"revision"`
	AttemptID string      `json:"attemptID"`
	// Condition is the one that is True: Ready, Reconciling or Stalled.
	Condition string `json:"condition"`
	Reason    string `json:"reason"`
	Message   string `json:"message"`
	// Next has commands that move the rollout on, or tell more.
	Next    []string               `json:"next,omitempty"`
	Summary v1alpha1.ClusterCounts `json:"summary"`
}

// HeadlineOf needs no client.
func HeadlineOf(rollout *v1alpha1.FleetRollout) Headline {
	status := rollout.Status
	h := Headline{
		RolloutReference: rollout.Reference(),
		Created:          rollout.CreationTimestamp,
		Revision:         status.Revision,
		AttemptID:        status.Attempt.ID,
		Summary:          status.Summary,
	}
	current := condition.Current(status.Conditions)
	if status.ObservedGeneration != rollout.Generation || current.Type == "" {
		h.Condition = v1alpha1.ConditionReconciling
		h.Reason = ReasonUnseen
		h.Message = "fleetwave-hub has not seen this spec yet; if that lasts, check that it runs"
		h.Next = []string{"kubectl get pods -A -l app.kubernetes.io/name=fleetwave-hub"}
		return h
	}
	h.Condition = current.Type
	h.Reason = current.Reason
	// An older hub writes no headline.
	h.Message = cmp.Or(status.Headline, current.Message)
	h.Next = nextCommands(rollout, current.Reason)
	return h
}

func nextCommands(rollout *v1alpha1.FleetRollout, reason string) (next []string) {
	ref := rollout.Reference()
	switch reason {
	case v1alpha1.ReasonInvalidSpec:
		next = append(next, "fleetwave plan -f FILE -n "+ref.Namespace)
	case v1alpha1.ReasonInvalidPlacement, v1alpha1.ReasonMembershipUncertain, v1alpha1.ReasonNoClusters:
		next = append(next, "kubectl describe placements -n "+ref.Namespace)
	case v1alpha1.ReasonPaused:
		if rollout.Spec.Paused {
			next = append(next, fmt.Sprintf(`kubectl patch fleetrollout %s -n %s --type merge -p '{"spec":{"paused":false}}'`,
				ref.Name, ref.Namespace))
		}
	case v1alpha1.ReasonProgressing, v1alpha1.ReasonRollingBack:
		next = append(next, fmt.Sprintf("fleetwave wait %s -n %s", ref.Name, ref.Namespace))
	}
	for _, action := range rollout.Status.SuggestedActions {
		next = append(next, wording.Command(ref, action))
	}
	if len(next) == 0 && reason == v1alpha1.ReasonBlocked {
		next = append(next, fmt.Sprintf("kubectl describe fleetrollout %s -n %s", ref.Name, ref.Namespace))
	}
	return next
}
