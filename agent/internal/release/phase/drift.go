package phase

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// After maxCorrections within driftWindow, something else is taken to manage the workload too. Correcting it further
// would only roll its pods back and forth.
const (
	maxCorrections = 3
	driftWindow    = 10 * time.Minute
)

// Drift puts back what something else has changed in a workload, and counts how often.
type Drift struct {
	Status *v1alpha1.BatchReleaseStatus
	Ref    v1alpha1.WorkloadReference
	// Retrying is true if the last action failed.
	Retrying bool
	Clock    *timer.Clock
}

// correct wants an action. It is false if there have been too many, and then reports a conflict instead.
func (d Drift) correct(action workload.Action) (Outcome, bool) {
	if d.Status.Drift == nil || !d.Clock.Now.Before(d.Status.Drift.Since.Add(driftWindow)) {
		d.Status.Drift = &v1alpha1.Drift{Since: metav1.NewTime(d.Clock.Now.Truncate(time.Second))}
	}
	switch drift := d.Status.Drift; {
	case drift.Corrections > 0 && d.Retrying:
		// This is the last correction, tried again.
	case drift.Corrections < maxCorrections:
		drift.Corrections++
	default:
		d.Clock.WakeAt(drift.Since.Add(driftWindow))
		message := fmt.Sprintf("something else keeps changing %s, which was put back %d times within %s", d.Ref, maxCorrections, driftWindow)
		return stalled(v1alpha1.ReasonConflict, message+"; stop the other writer, whose name is in the workload's managedFields"), false
	}
	return Outcome{Wanted: action}, true
}

// keepStable is for a workload at rest. It is false if it gives up, and says so.
func (d Drift) keepStable(f *workload.Facts) (Outcome, bool) {
	if d.Status.Stable == nil || f.Stable.Applied {
		return Outcome{}, true
	}
	return d.correct(workload.Action{Verb: workload.VerbHandBack})
}
