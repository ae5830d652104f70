package fleet

import (
	"slices"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// waves is what each stage's strategy would do next.
type waves struct {
	stages []wave.Result
	// invalid is the first mistake that a strategy has found in its Placement, or "".
	invalid      string
	recheckAfter time.Duration
}

// done reports whether no stage has a cluster to wait for.
func (w waves) done() bool {
	return !slices.ContainsFunc(w.stages, func(result wave.Result) bool { return result.Unfinished })
}

// GoesGroupByGroup reports whether something stands between a stage's decision groups, whatever its strategy.
func GoesGroupByGroup(gates *v1alpha1.FleetGates, approval v1alpha1.ApprovalPolicy) bool {
	return gates != nil || approval == v1alpha1.ApprovePerGroup
}

// planWaves asks package wave about each stage. It tells the members of the deadlines and soaks that have ended.
func planWaves(a *attempt, members members) waves {
	planned := waves{stages: make([]wave.Result, len(a.stages))}
	for i, stage := range waveStages(a, members) {
		if stage.Strategy.Type == "" {
			continue
		}
		result, err := wave.Plan(stage, a.now)
		if err != nil && planned.invalid == "" {
			planned.invalid = err.Error()
		}
		for _, name := range result.Overdue {
			members.named(name).timeOut(stage.Strategy.Deadline)
		}
		for _, name := range result.Soaked {
			members.named(name).finished = true
		}
		for _, name := range result.Blockers {
			members.named(name).blocks = true
		}
		timersRun := !a.paused || stage.Strategy.Soak > 0
		if after := result.RecheckAfter; timersRun && after > 0 && (planned.recheckAfter == 0 || after < planned.recheckAfter) {
			planned.recheckAfter = after
		}
		planned.stages[i] = result
	}
	for _, m := range members {
		if m.finished {
			// A cluster that needed no soak needs no write.
			m.record.HealthySince = m.Record.HealthySince
		}
	}
	return planned
}

func waveStages(a *attempt, members members) []wave.Stage {
	stages := make([]wave.Stage, len(a.stages))
	for i, stage := range a.stages {
		stages[i] = wave.Stage{
			Strategy:         stage.Strategy,
			ClustersPerGroup: stage.ClustersPerGroup,
			Groups:           map[wave.GroupKey][]wave.Cluster{},
			GroupByGroup:     GoesGroupByGroup(stage.Gates, stage.Approval),
			ListIdle:         a.sharesSlots,
		}
	}
	for _, m := range members {
		holds := holdsOnCluster(a, m)
		for _, h := range holds {
			if h.Until != nil {
				m.wakeAt = append(m.wakeAt, h.Until.Time)
			}
		}
		group := m.group
		c := inWave(a, m, holds)
		if a.rollsBack() {
			group, c = inRollback(a, m, holds, c)
		}
		stages[m.stage].Groups[group] = append(stages[m.stage].Groups[group], c)
	}
	return stages
}

func inWave(a *attempt, m *member, holds holds) wave.Cluster {
	c := wave.Cluster{Name: m.name}
	switch {
	case !m.Reachable:
		c.Absence = wave.Unreachable
	case !m.staged:
		c.Absence = wave.Left
	case holds.stop(turns):
		c.Absence = wave.Held
	}
	switch {
	case !m.skipWaitsUntil.IsZero():
		// It keeps its place, but neither passes nor fails.
		c.State = wave.Soaking
		c.Since = a.now
	case m.skipped:
		c.State = wave.Succeeded
	case m.inFlight() && !m.record.Install:
		c.Superseded = !a.sentTo(m)
		c.State = wave.Progressing
		c.Since = a.deadlineStart(m)
		if !m.record.HealthySince.IsZero() {
			c.State = wave.Soaking
			c.Since = m.record.HealthySince
		}
	case a.passedOn(m):
		c.State = wave.Succeeded
	case a.failedOn(m):
		c.State = wave.Failed
	}
	return c
}
