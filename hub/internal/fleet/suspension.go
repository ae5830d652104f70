package fleet

import (
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

// switchesOn returns the policies whose stop switches hold what a cluster was sent. It needs the cluster's class.
func switchesOn(a *attempt, m *member) []*policy.Policy {
	if m.record == nil || m.record.Rollback {
		return nil
	}
	glass := a.glass
	if !a.sentTo(m) && !m.record.Install {
		// The glass was broken for the fix, and not for the attempt before it.
		glass = nil
	}
	var thrown []*policy.Policy
	for _, rule := range m.class.Rules {
		if rule.Stops(glass) {
			thrown = append(thrown, rule.Policy)
		}
	}
	return thrown
}

func (m *member) stopped() bool { return len(m.stoppedBy) > 0 }

// resumeUnlessStopped starts the deadline afresh, as the end of a pause does.
func (m *member) resumeUnlessStopped(now time.Time) {
	if !m.record.Suspended || m.stopped() {
		return
	}
	m.record.Suspended = false
	if m.inFlight() {
		m.record.Since = now
	}
}

// mustSuspend reports whether a stop switch holds a cluster that may be moving pods. One that has missed its deadline may still
// be, and so may one whose Job has failed. One that soaks is not, and rewriting its work would break the soak.
func (m *member) mustSuspend() bool {
	if !m.stopped() || m.started || m.finished || m.record.Reverted || m.record.Stopped || m.record.Ownership.Yielded {
		return false
	}
	agentHasEnded := m.Verdict.Outcome == proof.Failed && (m.Verdict.Release != "" || m.Verdict.Crashed)
	return !agentHasEnded && (m.record.Suspended || !m.healthy())
}

// confirmsPause is true once the cluster has applied its work with the releases paused. Its agent then needs no hub to see that.
func (m *member) confirmsPause() bool {
	return m.Record.Suspended && m.hasSeenAll() && !m.Verdict.NotApplied
}

// hasSeenAll reports whether a cluster has acted on all that it has been sent.
func (m *member) hasSeenAll() bool { return m.Applied || m.Verdict.AwaitsHub }

func countSuspended(members members, test func(*member) bool) (count v1alpha1.SuspendedReleases) {
	for _, m := range members {
		if m.record == nil || !m.record.Suspended || !test(m) {
			continue
		}
		count.Paused++
		if !m.confirmsPause() {
			count.Unconfirmed++
		}
	}
	return count
}

func describeSuspended(m *member, state v1alpha1.ClusterState) description {
	closure := m.stoppedBy[0].Suspension()
	h := controlHold(closure.Kind, turns, closure.Policy, closure.Cause)
	message := h.Cause + "; paused"
	if !m.confirmsPause() {
		message = h.Cause + "; it has not confirmed the pause"
	}
	return description{state: state, rank: awaiting, message: message, hold: h}
}
