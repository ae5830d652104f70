package fleet

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleetwave/fleetwave/hub/internal/dispatchset"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// member is a cluster during one call of Plan.
type member struct {
	Cluster
	control
	name  string
	stage int
	group wave.GroupKey
	// staged is true if some stage's decisions list it.
	staged bool
	// record is the wanted Record, and finished says whether its dispatch has succeeded.
	record   *Record
	finished bool
	skipped  bool
	// skipWaitsUntil is set while a skipped cluster owes a soak that a policy requires.
	skipWaitsUntil time.Time
	// started is true if this pass sends it an attempt.
	started bool
	// blocks is true if the open wave waits for it, though it is not running this attempt.
	blocks bool
	// wakeAt has the ends of its own timers. Those of its stage's deadline and soak are not among them.
	wakeAt []time.Time
}

func (m *member) inFlight() bool {
	return m.record != nil && !m.finished && m.record.Failure == "" && !m.record.Stopped
}

// left is false for an unreachable cluster, which OCM drops from the decisions for that reason alone.
func (m *member) left() bool { return !m.staged && m.Reachable }

// members is sorted by name.
type members []*member

func (all members) index(name string) int {
	i, _ := slices.BinarySearchFunc(all, name, func(m *member, name string) int { return strings.Compare(m.name, name) })
	return i
}

func (all members) has(name string) bool {
	i := all.index(name)
	return i < len(all) && all[i].name == name
}

// named needs the name of a member.
func (all members) named(name string) *member { return all[all.index(name)] }

// assess puts each cluster in its stage and group, and weighs what its work and its report prove.
func assess(a *attempt, clusters map[string]Cluster) members {
	finished := dispatchset.Parse(a.finishedDispatches)
	names := slices.AppendSeq(make([]string, 0, len(clusters)), maps.Keys(clusters))
	slices.Sort(names)
	// One allocation for a whole fleet is much of what keeps a pass cheap.
	storage := make([]member, len(names))
	all := make(members, len(names))
	for i, name := range names {
		m := &storage[i]
		m.Cluster = clusters[name]
		m.name = name
		m.skipped = isSkipped(a.actions, name)
		if m.Record != nil {
			m.record = new(*m.Record)
			m.finished = m.Record.Failure == "" && finished.Contains(m.Record.Dispatch)
		}
		all[i] = m
	}

	all.place(a.stages)
	all = slices.DeleteFunc(all, func(m *member) bool { return !m.staged && m.record == nil })
	for _, m := range all {
		if !m.staged {
			m.stage = max(0, a.stageNamed(m.record.Stage))
			m.group = m.record.Group
		}
		m.noteControl(a)
		if m.record != nil {
			m.weigh(a)
			m.putOffSkip(a)
		}
	}
	return all
}

// place gives each cluster to the first stage that selects it.
func (all members) place(stages []Stage) {
	for i, stage := range stages {
		for _, group := range stage.Decisions.GetOrderedGroupKeys() {
			for name := range stage.Decisions[group] {
				if m := all.named(name); !m.staged {
					m.stage = i
					m.group = group
					m.staged = true
				}
			}
		}
	}
}

// finishedDispatches lists the finished dispatches that are on a work now. A work that it has not seen thus counts as
// unfinished, which at worst makes a cluster prove itself twice. The highest stays, so that no number is given out
// again, and dropping another is not worth a write of its own.
func (all members) finishedDispatches(stored string) string {
	var finished, unfinished []int
	for _, m := range all {
		switch {
		case m.finished:
			finished = append(finished, m.record.Dispatch)
		case m.record != nil:
			// A write whose reply was lost can leave two works with one number.
			unfinished = append(unfinished, m.record.Dispatch)
		}
	}
	finished = slices.DeleteFunc(finished, dispatchset.Of(unfinished).Contains)
	known := dispatchset.Parse(stored)
	if !slices.ContainsFunc(finished, func(dispatch int) bool { return !known.Contains(dispatch) }) {
		return stored
	}
	if highest := known.Max(); highest > slices.Max(finished) && !slices.Contains(unfinished, highest) {
		finished = append(finished, highest)
	}
	return dispatchset.Of(finished).String()
}

// lastDispatch returns the highest number that has been given out.
func (all members) lastDispatch(finished string) int {
	last := dispatchset.Parse(finished).Max()
	for _, m := range all {
		if m.Record != nil {
			last = max(last, m.Record.Dispatch)
		}
	}
	return last
}
