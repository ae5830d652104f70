package fleet

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func applied(format string, args ...any) v1alpha1.Answer {
	return v1alpha1.Answer{Result: v1alpha1.RequestApplied, Message: fmt.Sprintf(format, args...)}
}

func refused(reason v1alpha1.RefusalReason, format string, args ...any) v1alpha1.Answer {
	return v1alpha1.Answer{Result: v1alpha1.RequestRefused, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// answerAtOnce returns the answer to a request that is to have no effect, or the zero value if it is to have one. The
// wishes are those of the annotations.
func answerAtOnce(facts Facts, w wishes, spec v1alpha1.RolloutRequestSpec) v1alpha1.Answer {
	status := &facts.Rollout.Status
	switch {
	case facts.restored():
		return answerAtOnceIfRestored(facts, w, spec)
	case spec.Action == v1alpha1.ActionAbort && spec.AttemptID == status.LastAborted.ID:
		return applied("attempt %d had been aborted already", status.LastAborted.Number)
	case status.Attempt.ID == "":
		return refused(v1alpha1.RefusedAttemptOver, "the rollout has no attempt yet")
	case spec.AttemptID != status.Attempt.ID:
		return attemptOver(status, spec.AttemptID)
	}

	switch spec.Action {
	case v1alpha1.ActionPause:
		if why := NothingToPause(status); why != "" && !spec.Hold {
			return refused(v1alpha1.RefusedNotPossible, "%s", why)
		}
	case v1alpha1.ActionResume:
		if facts.Rollout.Spec.Paused {
			return refused(v1alpha1.RefusedNotPossible, "spec.paused is true; set it to false, wherever the spec comes from")
		}
		if w.pause {
			return refused(v1alpha1.RefusedOvertaken, "the annotation %s came at the same time", v1alpha1.PauseAnnotation)
		}
	case v1alpha1.ActionAbort:
		if status.Outcome == v1alpha1.OutcomeCompleted {
			return refused(v1alpha1.RefusedAlreadyComplete, "the attempt is already complete, so there is nothing to abort; see fleetwave undo")
		}
	case v1alpha1.ActionSkip:
		return checkSkip(facts, w, spec.Clusters)
	case v1alpha1.ActionUndo:
		if facts.revisionNumbered(spec.Revision) == "" {
			return refused(v1alpha1.RefusedNotPossible, "spec.revision: revision %d is not stored; see fleetwave history", spec.Revision)
		}
		return checkNewAttempt(facts, spec)
	case v1alpha1.ActionRetry:
		return checkNewAttempt(facts, spec)
	}
	return v1alpha1.Answer{}
}

func answerAtOnceIfRestored(facts Facts, w wishes, spec v1alpha1.RolloutRequestSpec) v1alpha1.Answer {
	switch {
	case spec.Action == v1alpha1.ActionRetry && spec.AttemptID == facts.furthest().ID:
		return checkNewAttempt(facts, spec)
	case spec.Action == v1alpha1.ActionSkip && spec.AttemptID == facts.Rollout.Status.Attempt.ID:
		return checkSkip(facts, w, spec.Clusters)
	default:
		return refused(v1alpha1.RefusedHubRestored,
			"%s; it takes only the actions that the rollout's status suggests", restoredStanding(facts).Hold.Cause)
	}
}

func attemptOver(status *v1alpha1.FleetRolloutStatus, id string) v1alpha1.Answer {
	what := "which releases revision"
	switch {
	case Withdraws(status.RollbackCause):
		what = "which is the rollback of revision"
	case status.RollbackCause != "":
		what = "which is a rollback to revision"
	}
	return refused(v1alpha1.RefusedAttemptOver, "attempt %s is over; the rollout is at attempt %s, %s %d",
		id, status.Attempt.ID, what, status.Revision)
}

// checkSkip takes all of the clusters, or none.
func checkSkip(facts Facts, w wishes, clusters []string) v1alpha1.Answer {
	for i, name := range clusters {
		if !facts.knows(name) {
			return refused(v1alpha1.RefusedNotPossible, "spec.clusters[%d]: %q is no cluster of this rollout", i, name)
		}
	}
	if sets.New(slices.Concat(facts.Rollout.Status.Actions.SkippedClusters, w.skip, clusters)...).Len() > maxSkipped {
		return refused(v1alpha1.RefusedNotPossible, "spec.clusters: no more than %d clusters can be skipped in one attempt", maxSkipped)
	}
	return v1alpha1.Answer{}
}

// checkNewAttempt keeps a retry or an undo from ending a pause, a skip or an abort that its author has not seen.
func checkNewAttempt(facts Facts, spec v1alpha1.RolloutRequestSpec) v1alpha1.Answer {
	if facts.Wanted == "" {
		return refused(v1alpha1.RefusedInvalidSpec, "no attempt can start: %s", facts.InvalidSpec)
	}
	if spec.Action == v1alpha1.ActionRetry && facts.barsRetry() {
		return refused(v1alpha1.RefusedNotPossible, "the spec has no revision to release yet: %s", facts.Source.Message)
	}
	if facts.Unstartable != "" {
		return refused(v1alpha1.RefusedNotPossible, "that revision cannot be released now: %s", facts.Unstartable)
	}
	log := facts.Rollout.Status.Requests
	if spec.SeenAnswers == nil || log == nil {
		return v1alpha1.Answer{}
	}
	const again = "look at the rollout, and ask again if you still mean it"
	unseen := max(0, log.Answered-*spec.SeenAnswers)
	if unseen > int64(len(log.Recent)) {
		return refused(v1alpha1.RefusedOvertaken, "%d other requests came first; %s", unseen, again)
	}
	lasting := []v1alpha1.Action{v1alpha1.ActionPause, v1alpha1.ActionSkip, v1alpha1.ActionAbort}
	for _, entry := range log.Recent[len(log.Recent)-int(unseen):] {
		if entry.Result == v1alpha1.RequestApplied && slices.Contains(lasting, entry.Action) {
			return refused(v1alpha1.RefusedOvertaken, "a new attempt would end the %s by %s, which came first; %s",
				entry.Action, entry.RequestedBy, again)
		}
	}
	return v1alpha1.Answer{}
}

// answerOfPlan returns the answer to the request that a pass has taken, if that has started no attempt.
func answerOfPlan(a *attempt, removal removal) v1alpha1.Answer {
	w := a.wishes
	if w.request == nil || w.answer.Result != "" {
		return w.answer
	}
	switch spec := w.request.Spec; {
	case spec.Action == v1alpha1.ActionPause && a.actions.HoldsRevisions:
		return applied("attempt %d is paused, and later revisions are held", a.Attempt.Number)
	case spec.Action == v1alpha1.ActionPause:
		return applied("attempt %d is paused; a new revision would end that, unless you add --hold", a.Attempt.Number)
	case spec.Action == v1alpha1.ActionResume:
		return applied("attempt %d is not paused any more, and no revision is held", a.Attempt.Number)
	case spec.Action == v1alpha1.ActionSkip:
		return skipApplied(spec.Clusters)
	case spec.Action == v1alpha1.ActionAbort && a.actions.Aborted:
		return applied("attempt %d is aborted; it has no baseline to return to, so it halts", a.Attempt.Number)
	case spec.Action == v1alpha1.ActionConfirmRemoval && removal.confirmedNow:
		return applied("the removal of %d clusters is confirmed", spec.Count)
	case spec.Action == v1alpha1.ActionConfirmRemoval && removal.unconfirmed > 0:
		return refused(v1alpha1.RefusedNotPossible, "spec.count: %d clusters wait for removal, not %d", removal.unconfirmed, spec.Count)
	case spec.Action == v1alpha1.ActionConfirmRemoval:
		return refused(v1alpha1.RefusedNotPossible, "no removal waits for confirmation")
	default:
		// Nothing else keeps Next from starting the attempt that a request asks for.
		return refused(v1alpha1.RefusedOvertaken, "the annotation %s came at the same time, and goes first", v1alpha1.AbortAnnotation)
	}
}

func skipApplied(clusters []string) v1alpha1.Answer {
	return applied("skipped: %s", strings.Join(clusters, ", "))
}

// answerOfStart returns the answer to the request that has started an attempt.
func answerOfStart(before, status *v1alpha1.FleetRolloutStatus, action v1alpha1.Action) v1alpha1.Answer {
	var text string
	switch {
	case action == v1alpha1.ActionAbort && before.RollbackCause != "":
		text = fmt.Sprintf("attempt %d was a rollback, and attempt %d tries it again", before.Attempt.Number, status.Attempt.Number)
	case action == v1alpha1.ActionAbort:
		text = fmt.Sprintf("attempt %d is aborted, and attempt %d rolls it back", before.Attempt.Number, status.Attempt.Number)
	case status.RollbackCause != "":
		text = fmt.Sprintf("attempt %d rolls back to revision %d", status.Attempt.Number, status.Revision)
	default:
		text = fmt.Sprintf("attempt %d releases revision %d", status.Attempt.Number, status.Revision)
	}
	if before.Actions.Paused {
		text += "; that ends the pause"
	}
	if status.Actions.HoldsRevisions {
		text += "; later revisions are still held"
	}
	if len(before.Actions.SkippedClusters) > 0 {
		text += "; it skips no cluster"
	}
	return applied("%s", text)
}
