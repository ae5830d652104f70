package phase

import (
	"fmt"
	"time"

	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/release/restarts"
	"github.com/fleetwave/fleetwave/agent/internal/release/strategy"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// Succeeded watches the pods once a release has succeeded, and corrects drift.
type Succeeded struct {
	Status   *v1alpha1.BatchReleaseStatus
	Spec     *v1alpha1.Release
	Workload *workload.Facts
	// Fleet is nil with no hub, and Stale unless the spec is.
	Fleet *v1alpha1.FleetLink
	Stale *Staleness
	// Watch is on the stable pods.
	Watch  restarts.Watch
	Cursor Cursor
	Drift  Drift
	// Patience is how long a newcomer may take to become ready.
	Patience time.Duration
	Clock    *timer.Clock
}

// Step changes nothing while all is well.
func (p Succeeded) Step() Outcome {
	p.watchSoak()
	p.watchCrashes()
	if p.Stale != nil {
		return stalled(v1alpha1.ReasonStaleAttempt, p.Stale.String())
	}
	out, kept := p.Drift.keepStable(p.Workload)
	if kept {
		out.Report = Report{Condition: v1alpha1.ConditionReady, Reason: v1alpha1.ReasonSucceeded, Message: p.message()}
	}
	return out
}

func (p Succeeded) message() string {
	status := p.Status
	message := "released"
	switch inBatches := strategy.FollowsBatches(status.RolloutStrategy); {
	case p.Cursor.Promoted:
		message += " by promotion"
	case inBatches && status.TotalBatches == 1:
		message += " in 1 batch"
	case inBatches:
		message += fmt.Sprintf(" in %d batches", status.TotalBatches)
	default:
		message += " in " + p.Cursor.where()
	}
	message += skippedNote(status)
	if p.Spec.Traffic != nil && strategy.ReplacesAtOnce(status.RolloutStrategy) {
		message += ", and with no split of traffic"
	}
	switch {
	case status.Crashing != "":
		message += ", but its pods have crashed since: " + status.Crashing
	case status.Unavailable:
		message += ", but now has " + pods.Readiness(p.Workload.Pods.Stable, p.Workload.Size, "pods")
	}
	return message
}

// watchSoak keeps Unavailable true to the pods. The hub's soak begins later than the success, and begins again, so the
// agent cannot tell when it is over. A pod that comes or goes causes no write.
func (p Succeeded) watchSoak() {
	status, size := p.Status, p.Workload.Size
	if p.Fleet == nil || p.Fleet.Soak.Duration == 0 && !status.Unavailable {
		return
	}
	batches, stable := batch.Sizes(p.Spec.RolloutPlan, size), pods.Of(p.Workload, workload.Stable)
	last := batches[len(batches)-1]
	switch {
	case !last.Passes(size, stable.Available):
		// A lone pod cannot be replaced without a gap.
		down := stable.Available == 0 && size > 1
		turnover := pods.Turnover{Cohort: stable, Newest: status.NewestReadyPodTime, Patience: p.Patience, Clock: p.Clock}
		status.Unavailable = status.Unavailable || down || stable.Refused || turnover.Lapsed(last)
	case status.Unavailable:
		status.Unavailable = false
		status.AvailableSince = p.Clock.Stamp()
	}
}

// watchCrashes sets Crashing, for the hub to act on. From then on no restart causes a write.
func (p Succeeded) watchCrashes() {
	status := p.Status
	if status.Crashing != "" {
		return
	}
	status.Restarts, _ = p.Watch.Blame(status.Restarts, p.Clock)
	if cause, crashing := p.Watch.Crashing(status.Restarts); crashing {
		status.Crashing = cause
		status.CrashedTemplate = status.TargetGeneration
	}
}
