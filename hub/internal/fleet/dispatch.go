package fleet

import (
	"reflect"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// joins reports whether a cluster must install the last completed revision before it takes its turn.
func (p *planner) joins(m *member) bool {
	completed := p.Status.Completed
	if m.record != nil || m.Unusable != "" || completed == nil || completed.RevisionName == p.Status.RevisionName {
		return false
	}
	_, exists := p.Revisions[completed.RevisionName]
	return exists
}

// start sends joiners their install, and the waves their attempt. A breach in one stage stops them all, since all
// carry the same revision. It does not stop an install, which is of a revision that the fleet has completed.
func (p *planner) start() {
	if p.Rollout.Spec.Paused || !p.membershipKnown() {
		return
	}
	for _, m := range p.members {
		if m.Reachable && p.joins(m) {
			p.dispatch(m, *p.Status.Completed)
			m.record.Install, m.record.Stable, m.record.Baseline = true, m.record.Revision, m.record.Revision
		}
	}
	for i, result := range p.waves {
		// Under All, a stage's own breach stops nothing.
		if slices.ContainsFunc(p.waves[:i], breached) || slices.ContainsFunc(p.waves[i+1:], breached) {
			continue
		}
		for _, name := range result.Start {
			p.dispatch(p.byName[name], p.Status.RevisionAttempt)
		}
	}
}

func breached(result wave.Result) bool { return result.Breach != "" }

func (p *planner) dispatch(m *member, attempt v1alpha1.RevisionAttempt) {
	p.lastDispatch++
	next := &Record{
		Attempt: attempt.Attempt, Revision: attempt.RevisionName, Dispatch: p.lastDispatch,
		Stage: p.Stages[m.stage].Name, Group: m.group, Since: p.now,
	}
	if last := m.record; last != nil {
		next.Stable, next.Baseline = p.stableAndBaseline(m)
		if m.Verdict.Outcome == proof.Healthy && !last.Reverted {
			// Its soak was cut short or its deadline missed, but this is what it runs.
			next.Stable = last.Revision
		}
		for _, workload := range slices.Concat(last.HandingBack, p.Revisions[last.Revision].Workloads) {
			if !slices.Contains(p.Revisions[next.Revision].Workloads, workload) {
				next.HandingBack = append(next.HandingBack, workload)
			}
		}
	}
	m.record, m.finished, m.started = next, false, true
}

// stableAndBaseline brings a record's two revisions up to date.
func (p *planner) stableAndBaseline(m *member) (stable, baseline string) {
	stable, baseline = m.record.Stable, m.record.Baseline
	if m.finished {
		stable = m.record.Revision
	}
	if completed := p.Status.Completed; p.Revisions[stable].Completed || completed != nil && completed.RevisionName == stable {
		baseline = stable
	}
	return stable, baseline
}

func (p *planner) order() {
	for _, m := range p.members {
		if m.record == nil {
			continue
		}
		if m.finished {
			// A cluster that needed no soak needs no write.
			m.record.HealthySince = m.Record.HealthySince
		}
		order := Order{
			Cluster: m.name,
			Start:   m.started,
			Changed: !reflect.DeepEqual(m.record, m.Record),
			Paused:  p.Rollout.Spec.Paused && !m.finished,
			Prune:   m.finished && p.onAttempt(m) && p.Status.Completed != nil && p.Status.Completed.Attempt == p.Status.Attempt,
			Soak:    p.Stages[m.stage].Strategy.Soak,
			Remove:  m.remove,
			Record:  *m.record,
		}
		if p.InvalidSpec != "" && !m.inFlight() && !order.Changed {
			continue
		}
		order.Refresh = p.onAttempt(m) || m.inFlight() || m.record.Reverted != m.Record.Reverted
		order.Record.Stable, order.Record.Baseline = p.stableAndBaseline(m)
		p.Orders = append(p.Orders, order)
	}
}
