package fleet

import (
	"reflect"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/dispatchset"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// joins reports whether a cluster must install the last completed revision before it takes its turn.
func (p *planner) joins(m *member) bool {
	completed := p.Status.Completed
	if m.record != nil || m.Unusable+m.Uninstallable != "" || m.skipped || completed == nil || completed.RevisionName == p.Status.RevisionName && !p.rollsBack() {
		return false
	}
	_, exists := p.Revisions[completed.RevisionName]
	return exists
}

// lacksAgent reports whether a cluster could not release what it is to be sent. Its other objects would then change,
// with no pod following and nothing to take them back.
func (p *planner) lacksAgent(m *member) bool {
	revision := p.Status.RevisionName
	switch {
	case m.NoAgent == "":
		return false
	case p.joins(m):
		revision = p.Status.Completed.RevisionName
	case p.rollsBack() && m.record != nil:
		_, baseline := p.stableAndBaseline(m)
		revision = baseline.Revision
	}
	return len(p.Revisions[revision].Workloads) > 0
}

// start sends joiners their install, and the waves their attempt. A breach in one stage stops them all, since all
// carry the same revision. It does not stop an install, which is of a revision that the fleet has completed. A rollback
// goes by the works, so it needs neither the decisions nor a valid spec.
func (p *planner) start() {
	if p.paused() {
		return
	}
	for _, m := range p.members {
		if completed := p.Status.Completed; p.membershipKnown() && m.Reachable && p.joins(m) && !p.lacksAgent(m) {
			p.dispatch(m)
			r, installed := m.record, Variant{Revision: completed.RevisionName, Inputs: m.InstallInputs, FirstSent: completed.Attempt.Number}
			r.Attempt, r.Install, r.Variant, r.Stable, r.Baseline = completed.Attempt, true, installed, installed, installed
		}
	}
	if p.rollsBack() {
		p.recall()
	} else if !p.membershipKnown() || p.Status.Actions.Aborted || p.gateFailure()+p.stranded+p.earlierHalt() != "" {
		return
	}
	for i, result := range p.waves {
		// Under All, a stage's own breach stops nothing, unless gates stand between its groups or all is to be taken back.
		own := breached(result) && (p.Rollout.Spec.OnFailure == v1alpha1.FailureRollback || p.Stages[i].Gates != nil)
		if own || p.holds[i].message != "" || slices.ContainsFunc(p.waves[:i], breached) || slices.ContainsFunc(p.waves[i+1:], breached) {
			continue
		}
		for _, name := range result.Start {
			p.dispatch(p.byName[name])
		}
	}
}

func breached(result wave.Result) bool { return result.Breach != "" }

func (p *planner) dispatch(m *member) {
	p.lastDispatch++
	status := p.Status
	next := &Record{
		Attempt: status.Attempt, Variant: Variant{Revision: status.RevisionName, Inputs: m.Inputs, FirstSent: status.Attempt.Number},
		Dispatch: p.lastDispatch, Stage: p.Stages[m.stage].Name, Group: m.group, Since: p.now,
	}
	if last := m.record; last != nil {
		next.Stable, next.Baseline = p.stableAndBaseline(m)
		if m.runsWhatItWasSent() {
			next.Stable = last.Variant
		}
		if next.Rollback = p.rollsBack(); next.Rollback {
			next.Variant = next.Baseline
		}
		if next.Previous, next.KeepsSecrets = last.Variant, next.Revision != status.SpecRevisionName; next.KeepsSecrets && last.KeepsSecrets {
			next.Previous = last.Previous
		}
		for _, workload := range slices.Concat(last.HandingBack, p.Revisions[last.Revision].Workloads) {
			if !slices.Contains(p.Revisions[next.Revision].Workloads, workload) {
				next.HandingBack = append(next.HandingBack, workload)
			}
		}
	}
	if m.record == nil && m.SpecInputs != nil && (withdraws(status) || status.RevisionName != status.SpecRevisionName) {
		next.Previous, next.KeepsSecrets = Variant{Revision: status.SpecRevisionName, Inputs: *m.SpecInputs}, true
	}
	m.record, m.finished, m.started = next, false, true
}

// runsWhatItWasSent can be true of a cluster that has not finished, if its soak was cut short or its deadline missed.
func (c Cluster) runsWhatItWasSent() bool {
	return c.Verdict.Outcome == proof.Healthy && !c.Record.Reverted
}

// Stables returns a function that gives the stable variant which a cluster with a record would have in its next dispatch.
func (f Facts) Stables() func(Cluster) Variant {
	finished := dispatchset.Parse(f.Rollout.Status.FinishedDispatches)
	return func(c Cluster) Variant {
		if c.Record.Failure == "" && finished.Contains(c.Record.Dispatch) || c.runsWhatItWasSent() {
			return c.Record.Variant
		}
		return c.Record.Stable
	}
}

// stableAndBaseline brings a record's two variants up to date. The fleet may have completed the revision only before,
// with other inputs, and that does not count.
func (p *planner) stableAndBaseline(m *member) (stable, baseline Variant) {
	stable, baseline = m.record.Stable, m.record.Baseline
	if m.finished {
		stable = m.record.Variant
	}
	completedIn := p.Revisions[stable.Revision].CompletedAttempt
	if completed := p.Status.Completed; completed != nil && completed.RevisionName == stable.Revision {
		completedIn = completed.Attempt.Number
	}
	if completedIn > 0 && completedIn >= stable.FirstSent {
		baseline = stable
	}
	return stable, baseline
}

func (p *planner) order() {
	p.Orders = make([]Order, 0, len(p.members))
	for _, m := range p.members {
		if m.record == nil {
			continue
		}
		if m.finished {
			// A cluster that needed no soak needs no write.
			m.record.HealthySince = m.Record.HealthySince
		}
		// A rollback passes over the clusters that an earlier one has sent back.
		current := p.onAttempt(m) || p.rollsBack() && m.finished && m.record.Rollback && !p.touched(m)
		order := Order{
			Cluster:   m.name,
			Start:     m.started,
			Changed:   !reflect.DeepEqual(m.record, m.Record),
			Paused:    p.paused() && !m.finished || m.record.Stopped,
			Expedited: p.expedited() && p.onAttempt(m),
			Prune:     m.finished && current && (p.Status.Outcome == v1alpha1.OutcomeCompleted || p.Status.Outcome == v1alpha1.OutcomeRolledBack),
			Soak:      p.Stages[m.stage].Strategy.Soak,
			Remove:    m.remove,
			Record:    *m.record,
		}
		// A rollback needs no valid spec to remove what only the withdrawn revision had.
		if sheds := order.Prune && p.rollsBack(); p.InvalidSpec != "" && !m.inFlight() && !order.Changed && !sheds {
			continue
		}
		order.Refresh = p.onAttempt(m) || order.Prune || m.inFlight() || m.record.Stopped || m.record.Reverted != m.Record.Reverted
		order.Record.Stable, order.Record.Baseline = p.stableAndBaseline(m)
		p.Orders = append(p.Orders, order)
	}
}
