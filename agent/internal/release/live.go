package release

import (
	"time"

	"github.com/fleetwave/fleetwave/agent/internal/release/live"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// NoteLive adds to a decision what the workload runs and how it is, for the hub to show. No step depends on that. The release
// has the status from before the decision.
func NoteLive(release *v1alpha1.BatchRelease, facts *Facts, next *Decision, now time.Time) {
	if release.Spec.Fleet == nil || facts.Uninstalling {
		return
	}
	if facts.Unknown != "" {
		next.Status.Live = live.Unread(release.Status.Live, facts.Unknown)
		return
	}
	if OutdatesFacts(release.Status, next.Status) || facts.Recreation.Stage != workload.NotRecreating {
		// The facts do not give the pods their roles, and a later step will have some that do.
		next.Status.Live = release.Status.Live
		return
	}
	clock := &timer.Clock{Now: now, RecheckAfter: next.RecheckAfter}
	next.Status.Live = live.Look{
		Spec: &release.Spec, Status: &next.Status, Before: release.Status.Live, Workload: &facts.Facts, Refused: facts.Refused, Clock: clock,
	}.Live()
	next.RecheckAfter = clock.RecheckAfter
}
