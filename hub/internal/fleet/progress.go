package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// installDeadline is how long a joiner's install may take in a stage with no progressDeadline. The new revision may
// be the very fix that the install needs, so it cannot be waited for without end.
const installDeadline = 10 * time.Minute

// With no agent to judge it, a dip in health may be an eviction or a crash. The first few start a soak again. Each later
// one takes back a multiple of its own length, so a cluster that loses a pod now and then gets through, and one that is
// down for a fifth of the time does not.
const (
	voidingDips = 3
	dipPenalty  = 4
)

// notePause keeps the Paused condition, whose transition time is when deadlines began afresh.
func (p *planner) notePause() {
	paused := metav1.Condition{
		Type: v1alpha1.ConditionPaused, Status: metav1.ConditionFalse, Reason: v1alpha1.ReasonNotPaused,
		ObservedGeneration: p.Rollout.Generation, LastTransitionTime: metav1.NewTime(p.now.Truncate(time.Second)),
	}
	if p.paused() {
		paused.Status, paused.Reason = metav1.ConditionTrue, v1alpha1.ReasonPaused
	}
	meta.SetStatusCondition(&p.Status.Conditions, paused)
}

// deadlineStart returns the time from which a cluster's deadline counts.
func (p *planner) deadlineStart(m *member) time.Time {
	if p.paused() {
		return p.now
	}
	if resumed := meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionPaused).LastTransitionTime; resumed.After(m.record.Since) {
		return resumed.Time
	}
	return m.record.Since
}

// weigh applies the evidence to a cluster.
func (p *planner) weigh(m *member) {
	if m.record == nil {
		return
	}
	record, verdict := m.record, m.Verdict
	if m.Applied {
		record.HandingBack = slices.DeleteFunc(slices.Clone(record.HandingBack), func(w v1alpha1.WorkloadReference) bool { return !slices.Contains(m.Reported, w) })
	}
	if m.finished && (!verdict.Crashed || !p.watches(m)) {
		return
	}
	if verdict.Crashed && record.Failure == "" {
		// Its releases have succeeded, so this is what a later revert returns to.
		m.finished, record.Stable = false, record.Variant
	}
	if verdict.Reverts && !record.Reverted {
		// The agent knows best what its pods return to: it may have finished a revision that the hub gave up on.
		for _, known := range []Variant{record.Previous, record.Baseline} {
			if _, exists := p.Revisions[known.Revision]; exists && known.Revision == verdict.Stable && record.Stable.Revision != verdict.Stable {
				record.Stable = known
			}
		}
		record.Reverted = true
	}

	if verdict.Unavailable {
		record.SoakLostAt = time.Time{}
	}
	switch {
	case record.Failure != "" && record.Rollback && m.healthy() && record.Reverted:
		// Its other objects are still those of the withdrawn revision.
		record.Failure, record.Reverted, record.Since = "", false, p.now
	case record.Failure != "" && record.Rollback && m.healthy():
		record.Failure, m.finished = "", true
	case record.Failure != "", record.Stopped:
	case verdict.Outcome == proof.Failed, verdict.FailsAfter > 0 && p.reached(p.deadlineStart(m).Add(verdict.FailsAfter)):
		m.fail(cmp.Or(verdict.Cause, verdict.Message))
	case m.healthy() && record.Install:
		m.finished = true
	case m.healthy() && record.HealthySince.IsZero():
		record.HealthySince = p.now
		if record.SoakLostAt.After(p.now) {
			record.HealthySince = p.now.Add(-dipPenalty * record.SoakLostAt.Sub(p.now))
		}
	case m.healthy():
	case record.Install:
		if deadline := cmp.Or(p.Stages[m.stage].Strategy.Deadline, installDeadline); p.reached(p.deadlineStart(m).Add(deadline)) {
			m.timeOut(deadline)
		}
	case !record.HealthySince.IsZero():
		p.breakSoak(m)
	}
}

// watches reports whether a cluster that has finished can still fail, by its new pods crashing.
func (p *planner) watches(m *member) bool {
	return p.onAttempt(m) && !p.rollsBack() && p.Status.Outcome != v1alpha1.OutcomeCompleted
}

