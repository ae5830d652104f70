package release

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// After maxCorrections within driftWindow, something else is taken to manage the workload too. Correcting it further
// would only roll its pods back and forth.
const (
	maxCorrections = 3
	driftWindow    = 10 * time.Minute
)

// watchSoak keeps Unavailable true to the pods, until they have been available for as long as the hub's soak. After
// that a pod that comes and goes causes no write.
func (m *machine) watchSoak() {
	fleet, since := m.release.Spec.Fleet, m.Status.AvailableSince
	if fleet == nil || !m.Status.Unavailable && (since == nil || !m.now.Before(since.Add(fleet.Soak.Duration))) {
		return
	}
	batches, pods := batch.Sizes(m.plan, m.facts.Size), m.facts.Pods.Stable
	available := batches[len(batches)-1].Passes(m.facts.Size, pods.Available)
	if available && m.Status.Unavailable {
		m.Status.AvailableSince = m.microNow()
	}
	m.Status.Unavailable = !available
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
