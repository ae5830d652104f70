package phase

import (
	"fmt"
	"strings"

	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/release/restarts"
	"github.com/fleetwave/fleetwave/agent/internal/release/routing"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// Gauge says whether a batch has its pods and its traffic, and words what it lacks.
type Gauge struct {
	Status   *v1alpha1.BatchReleaseStatus
	Workload *workload.Facts
	Listed   []workload.Pod
	Routes   routing.Routes
	Cap      routing.Cap
	Deadline *timer.Deadline
	Clock    *timer.Clock
}

// reading is how a batch's pods stand.
type reading struct {
	// passes is true if enough are ready, and lapsed if too many have turned unready.
	passes, lapsed bool
}

// read counts ready pods as progress too.
func (g Gauge) read(b batch.Batch) reading {
	updated := pods.Updated(g.Workload)
	g.Deadline.NoteReady(updated.Available)
	g.Status.NewestReadyPodTime = updated.Newest(g.Status.NewestReadyPodTime)
	return reading{passes: g.passes(b), lapsed: g.turnover().Lapsed(b)}
}

// passes also fixes how many pods the batch awaits, once it has asked for all.
func (g Gauge) passes(b batch.Batch) bool {
	status := g.Status
	if status.AwaitedReplicas == 0 || status.AwaitedReplicas > b.Total || status.BatchRollingState == v1alpha1.BatchInRolling {
		status.AwaitedReplicas = b.Total
	}
	return g.turnover().Passes(b, status.AwaitedReplicas)
}

func (g Gauge) turnover() pods.Turnover {
	return pods.Turnover{Cohort: pods.Updated(g.Workload), Newest: g.Status.NewestReadyPodTime, Patience: g.Deadline.Limit, Clock: g.Clock}
}

func (g Gauge) atCap() bool { return g.Routes.AtCap(g.Cap) }

// lostTraffic reports whether a batch was proved with less traffic than an edit now gives it, or its route has
// failed. A share that only follows the pods is no such case.
func (g Gauge) lostTraffic(edited bool) bool {
	return g.Routes.BelowCap(g.Cap) && (edited || g.Routes.Failed())
}

// noteRefill keeps the time that a batch waits for newcomers out of its pause. The deadline runs meanwhile, and starts
// afresh once they have come, so that evictions do not add up to a failure.
func (g Gauge) noteRefill(now reading, hadItsPods bool) {
	switch status := g.Status; {
	case now.lapsed, status.BatchRollingState == v1alpha1.BatchInRolling:
		status.RefillTime = nil
	case status.RefillTime == nil:
		if hadItsPods && (!now.passes || g.Routes.BelowCap(g.Cap)) {
			status.RefillTime = g.Clock.Stamp()
		}
	case now.passes && g.atCap():
		if ready := status.BatchReadyTime; ready != nil {
			ready.Time = ready.Add(max(0, g.Clock.Stamp().Sub(status.RefillTime.Time)))
		}
		status.RefillTime = nil
		g.Deadline.Progressed()
	}
}

func (g Gauge) shortfall(b batch.Batch) string {
	f := g.Workload
	message := pods.Readiness(pods.Updated(f).Pods, b.Total, "pods")
	if bystander := pods.UnreadyBystander(f.Members, g.Listed); bystander != "" {
		message += "; waiting for " + bystander + ", which is not Ready and would be removed in place of a listed pod"
	}
	if yielded := pods.Yield(f.Desired.Pace, f.Pods.Updated); yielded > 0 {
		message += fmt.Sprintf("; there is no room to surge, so up to %d pods may be down", yielded)
	}
	return message + g.Routes.Note() + skippedNote(g.Status) + restarts.Note(g.Status.Restarts)
}

// skippedNote words what the release has left out, for the end of a message.
func skippedNote(status *v1alpha1.BatchReleaseStatus) string {
	return noteOf("skipped in podList", status.SkippedPods) + noteOf("skipped nodes where no pod can start", status.SkippedNodes)
}

func noteOf(title string, names []string) string {
	const shown = 3
	if len(names) == 0 {
		return ""
	}
	if len(names) > shown {
		names = append(names[:shown:shown], "more")
	}
	return "; " + title + ": " + strings.Join(names, ", ")
}
