package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// With no agent to judge it, a dip in health may be an eviction or a crash. The first few start a soak again. Each later
// one takes back a multiple of its own length, so a cluster that loses a pod now and then gets through, and one that is
// down for a fifth of the time does not.
const (
	voidingDips = 3
	dipPenalty  = 4
)

// weigh applies the evidence to a cluster that has a record.
func (m *member) weigh(a *attempt) {
	record := m.record
	if m.Applied {
		handedBack := func(w v1alpha1.WorkloadReference) bool { return !slices.Contains(m.Reported, w) }
		record.HandingBack = slices.DeleteFunc(slices.Clone(record.HandingBack), handedBack)
	}
	// A cluster that has finished can still fail, by its new pods crashing before the fleet completes.
	watched := a.sentTo(m) && !a.rollsBack() && a.outcome != v1alpha1.OutcomeCompleted
	if m.finished && (!m.Verdict.Crashed || !watched) {
		return
	}
	if m.Verdict.Crashed && record.Failure == "" {
		m.finished = false
		// Its releases have succeeded, so this is what a later revert returns to.
		record.Stable = record.Variant
	}
	if m.Verdict.Released {
		// Only Jobs are left, and their failure takes no pod back.
		record.Stable = record.Variant
	}
	if m.Verdict.Reverts && !record.Reverted {
		m.noteRevert(a.revisions)
	}
	if m.Verdict.Unavailable {
		record.SoakLostAt = time.Time{}
	}

	switch {
	case record.Failure != "" && record.Rollback && m.healthy():
		m.recoverInRollback(a.now)
	case record.Failure != "", record.Stopped:
	case m.Verdict.Outcome == proof.Failed, m.Verdict.FailsAfter > 0 && m.reached(a.deadlineStart(m).Add(m.Verdict.FailsAfter), a.now):
		m.fail(cmp.Or(m.Verdict.Cause, m.Verdict.Message))
	case record.Install && m.healthy():
		m.finished = true
	case record.Install:
		if deadline := a.installDeadline(m); m.reached(a.deadlineStart(m).Add(deadline), a.now) {
			m.timeOut(deadline)
		}
	case m.healthy() && record.HealthySince.IsZero():
		m.beginSoak(a.now)
	case !m.healthy() && !record.HealthySince.IsZero():
		m.breakSoak(a)
	}
}

// reached reports whether a time has come, and otherwise asks to be woken then.
func (m *member) reached(t, now time.Time) bool {
	if now.Before(t) {
		m.wakeAt = append(m.wakeAt, t)
		return false
	}
	return true
}

// noteRevert believes the agent about what its pods return to: it may have finished a revision that the hub gave up on.
func (m *member) noteRevert(revisions map[string]Revision) {
	record := m.record
	for _, known := range []Variant{record.Previous, record.Baseline} {
		_, exists := revisions[known.Revision]
		if exists && known.Revision == m.Verdict.Stable && record.Stable.Revision != m.Verdict.Stable {
			record.Stable = known
		}
	}
	record.Reverted = true
}

func (m *member) recoverInRollback(now time.Time) {
	m.record.Failure = ""
	if !m.record.Reverted {
		m.finished = true
		return
	}
	// Its other objects are still those of the withdrawn revision.
	m.record.Reverted = false
	m.record.Since = now
}

func (m *member) beginSoak(now time.Time) {
	m.record.HealthySince = now
	if lostAt := m.record.SoakLostAt; lostAt.After(now) {
		m.record.HealthySince = now.Add(-dipPenalty * lostAt.Sub(now))
	}
}

// breakSoak notes a dip in health. The deadline does not count the time that was spent healthy.
func (m *member) breakSoak(a *attempt) {
	record := m.record
	switch {
	case m.Verdict.Unavailable:
	case record.Dips < voidingDips:
		record.Dips++
	default:
		record.SoakLostAt = a.now.Add(a.now.Sub(record.HealthySince) / dipPenalty)
	}
	spent := max(0, record.HealthySince.Sub(a.deadlineStart(m)))
	record.Since = a.now.Add(-spent)
	record.HealthySince = time.Time{}
}

// healthy is false for a silent cluster, whatever it last said: the release may be what silenced it.
func (m *member) healthy() bool {
	return m.Verdict.Outcome == proof.Healthy && m.Reachable && len(m.Record.HandingBack) == 0
}

// waitsFor says why a cluster in flight is not healthy. If that quotes a release's report, it names the release too.
func (m *member) waitsFor() (message, release string) {
	switch {
	case m.started:
		// The next plan would say the same, and so needs no write.
		return proof.Unapplied, ""
	case !m.Reachable:
		return "unreachable", ""
	case len(m.record.HandingBack) > 0:
		return "waiting for fleetwave-agent to hand back " + m.record.HandingBack[0].String(), ""
	default:
		return m.Verdict.Message, m.Verdict.Release
	}
}

func (m *member) fail(cause string) {
	m.record.Failure = condition.Shorten(cause, maxDetail)
	m.record.HealthySince = time.Time{}
}

func (m *member) timeOut(deadline time.Duration) {
	why, _ := m.waitsFor()
	m.fail(fmt.Sprintf("not healthy after %s: %s", deadline, why))
}
