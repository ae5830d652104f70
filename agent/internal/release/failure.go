package release

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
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

// abort reverts a release from any state in which its stable revision is still the old one. It reports whether it did.
func (m *machine) abort() bool {
	switch failure := m.Status.Failure; {
	case !m.aborted(), failure != nil && failure.Action == v1alpha1.FailureRevert, m.committed():
		return false
	case failure == nil && m.boundBySiblings():
		return false
	}
	message := "aborted by the annotation " + v1alpha1.AbortAnnotation
	if m.facts.Uninstalling {
		message = "aborted, since the agent was uninstalled"
	}
	m.failWith(v1alpha1.FailureRevert, v1alpha1.ReasonAborted, message)
	return true
}

// failFromOutside stops the release for a cause other than its pods, if there is one.
func (m *machine) failFromOutside() bool {
	switch sibling, planErr := m.failedSibling(), batch.Check(m.plan, field.NewPath("spec", "rolloutPlan")); {
	case m.isStale():
		m.failWith(v1alpha1.FailureRevert, v1alpha1.ReasonStaleAttempt, m.staleMessage())
	case m.facts.Invalid != "" && m.boundBySiblings():
		m.say(v1alpha1.ConditionStalled, v1alpha1.ReasonInvalidSpec, m.facts.Invalid+"; every gate has passed, so it finishes once that is mended")
	case m.facts.Invalid != "":
		m.fail(v1alpha1.ReasonInvalidSpec, m.facts.Invalid)
	case planErr != nil:
		m.fail(v1alpha1.ReasonInvalidSpec, planErr.Error())
	case m.facts.Route.Rejected && (m.facts.Route.Split != nil || m.changesRoute()):
		// Our own write may be the cause, so it is not left in place until the deadline, or under Hold.
		m.failWith(v1alpha1.FailureRevert, v1alpha1.ReasonRouteFailed, m.routeTrouble())
	case sibling != nil:
		message := "the release of " + sibling.Spec.WorkloadRef.String() + " failed"
		m.failWith(m.unlessWithdrawn(sibling.Status.Failure.Action), v1alpha1.ReasonSiblingFailed, message)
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
	m.failWith(m.unlessWithdrawn(cmp.Or(m.release.Spec.OnFailure, v1alpha1.FailureRevert)), reason, message)
}

func (m *machine) unlessWithdrawn(action v1alpha1.ReleaseFailurePolicy) v1alpha1.ReleaseFailurePolicy {
	if m.holdsRollback() {
		return v1alpha1.FailureHold
	}
	return action
}

// holdsRollback is true of a rollback that must not revert if it fails, since that would add pods of the withdrawn
// revision. An outage is worse, so it is false if the baseline's pods leave the workload below its floor, or with none.
func (m *machine) holdsRollback() bool {
	f := m.facts
	if !m.isRollback() || !m.holds() || !f.Held || !f.ChangesPods {
		return false
	}
	pace, batches := rolling(f.Desired.Pace), m.batches()
	down := batches[min(int(m.Status.CurrentBatch), len(batches)-1)].MaxUnavailable
	if pace.Yields {
		down = max(down, pace.Tolerated)
	}
	serving := f.Pods.Stable.Size + f.Pods.Superseded.Available + f.Pods.Updated.Available
	return serving >= max(min(1, f.Size), newMover(f.Facts, pace, down).floor)
}

func (m *machine) failWith(action v1alpha1.ReleaseFailurePolicy, reason, message string) {
	// The cut leaves room for what is appended about the revert.
	m.Status.Failure = &v1alpha1.ReleaseFailure{Reason: reason, Message: condition.Shorten(m.withTrouble(message), condition.MaxMessage*2/3), Action: action}
	m.Status.BatchReadyTime, m.Action, m.gates.Calls = nil, Action{}, nil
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
	if m.Status.Stable == nil || m.Status.Failure.Action == v1alpha1.FailureHold || m.restore() && m.resumed() {
		m.notifyEnd()
		m.Status.RollingState, m.Status.LastProgressTime, m.Status.Drift = v1alpha1.RolloutFailed, nil, nil
		m.failed()
		return
	}
	m.sayRestoring(v1alpha1.ReasonReverting, m.Status.Failure.Message)
}

func (m *machine) failed() {
	failure := m.Status.Failure
	message := failure.Message
	switch {
	case failure.Reason == v1alpha1.ReasonConflict && m.facts.Rival == nil && m.release.Spec.Fleet == nil && !m.aborted():
		// In a fleet the hub has acted on the failure, and only a new attempt may undo that.
		m.restart()
		return
	case m.Status.Stable == nil:
		message += "; nothing was changed"
	case failure.Action == v1alpha1.FailureHold && m.holdsRollback():
		m.standStill()
		message += "; the pods are held as they are, since a revert would add some of the withdrawn revision"
	case failure.Action == v1alpha1.FailureHold && m.nowReverts():
		failure.Action = v1alpha1.FailureRevert
		m.startRevert()
		return
	case failure.Action == v1alpha1.FailureHold:
		m.standStill()
		message += "; the pods are held as they are, until onFailure is set to Revert or the manifest changes"
	case !m.keepStable():
		return
	case m.Status.RolloutStrategy == "":
		message += "; no pod was changed"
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
