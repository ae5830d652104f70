package view

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

const findHubPods = "kubectl get pods -A -l app.kubernetes.io/name=" + hubProgram

// nextCommands has those that explain or mend the rollout's state first, and then the actions that the hub suggests.
func nextCommands(rollout *v1alpha1.FleetRollout, current metav1.Condition) []string {
	next := commandsFor(rollout, current.Reason)
	// An approval starts nothing while the rollout stands still.
	standsStill := current.Reason == v1alpha1.ReasonPaused || current.Type == v1alpha1.ConditionStalled
	for _, action := range rollout.Status.SuggestedActions {
		if action.Name != string(v1alpha1.ActionApprove) || !standsStill {
			next = append(next, wording.Command(rollout.Reference(), action))
		}
	}
	if len(next) == 0 && current.Reason == v1alpha1.ReasonBlocked {
		next = append(next, fmt.Sprintf("kubectl describe fleetrollout %s -n %s", rollout.Name, rollout.Namespace))
	}
	return next
}

func commandsFor(rollout *v1alpha1.FleetRollout, reason string) []string {
	status := &rollout.Status
	notApplied := func(c v1alpha1.ClusterDetail) bool { return c.Reason == v1alpha1.ClusterNotApplied }
	switch {
	case reason == v1alpha1.ReasonResolving:
		return []string{fmt.Sprintf("fleetwave wait %s -n %s", rollout.Name, rollout.Namespace)}
	case reason == v1alpha1.ReasonInvalidSpec, reason == v1alpha1.ReasonSourceRetrying, reason == v1alpha1.ReasonSourceFailed,
		reason == v1alpha1.ReasonBlocked && slices.ContainsFunc(status.Clusters, notApplied):
		return []string{"fleetwave plan -f FILE -n " + rollout.Namespace}
	case reason == v1alpha1.ReasonBlocked:
		return seeOther(status, v1alpha1.OverlapWaiting)
	case reason == v1alpha1.ReasonDeleting:
		return seeOther(status, v1alpha1.OverlapHandingOver)
	case reason == v1alpha1.ReasonInvalidPlacement, reason == v1alpha1.ReasonMembershipUncertain, reason == v1alpha1.ReasonNoClusters:
		return []string{"kubectl describe placements -n " + rollout.Namespace}
	case reason == v1alpha1.ReasonPaused && rollout.Spec.Paused:
		const unpause = `kubectl patch fleetrollout %s -n %s --type merge -p '{"spec":{"paused":false}}'`
		return []string{fmt.Sprintf(unpause, rollout.Name, rollout.Namespace)}
	case reason == v1alpha1.ReasonProgressing, reason == v1alpha1.ReasonRollingBack:
		return []string{waitCommand(rollout)}
	case (reason == v1alpha1.ReasonHalted || reason == v1alpha1.ReasonRolledBack) && optIn(rollout) != nil:
		return optIn(rollout)
	case reason == v1alpha1.ReasonHalted:
		return afterHalt(rollout)
	case reason == v1alpha1.ReasonRolledBack:
		return []string{fmt.Sprintf("fleetwave history %s %d -n %s", rollout.Name, status.Revision, rollout.Namespace)}
	default:
		return nil
	}
}

// waitCommand names the revision of an undo, since a plain wait is for the spec's.
func waitCommand(rollout *v1alpha1.FleetRollout) string {
	command := fmt.Sprintf("fleetwave wait %s -n %s", rollout.Name, rollout.Namespace)
	status := &rollout.Status
	goesWell := status.Outcome == "" || status.Outcome == v1alpha1.OutcomeCompleted
	if status.RevisionName != status.SpecRevisionName && goesWell && !fleet.Withdraws(status.RollbackCause) {
		command += fmt.Sprint(" --revision ", status.Revision)
	}
	return command
}

// afterHalt comes before the hub's suggestion of a retry, which mends no bad revision.
func afterHalt(rollout *v1alpha1.FleetRollout) (next []string) {
	status := &rollout.Status
	// The clusters that have failed come first.
	if len(status.Clusters) > 0 && status.Clusters[0].State == v1alpha1.ClusterFailed {
		next = append(next, fmt.Sprintf("fleetwave status %s %s -n %s", rollout.Name, status.Clusters[0].Name, rollout.Namespace))
	}
	if hasBaseline := status.Completed != nil && status.Completed.Attempt != status.Attempt; hasBaseline {
		abort := v1alpha1.OperatorAction{Name: string(v1alpha1.ActionAbort), AttemptID: status.Attempt.ID}
		next = append(next, wording.Command(rollout.Reference(), abort))
	}
	return next
}
