package release

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// After maxCorrections within driftWindow, something else is taken to manage the workload too. Correcting it further
// would only roll its pods back and forth.
const (
	maxCorrections = 3
	driftWindow    = 10 * time.Minute
)

// watchSoak keeps Unavailable true to the pods. The hub's soak begins later than the success, and begins again, so the
// agent cannot tell when it is over. A pod that comes or goes causes no write.
func (m *machine) watchSoak() {
	if fleet := m.release.Spec.Fleet; fleet == nil || fleet.Soak.Duration == 0 && !m.Status.Unavailable {
		return
	}
	batches, pods := batch.Sizes(m.plan, m.facts.Size), m.facts.Pods.Stable
	last := batches[len(batches)-1]
	switch {
	case !last.Passes(m.facts.Size, pods.Available):
		// A lone pod cannot be replaced without a gap.
		down := pods.Available == 0 && m.facts.Size > 1
		m.Status.Unavailable = m.Status.Unavailable || down || pods.Refused || m.lapsed(workload.Stable, last)
	case m.Status.Unavailable:
		m.Status.Unavailable, m.Status.AvailableSince = false, m.microNow()
	}
}

// keepStable corrects drift at rest. It is false if it gave up, and said so.
func (m *machine) keepStable() bool {
	if m.Status.Stable == nil || m.facts.Stable.Applied {
		return true
	}
	if !m.mayCorrect() {
		return false
	}
	m.Action = Action{Verb: HandBack}
	return true
}

// mayCorrect counts one correction, or reports a conflict if there have been too many.
func (m *machine) mayCorrect() bool {
	drift := m.Status.Drift
	if drift == nil || !m.now.Before(drift.Since.Add(driftWindow)) {
		drift = &v1alpha1.Drift{Since: metav1.NewTime(m.now.Truncate(time.Second))}
		m.Status.Drift = drift
	}
	if drift.Corrections > 0 && m.facts.Refused != "" {
		// This is the last correction, tried again.
		return true
	} else if drift.Corrections < maxCorrections {
		drift.Corrections++
		return true
	}
	m.reached(drift.Since.Add(driftWindow))
	m.say(v1alpha1.ConditionStalled, v1alpha1.ReasonConflict, fmt.Sprintf(
		"something else keeps changing %s, which was put back %d times within %s; stop the other writer, whose name is in the workload's managedFields",
		m.release.Spec.WorkloadRef, maxCorrections, driftWindow))
	return false
}
