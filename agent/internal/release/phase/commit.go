package phase

import (
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/release/attempt"
	"github.com/fleetwave/fleetwave/agent/internal/release/gates"
	"github.com/fleetwave/fleetwave/agent/internal/release/restarts"
	"github.com/fleetwave/fleetwave/agent/internal/release/siblings"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// Commit passes the last gates and records the desired manifest as stable. Only then is that written to the workload.
type Commit struct {
	Status *v1alpha1.BatchReleaseStatus
	// Stable is what to record, as NextStable returns it.
	Stable   *v1alpha1.StableWorkload
	Cursor   Cursor
	Gauge    Gauge
	Mover    Mover
	Gates    gates.Gates
	Siblings siblings.Group
	Deadline *timer.Deadline
}

// NextStable returns the stable revision of a release that succeeds.
func NextStable(release *v1alpha1.BatchRelease, manifestHash string, desired workload.Manifest) *v1alpha1.StableWorkload {
	return &v1alpha1.StableWorkload{
		RevisionName:       attempt.RevisionName(release),
		ManifestHash:       manifestHash,
		Workload:           desired.Raw,
		Route:              release.Spec.Route,
		RouteName:          ptr.Deref(release.Spec.Traffic, v1alpha1.Traffic{}).HTTPRoute,
		AdditionalRoutes:   release.Spec.AdditionalRoutes,
		DroppedLabels:      desired.DroppedLabels,
		DroppedAnnotations: desired.DroppedAnnotations,
	}
}

// Step waits for the finalize gates, and for the siblings' too.
func (p Commit) Step() Outcome {
	batches := p.Mover.Strategy.Batches()
	last := batches[len(batches)-1]
	var out Outcome
	if !p.Status.GatesPassed {
		if wait, passed := p.gatesPass(last); !passed {
			return wait
		}
		p.Status.GatesPassed = true
		if p.Gates.Promoted {
			out = EndNotices(p.Status, p.Gates)
		}
	}
	if sibling := p.Siblings.Before(siblings.ThroughGates); sibling != "" {
		return out.Then(progressing("all pods are ready; waiting for BatchRelease " + sibling)).Then(p.Mover.toward(last))
	}
	p.Status.Stable = p.Stable
	return out.Then(enter(p.Status, p.Deadline, v1alpha1.Finalising, "handing the workload back"))
}

func (p Commit) gatesPass(last batch.Batch) (Outcome, bool) {
	if p.Cursor.Plan.Paused {
		return paused(p.Deadline, p.Gates.Board, "after the last batch").Then(p.Mover.standStill()), false
	}
	if !p.Gauge.passes(last) || restarts.Suspects(p.Status.Restarts) {
		p.Status.RollingState = v1alpha1.RollingInBatches
		return p.Cursor.enter(v1alpha1.BatchReady, p.Gauge.shortfall(last)), false
	}
	p.Deadline.Stop()
	if verdict := p.Gates.At(v1alpha1.FinalizeRolloutHook); !verdict.Passed {
		return p.Mover.during(p.Cursor.heed(verdict), last), false
	}
	return Outcome{}, true
}
