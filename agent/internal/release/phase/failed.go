package phase

import (
	"github.com/fleetwave/fleetwave/agent/internal/release/siblings"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Failed keeps a workload as its release's failure has left it: reverted, or held.
type Failed struct {
	Status    *v1alpha1.BatchReleaseStatus
	Workload  *workload.Facts
	OnFailure v1alpha1.ReleaseFailurePolicy
	// HoldsRollback is as the function of that name returns it.
	HoldsRollback bool
	// MayClaim is true if no rival has the workload, and the release may try again by itself. In a fleet the hub has acted on the
	// failure, and only a new attempt may undo that.
	MayClaim bool
	Siblings siblings.Group
	Start    Start
	Mover    Mover
	Deadline *timer.Deadline
}

// Step also takes up what has changed since the failure: a rival that has gone, or a policy that now reverts.
func (p Failed) Step() Outcome {
	cause := p.Status.Failure
	report := func(result string) Outcome { return stalled(cause.Reason, cause.Message+"; "+result) }
	switch held := cause.Action == v1alpha1.FailureHold; {
	case cause.Reason == v1alpha1.ReasonConflict && p.MayClaim:
		return p.Start.again()
	case p.Status.Stable == nil:
		return report("nothing was changed")
	case held && p.HoldsRollback:
		return p.Mover.standStill().Then(report("the pods are held as they are, since a revert would add some of the withdrawn revision"))
	case held && p.nowReverts():
		cause.Action = v1alpha1.FailureRevert
		return startFailing(p.Status, p.Deadline)
	case held:
		return p.Mover.standStill().Then(report("the pods are held as they are, until onFailure is set to Revert or the manifest changes"))
	}
	out, kept := p.Mover.Drift.keepStable(p.Workload)
	if !kept {
		return out
	}
	return out.Then(report(p.afterRevert()))
}

func (p Failed) afterRevert() string {
	switch status := p.Status; {
	case status.RolloutStrategy == "":
		return "no pod was changed"
	case status.RolloutStrategy == v1alpha1.NoPodChange && status.Stable.ManifestHash == "":
		return "there is no earlier revision to revert to"
	case p.Workload.Pods.Stable.Available < p.Workload.Size:
		return "back on the stable revision, with " + stableReadiness(p.Workload)
	default:
		return "reverted to the stable revision"
	}
}

// nowReverts reports whether the policy behind a hold has since been changed to Revert.
func (p Failed) nowReverts() bool {
	if sibling := p.Siblings.Failed(); sibling != nil && sibling.Status.Failure.Action == v1alpha1.FailureRevert {
		return true
	}
	return p.Status.Failure.Reason != v1alpha1.ReasonSiblingFailed && p.OnFailure != v1alpha1.FailureHold
}
