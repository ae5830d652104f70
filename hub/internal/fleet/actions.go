package fleet

import (
	"fmt"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

const maxSkipped = 1000

// actionsAfter returns the stored actions with the wishes added, and remarks on those that can have no effect. Actions
// are kept in the status because Flux removes an annotation that kubectl has added.
func actionsAfter(facts Facts, w wishes) (v1alpha1.AttemptActions, []wording.Remark) {
	status := &facts.Rollout.Status
	actions := *status.Actions.DeepCopy()
	var remarks []wording.Remark
	remark := func(format string, args ...any) {
		remarks = append(remarks, wording.Remark{Text: fmt.Sprintf(format, args...)})
	}

	// If the hub was down for both, it cannot tell which came last, and pausing is the safer.
	if w.pause || w.resume {
		actions.Paused = w.pause
	}
	if w.hold || w.resume && !w.pause {
		actions.HoldsRevisions = w.hold
	}
	switch {
	case w.abort && status.Completed == nil:
		actions.Aborted = true
	case w.abort && status.Outcome == v1alpha1.OutcomeCompleted:
		remark("it was already complete when it was aborted, so nothing is rolled back; see fleetwave undo")
	}
	for _, name := range w.skip {
		i, already := slices.BinarySearch(actions.SkippedClusters, name)
		switch {
		case !facts.knows(name):
			remark("%s names %q, which is no cluster of this rollout", v1alpha1.SkipAnnotation, name)
		case already:
		case len(actions.SkippedClusters) >= maxSkipped:
			remark("no more than %d clusters can be skipped", maxSkipped)
		default:
			actions.SkippedClusters = slices.Insert(actions.SkippedClusters, i, name)
		}
	}
	if w.undo && w.undoTo == "" {
		remark("%s needs the number of a stored revision, as ID/NUMBER", v1alpha1.UndoAnnotation)
	}
	if actions.ExpeditedBy == "" {
		actions.ExpeditedBy = facts.approver(func(a *v1alpha1.RolloutApproval) bool { return a.Spec.Expedite })
	}
	return actions, remarks
}

// NothingToPause says why a pause that holds no later revision would stop nothing, or returns "".
func NothingToPause(status *v1alpha1.FleetRolloutStatus) string {
	ended := status.Outcome == v1alpha1.OutcomeCompleted || status.Outcome == v1alpha1.OutcomeRolledBack
	// A cluster that is catching up, is unreachable or is about to be removed is among those listed.
	if !ended || status.Summary.Waiting > 0 || len(status.Clusters) > 0 {
		return ""
	}
	return fmt.Sprintf("attempt %d has ended, so there is nothing to pause; to keep later revisions from starting, add --hold",
		status.Attempt.Number)
}

// knows reports whether a cluster can be skipped. One that has halted the attempt can, even once it has gone.
func (f Facts) knows(cluster string) bool {
	_, known := f.Clusters[cluster]
	halt := f.Rollout.Status.Halt
	return known || halt != nil && slices.Contains(halt.Clusters, cluster)
}