// breakSoak notes a dip in health. The deadline does not count the time that was spent healthy.
func (p *planner) breakSoak(m *member) {
	record := m.record
	switch {
	case m.Verdict.Unavailable:
	case record.Dips < voidingDips:
		record.Dips++
	default:
		record.SoakLostAt = p.now.Add(p.now.Sub(record.HealthySince) / dipPenalty)
	}
	spent := max(0, record.HealthySince.Sub(p.deadlineStart(m)))
	record.Since, record.HealthySince = p.now.Add(-spent), time.Time{}
}

// healthy is false for a silent cluster, whatever it last said: the release may be what silenced it.
func (m *member) healthy() bool {
	return m.Verdict.Outcome == proof.Healthy && m.Reachable && len(m.Record.HandingBack) == 0
}

// waitsFor says why a cluster in flight is not healthy.
func (m *member) waitsFor() string {
	switch {
	case m.started:
		// The next plan would say the same, and so needs no write.
		return proof.Unapplied
	case !m.Reachable:
		return "unreachable"
	case len(m.record.HandingBack) > 0:
		return "waiting for fleetwave-agent to hand back " + m.record.HandingBack[0].String()
	default:
		return m.Verdict.Message
	}
}

func (m *member) fail(cause string) {
	m.record.Failure, m.record.HealthySince = condition.Shorten(cause, maxDetail), time.Time{}
}

func (m *member) timeOut(deadline time.Duration) {
	m.fail(fmt.Sprintf("not healthy after %s: %s", deadline, m.waitsFor()))
}

// GoesGroupByGroup reports whether something stands between a stage's decision groups, whatever its strategy.
func GoesGroupByGroup(gates *v1alpha1.FleetGates, approval v1alpha1.ApprovalPolicy) bool {
	return gates != nil || approval == v1alpha1.ApprovePerGroup
}

// planWaves asks package wave about each stage, and notes the deadlines and soaks that have ended.
func (p *planner) planWaves() {
	stages := make([]wave.Stage, len(p.Stages))
	for i, stage := range p.Stages {
		stages[i] = wave.Stage{Strategy: stage.Strategy, ClustersPerGroup: stage.ClustersPerGroup, Groups: map[wave.GroupKey][]wave.Cluster{}}
		stages[i].GroupByGroup = GoesGroupByGroup(stage.Gates, stage.Approval)
	}
	for _, m := range p.members {
		group, c := m.group, p.inWave(m)
		if p.rollsBack() {
			group, c = p.inRollback(m, c)
		}
		stages[m.stage].Groups[group] = append(stages[m.stage].Groups[group], c)
	}
	for _, stage := range stages {
		if stage.Strategy.Type == "" {
			p.waves = append(p.waves, wave.Result{})
			continue
		}
		result, err := wave.Plan(stage, p.now)
		if err != nil && p.membershipKnown() {
			p.invalid = err.Error()
		}
		for _, name := range result.Overdue {
			p.byName[name].timeOut(stage.Strategy.Deadline)
		}
		for _, name := range result.Soaked {
			p.byName[name].finished = true
		}
		for _, name := range result.Blockers {
			p.byName[name].blocks = true
		}
		if !p.paused() || stage.Strategy.Soak > 0 {
			p.Recheck(result.RecheckAfter)
		}
		p.waves = append(p.waves, result)
	}
}

func (p *planner) inWave(m *member) wave.Cluster {
	c := wave.Cluster{Name: m.name}
	switch {
	case !m.Reachable:
		c.Absence = wave.Unreachable
	case !m.staged:
		c.Absence = wave.Left
	case m.Unusable != "", m.Hazard != "", p.lacksAgent(m), p.joins(m), m.inFlight() && m.record.Install:
		c.Absence = wave.Held
	}
	switch current := p.onAttempt(m); {
	case m.skipped:
		c.State = wave.Succeeded
	case m.inFlight() && !m.record.Install:
		c.State, c.Since, c.Superseded = wave.Progressing, p.deadlineStart(m), !current
		if !m.record.HealthySince.IsZero() {
			c.State, c.Since = wave.Soaking, m.record.HealthySince
		}
	case current && m.finished:
		c.State = wave.Succeeded
	case current && m.record.Failure != "":
		c.State = wave.Failed
	}
	return c
}
