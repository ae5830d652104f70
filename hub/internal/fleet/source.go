package fleet

import (
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// Nobody orders the release of a changed Secret or ConfigMap, so it overrules nothing: no attempt, halt, rollback or undo.

// specChanged reports whether the spec has another revision than the one that was last acted on.
func (f Facts) specChanged() bool {
	return f.Wanted != f.Rollout.Status.SpecRevisionName && !f.OnlyConfig
}

// configChanged reports whether the spec is the same, and what it reads is not.
func (f Facts) configChanged() bool {
	return f.Wanted != "" && f.Wanted != f.Rollout.Status.SpecRevisionName && f.OnlyConfig
}

// followsSpec is false after an undo.
func followsSpec(status *v1alpha1.FleetRolloutStatus) bool {
	return status.RevisionName == status.SpecRevisionName
}

// restsOnSpec reports whether the fleet has reached the spec's revision, be it by a rollback that the spec asked for. A latecomer can halt
// an attempt that has completed, and a rollback ends even if it is stuck.
func restsOnSpec(status *v1alpha1.FleetRolloutStatus) bool {
	settledBack := status.RollbackCause == v1alpha1.RollbackOnRequest && status.Outcome == v1alpha1.OutcomeRolledBack
	completed := status.Outcome == v1alpha1.OutcomeCompleted && status.Halt == nil
	return followsSpec(status) && (completed || settledBack && status.Summary.Failed == 0)
}

// configDue returns the attempt for changed config, or nil if it has to wait. A retry takes it along, since it may be the fix.
func (f Facts) configDue(w wishes) *Start {
	status := &f.Rollout.Status
	if !f.configChanged() || !followsSpec(status) || status.Actions.HoldsRevisions || w.hold {
		return nil
	}
	// An attempt that has no cluster, or cannot be rendered for one, will not end by itself.
	stuck := status.Outcome == "" && status.RollbackCause == "" && (len(f.Clusters) == 0 || f.unrenderable(w) != "")
	paused := status.Actions.Paused || w.pause
	if !w.retry && (paused || !restsOnSpec(status) && !stuck) {
		return nil
	}
	return &Start{Revision: f.Wanted, SpecRevision: f.Wanted, Unasked: !w.retry, request: w.requestFor(v1alpha1.ActionRetry)}
}

// defersRetry is true while changed config is being made a revision. A retry that came with it is meant to have it.
func (f Facts) defersRetry() bool { return f.OnlyConfig && f.Source.State == v1alpha1.SourceResolving }

// barsRetry is also true while a changed spec is not resolved. A retry would then release a revision that the spec no longer asks for.
func (f Facts) barsRetry() bool {
	return f.defersRetry() || !f.OnlyConfig && sourceReason(f.Source) != ""
}

// configRemark says what changed config waits for.
func configRemark(status *v1alpha1.FleetRolloutStatus) wording.Remark {
	const waits = "a changed Secret or ConfigMap waits"
	switch {
	case !followsSpec(status):
		return wording.Remark{Text: waits + " until the undo ends"}
	case status.Outcome == "" || restsOnSpec(status):
		return wording.Remark{Text: waits + " for this attempt"}
	default:
		return wording.Remark{Text: waits + " for a retry"}
	}
}

// sourceReason returns that of the conditions while references are not resolved, or else "".
func sourceReason(status *v1alpha1.SourceStatus) string {
	switch {
	case status == nil, status.Cause == v1alpha1.ReasonInvalidSpec:
		return ""
	case status.State == v1alpha1.SourceResolving:
		return v1alpha1.ReasonResolving
	case status.State != v1alpha1.SourceFailed:
		return ""
	case slices.Contains([]source.Cause{source.Unavailable, source.Missing, source.Internal}, source.Cause(status.Cause)):
		return v1alpha1.ReasonSourceRetrying
	default:
		// A missing tag and a refused login are tried again too, but most need a person.
		return v1alpha1.ReasonSourceFailed
	}
}

// withSource puts references that are not resolved into the rollout's state. They decide it if the spec has changed, since the attempt then
// says nothing of the spec, and also keep a rollout from being Ready.
func withSource(facts Facts, status *v1alpha1.FleetRolloutStatus, reason string, message wording.Message) (string, wording.Message) {
	own := sourceReason(facts.Source)
	switch {
	case own == "":
		return reason, message
	case facts.AwaitsFirstSource:
		status.Holds = slices.DeleteFunc(status.Holds, func(h v1alpha1.Hold) bool { return h.Kind == v1alpha1.HoldInvalidSpec })
		return own, wording.Plain(facts.Source.Message)
	case source.Cause(facts.Source.Cause) == source.Lost:
		// Whatever else is wrong follows from that.
		return own, wording.Plain(facts.Source.Message)
	case facts.InvalidSpec != "", facts.OnlyConfig && reason != v1alpha1.ReasonSucceeded:
		also := "; " + facts.Source.Message
		return reason, wording.Message{Full: message.Full + also, Headline: message.Headline + also}
	default:
		return own, wording.Meanwhile(facts.Source.Message, message)
	}
}
