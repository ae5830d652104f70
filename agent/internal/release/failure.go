package release

import (
	"cmp"
	"fmt"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

func (m *machine) canFail() bool {
	switch m.Status.RollingState {
	case v1alpha1.VerifyingSpec, v1alpha1.Initializing, v1alpha1.RollingInBatches, v1alpha1.Finalising:
		return !m.committed()
	default:
		return false
	}
}

// failFromOutside fails the release for a cause other than its pods, if there is one.
func (m *machine) failFromOutside() bool {
	switch sibling := m.failedSibling(); {
	case m.isStale():
		m.failWith(v1alpha1.FailureRevert, v1alpha1.ReasonStaleAttempt, m.staleMessage())
	case m.facts.Invalid != "":
		m.fail(v1alpha1.ReasonInvalidSpec, m.facts.Invalid)
	case sibling != nil:
		m.failWith(sibling.Status.Failure.Action, v1alpha1.ReasonSiblingFailed, "the release of "+sibling.Spec.WorkloadRef.String()+" failed")
	default:
		return false
	}
	return true
}

func (m *machine) staleMessage() string {
	return fmt.Sprintf("ignoring attempt %d, since this cluster has seen attempt %d; retry the FleetRollout",
		m.release.Spec.Fleet.Attempt.Number, m.Status.Attempt.Number)
}

func (m *machine) fail(reason, message string) {
	m.failWith(cmp.Or(m.release.Spec.OnFailure, v1alpha1.FailureRevert), reason, message)
}

func (m *machine) failWith(action v1alpha1.ReleaseFailurePolicy, reason, message string) {
	// The cut leaves room for what is appended about the revert.
	m.Status.Failure = &v1alpha1.ReleaseFailure{Reason: reason, Message: condition.Shorten(m.withTrouble(message), condition.MaxMessage*2/3), Action: action}
	m.Status.BatchReadyTime, m.Action = nil, Action{}
	if m.Status.BatchRollingState != "" {
		m.Status.BatchRollingState = v1alpha1.BatchVerifyFailed
	}
	m.startRevert()
}

func (m *machine) startRevert() {
	m.Status.PeakReadyReplicas = 0
	m.enter(v1alpha1.RolloutFailing, m.Status.Failure.Message)
}

func (m *machine) revert() {
	if m.Status.Stable == nil || m.Status.Failure.Action == v1alpha1.FailureHold || m.restore() {
		m.Status.RollingState, m.Status.LastProgressTime, m.Status.Drift = v1alpha1.RolloutFailed, nil, nil
		m.failed()
		return
	}
	m.sayRestoring(v1alpha1.ReasonReverting, m.Status.Failure.Message)
}

// sayRestoring reports a return to the stable revision. One that is stuck goes on trying, and removes no serving pod.
func (m *machine) sayRestoring(reason, why string) {
	m.noteReady(m.facts.Pods.Stable.Available)
	if m.overdue() {
		m.say(v1alpha1.ConditionStalled, reason, m.withTrouble(why+"; the revert is stuck: "+m.stableReadiness()))
	} else {
		m.say(v1alpha1.ConditionReconciling, reason, m.withTrouble(why+"; reverting: "+m.stableReadiness()))
	}
}

func (m *machine) stableReadiness() string {
	return readiness(m.facts.Pods.Stable, m.facts.Size, "stable pods")
}

func (m *machine) failed() {
	failure := m.Status.Failure
	message := failure.Message
	switch {
	case failure.Reason == v1alpha1.ReasonConflict && m.facts.Rival == nil && m.release.Spec.Fleet == nil:
		// In a fleet the hub has acted on the failure, and only a new attempt may undo that.
		m.restart()
		return
	case m.Status.Stable == nil:
		message += "; nothing was changed"
	case failure.Action == v1alpha1.FailureHold && m.nowReverts():
		failure.Action = v1alpha1.FailureRevert
		m.startRevert()
		return
	case failure.Action == v1alpha1.FailureHold:
		m.standStill()
		message += "; the pods are held as they are, until onFailure is set to Revert or the manifest changes"
	case !m.keepStable():
		return
	case m.Status.RolloutStrategy == v1alpha1.NoPodChange && m.Status.Stable.ManifestHash == "":
		message += "; there is no earlier revision to revert to"
	case m.facts.Pods.Stable.Available < m.facts.Size:
		message += "; back on the stable revision, with " + m.stableReadiness()
	default:
		message += "; reverted to the stable revision"
	}
	m.say(v1alpha1.ConditionStalled, failure.Reason, message)
}

// nowReverts reports whether the policy behind a hold has since been changed to Revert.
func (m *machine) nowReverts() bool {
	if sibling := m.failedSibling(); sibling != nil && sibling.Status.Failure.Action == v1alpha1.FailureRevert {
		return true
	}
	return m.Status.Failure.Reason != v1alpha1.ReasonSiblingFailed && m.release.Spec.OnFailure != v1alpha1.FailureHold
}
