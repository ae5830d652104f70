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

func (m *machine) revision() string {
	if m.release.Spec.Fleet == nil {
		return ""
	}
	return m.release.Spec.Fleet.Revision
}

// committed reports whether the desired manifest has become the stable one. There is no way back from that.
func (m *machine) committed() bool {
	stable := m.Status.Stable
	return m.Status.RollingState == v1alpha1.Finalising && stable.ManifestHash == m.Status.ManifestHash &&
		(stable.Revision == m.revision() || m.isStale())
}

// finalise first records the desired manifest as stable, and only then writes it to the workload.
func (m *machine) finalise() {
	if !m.committed() {
		if sibling := m.siblingBefore(finalising); sibling != "" {
			m.progressing("all pods are ready; waiting for BatchRelease " + sibling)
			m.movePods(batch.Batch{Total: m.facts.Size})
			return
		}
		desired := m.facts.Desired
		m.Status.Stable = &v1alpha1.StableWorkload{
			Revision: m.revision(), ManifestHash: m.Status.ManifestHash, Workload: desired.Raw,
			DroppedLabels: desired.DroppedLabels, DroppedAnnotations: desired.DroppedAnnotations,
		}
		m.enter(v1alpha1.Finalising, "handing the workload back")
		return
	}
	switch {
	case m.restore():
		m.Status.Stable.DroppedLabels, m.Status.Stable.DroppedAnnotations = nil, nil
		m.Status.RollingState, m.Status.LastProgressTime, m.Status.Drift = v1alpha1.RolloutSucceed, nil, nil
		m.Status.AvailableSince = m.microNow()
		m.succeeded()
	case m.overdue():
		m.say(v1alpha1.ConditionStalled, v1alpha1.ReasonProgressDeadlineExceeded, fmt.Sprintf(
			"every batch passed, but the workload is not handed back after %s; check whether an admission webhook changes its pod template", m.deadline()))
	default:
		m.progressing("handing the workload back")
	}
}

func (m *machine) succeeded() {
	message := "released"
	if m.inBatches() {
		message += fmt.Sprintf(" in %d batches", m.Status.TotalBatches)
	} else {
		message += " in " + m.where()
	}
	if m.watchSoak(); m.Status.Unavailable {
		message += ", but now has " + readiness(m.facts.Pods.Stable, m.facts.Size, "pods")
	}
	if m.isStale() {
		m.say(v1alpha1.ConditionStalled, v1alpha1.ReasonStaleAttempt, m.staleMessage())
	} else if m.keepStable() {
		m.say(v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, message)
	}
}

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

// restore takes the next step toward the stable manifest, and reports whether the workload is there and handed back.
func (m *machine) restore() bool {
	f := m.facts
	switch onlyStable := f.Sizes() == (workload.Sizes{Stable: f.Size}); {
	case f.Held && !f.Secured:
		m.Action = Action{Verb: Hold, Size: f.Size}
	case f.Held && !onlyStable:
		m.Action = Action{Verb: Move, To: backward(f.Facts, m.backwardPace())}
	case f.Held || !f.Stable.Applied:
		m.Action = Action{Verb: HandBack, OneStep: m.Status.RolloutStrategy == v1alpha1.Recreate}
	default:
		return m.Status.RolloutStrategy != v1alpha1.Recreate || onlyStable
	}
	return false
}

// backwardPace is the stable manifest's. If that is Recreate, the manifest that mixed the revisions has allowed a
// rolling pace, and one pod at a time is within any.
func (m *machine) backwardPace() workload.Pace {
	if m.facts.Stable.Pace.Strategy == v1alpha1.Recreate {
		return workload.Pace{Strategy: v1alpha1.DecreaseFirst, Step: 1}
	}
	return m.facts.Stable.Pace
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
	if drift.Corrections < maxCorrections {
		drift.Corrections++
		return true
	}
	m.reached(drift.Since.Add(driftWindow))
	m.say(v1alpha1.ConditionStalled, v1alpha1.ReasonConflict, fmt.Sprintf(
		"something else keeps changing %s, which was put back %d times within %s; stop the other writer, whose name is in the workload's managedFields",
		m.release.Spec.WorkloadRef, maxCorrections, driftWindow))
	return false
}

// delete hands back a working workload on its stable revision.
func (m *machine) delete() {
	if m.Status.RollingState != v1alpha1.RolloutDeleting {
		m.Status.RollingState, m.Status.PeakReadyReplicas = v1alpha1.RolloutDeleting, 0
		m.progressed()
	}
	switch {
	case m.facts.Leftovers:
		m.Action = Action{Verb: Discard}
	case m.facts.Missing || m.Status.Stable == nil || m.Status.WorkloadUID != m.facts.UID || m.restore():
		return
	}
	m.Unfinished = true
	m.sayRestoring(v1alpha1.ReasonDeleting, "the release is being deleted")
}
