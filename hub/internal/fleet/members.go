package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/dispatchset"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// A removal of more clusters than this, and of more than a third of the fleet, is more likely a mistake than a wish.
const massRemoval = 3

// Reachable is false for a cluster that OCM does not hear from, or does not know.
func Reachable(cluster *clusterv1.ManagedCluster) bool {
	return cluster != nil && meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionAvailable)
}

// member is a cluster during one call of Plan.
type member struct {
	Cluster
	name  string
	stage int
	group wave.GroupKey
	// staged is true once a stage whose decisions list it has been found.
	staged bool
	// record is the wanted Record, and finished says whether its dispatch has succeeded.
	record   *Record
	finished bool

	skipped, started, blocks, remove bool
}

func (m *member) inFlight() bool {
	return m.record != nil && !m.finished && m.record.Failure == "" && !m.record.Stopped
}

// left is false for an unreachable cluster, which OCM drops from the decisions for that reason alone.
func (m *member) left() bool { return !m.staged && m.Reachable }

// onAttempt reports whether the cluster has been sent the current attempt.
func (p *planner) onAttempt(m *member) bool {
	return m.record != nil && m.record.Attempt == p.Status.Attempt
}

// enrol puts each cluster in its stage and group.
func (p *planner) enrol() {
	p.finished = dispatchset.Parse(p.Status.FinishedDispatches)
	p.lastDispatch = p.finished.Max()
	names := slices.AppendSeq(make([]string, 0, len(p.Clusters)), maps.Keys(p.Clusters))
	slices.Sort(names)
	members := make([]member, len(names))
	p.members, p.byName = make([]*member, len(names)), make(map[string]*member, len(names))
	for i, name := range names {
		m := &members[i]
		m.Cluster, m.name = p.Clusters[name], name
		_, m.skipped = slices.BinarySearch(p.Status.Actions.SkippedClusters, name)
		if m.Record != nil {
			m.record, m.finished = new(*m.Record), m.Record.Failure == "" && p.finished.Contains(m.Record.Dispatch)
			p.lastDispatch = max(p.lastDispatch, m.Record.Dispatch)
		}
		p.members[i], p.byName[name] = m, m
	}

	for i, stage := range p.Stages {
		p.invalid, p.uncertain = cmp.Or(p.invalid, stage.Invalid), cmp.Or(p.uncertain, stage.Uncertain)
		for _, key := range stage.Decisions.GetOrderedGroupKeys() {
			for name := range stage.Decisions[key] {
				if m := p.byName[name]; !m.staged {
					m.stage, m.group, m.staged = i, key, true
				}
			}
		}
	}
	p.members = slices.DeleteFunc(p.members, func(m *member) bool { return !m.staged && m.record == nil })
	for _, m := range p.members {
		if !m.staged {
			m.stage = max(0, slices.IndexFunc(p.Stages, func(s Stage) bool { return s.Name == m.record.Stage }))
			m.group = m.record.Group
		}
	}
}

// recordFinished lists the finished dispatches that are on a work now. A work that it has not seen thus counts as
// unfinished, which at worst makes a cluster prove itself twice. The highest stays, so that no number is given out
// again, and dropping another is not worth a write of its own.
func (p *planner) recordFinished() {
	var finished, unfinished []int
	for _, m := range p.members {
		switch {
		case m.finished:
			finished = append(finished, m.record.Dispatch)
		case m.record != nil:
			// A write whose reply was lost can leave two works with one number.
			unfinished = append(unfinished, m.record.Dispatch)
		}
	}
	finished = slices.DeleteFunc(finished, dispatchset.Of(unfinished).Contains)
	if slices.ContainsFunc(finished, func(dispatch int) bool { return !p.finished.Contains(dispatch) }) {
		if highest := p.finished.Max(); highest > slices.Max(finished) && !slices.Contains(unfinished, highest) {
			finished = append(finished, highest)
		}
		p.Status.FinishedDispatches = dispatchset.Of(finished).String()
	}
}

func (p *planner) membershipKnown() bool { return p.invalid == "" && p.uncertain == "" }

// planRemovals starts the grace period of clusters that left, and removes those that are through it.
func (p *planner) planRemovals() {
	if !p.membershipKnown() {
		return
	}
	var leavers []*member
	works := 0
	for _, m := range p.members {
		switch {
		case m.record == nil:
			continue
		case !m.left():
			m.record.LeftAt = time.Time{}
		case m.record.LeftAt.IsZero():
			m.record.LeftAt = p.now
			fallthrough
		default:
			leavers = append(leavers, m)
		}
		works++
	}
	p.holdRemoval(leavers, works)
	for _, m := range leavers {
		switch {
		case m.inFlight(), p.paused(), p.removalHeld && !p.confirmed(m):
		case p.onAttempt(m) && m.record.Failure != "" && p.breach() != "":
			// Its failure would go with its work, and the rollout would go on.
		default:
			m.remove = p.reached(m.record.LeftAt.Add(p.RemovalGrace))
		}
	}
}

func (p *planner) confirmed(m *member) bool {
	return p.Status.RemovalConfirmedTime != nil && !m.record.LeftAt.Truncate(time.Microsecond).After(p.Status.RemovalConfirmedTime.Time)
}

// holdRemoval waits for an operator where so many leave that it looks like a mistake.
func (p *planner) holdRemoval(leavers []*member, works int) {
	waiting := len(slices.DeleteFunc(slices.Clone(leavers), p.confirmed))
	why := ""
	// A record has only the stage at dispatch, so any empty Placement may be the one that lost a leaver.
	switch empty := slices.IndexFunc(p.Stages, func(s Stage) bool { return !s.AllowEmpty && selectsNothing(s) }); {
	case waiting > massRemoval && 3*waiting > works:
		why = fmt.Sprintf("%d of %d clusters left at once, so none is removed", waiting, works)
	case waiting > 0 && (empty >= 0 || waiting == works):
		why = fmt.Sprintf("Placement %s selects no cluster, so none that left is removed", p.Stages[max(0, empty)].Name)
	default:
		return
	}
	count := strconv.Itoa(waiting)
	if given, ordered := p.action(v1alpha1.ConfirmRemovalAnnotation); ordered && given == count {
		p.Status.RemovalConfirmedTime = &metav1.MicroTime{Time: p.now.Truncate(time.Microsecond)}
		p.Spent = append(p.Spent, v1alpha1.ConfirmRemovalAnnotation)
		return
	}
	p.removalHeld = true
	p.remark(why + "; if that is meant: " + p.suggest(v1alpha1.ConfirmRemovalAnnotation, count))
}

func selectsNothing(stage Stage) bool {
	for _, clusters := range stage.Decisions {
		if len(clusters) > 0 {
			return false
		}
	}
	return true
}
