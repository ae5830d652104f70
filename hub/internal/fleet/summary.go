package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// The bounds that keep the status small in any fleet.
const (
	maxDetails = 20
	maxDetail  = 512
)

// rank orders the clusters that the status lists. One of rank unlisted needs no attention.
type rank int

const (
	failed rank = iota
	blocking
	moving
	leftOut
	unlisted
)

type detail struct {
	v1alpha1.ClusterDetail
	rank rank
}

// text is "" for the zero detail.
func (d detail) text() string {
	if d.Name == "" {
		return ""
	}
	return d.Name + ": " + d.Message
}

// firsts has the first cluster of each rank, or the zero detail.
type firsts [unlisted]detail

func (p *planner) describe(m *member) (v1alpha1.ClusterState, rank, string) {
	record := m.record
	if m.skipped && (!p.onAttempt(m) || !m.finished) {
		return v1alpha1.ClusterSkipped, leftOut, "skipped by an operator"
	} else if p.rollsBack() {
		if state, r, message, ok := p.describeRollback(m); ok {
			return state, r, message
		}
	}
	if p.onAttempt(m) {
		switch {
		case m.finished && !record.LeftAt.IsZero():
			return v1alpha1.ClusterSucceeded, leftOut, p.leaving(m)
		case m.finished:
			return v1alpha1.ClusterSucceeded, unlisted, ""
		case record.Failure != "" && m.Verdict.Outcome == proof.Failed:
			// The report goes on to tell of the revert.
			return v1alpha1.ClusterFailed, failed, m.Verdict.Message
		case record.Failure != "" && m.healthy():
			return v1alpha1.ClusterFailed, failed, record.Failure + "; it has since become healthy"
		case record.Failure != "":
			return v1alpha1.ClusterFailed, failed, record.Failure
		case record.Stopped:
			return v1alpha1.ClusterSkipped, leftOut, noBaseline(m)
		case !record.HealthySince.IsZero():
			return v1alpha1.ClusterSoaking, moving, "healthy; soaking until " + record.HealthySince.Add(p.Stages[m.stage].Strategy.Soak).Format("2006-01-02T15:04:05Z")
		case !m.Reachable:
			return v1alpha1.ClusterProgressing, blocking, "unreachable; it keeps its slot until it reports or passes progressDeadline"
		case p.lacksAgent(m):
			return v1alpha1.ClusterProgressing, blocking, m.NoAgent
		default:
			return v1alpha1.ClusterProgressing, moving, m.waitsFor()
		}
	}

	state, r, message := v1alpha1.ClusterWaiting, unlisted, ""
	m.blocks = m.blocks && p.holds[m.stage].message == ""
	switch {
	case !m.Reachable && m.blocks:
		state, message = v1alpha1.ClusterUnreachable, "unreachable, and in a mandatory group"
	case !m.Reachable:
		state, r, message = v1alpha1.ClusterUnreachable, leftOut, "unreachable; it catches up when it returns"
	case m.left() && p.membershipKnown() && !p.rollsBack():
		state, r, message = v1alpha1.ClusterSkipped, leftOut, p.leaving(m)
	case m.Unusable != "":
		r, message = leftOut, m.Unusable
	case m.Hazard != "":
		r, message = leftOut, m.Hazard
	case p.lacksAgent(m):
		r, message = leftOut, m.NoAgent
	case p.joins(m):
		message = "has to install the last completed revision first"
	}
	switch {
	case m.inFlight() && record.Install:
		r, message = moving, "installing the last completed revision first: "+m.waitsFor()
	case m.inFlight() && m.blocks:
		r, message = blocking, fmt.Sprintf("holds a slot for attempt %d until it finishes or passes the stage's progressDeadline: %s", record.Attempt.Number, cmp.Or(m.waitsFor(), "soaking"))
	case m.blocks:
		r = blocking
	}
	return state, r, message
}

func (p *planner) leaving(m *member) string {
	if p.removalHeld && !p.confirmed(m) {
		return "left the Placement; it keeps its work"
	}
	return fmt.Sprintf("left the Placement; its work is removed %s after %s", p.RemovalGrace, m.record.LeftAt.Format("2006-01-02T15:04:05Z"))
}

func (p *planner) summarize(complete bool) {
	status := &p.Status
	status.Summary, status.Clusters = v1alpha1.ClusterCounts{}, nil
	for i, h := range p.holds {
		switch {
		case !p.rollsBack() && (!p.membershipKnown() || p.breach() != ""):
		case h.message != "":
			if status.Stages[i].WaitsFor = condition.Shorten(h.message, maxDetail); h.approval != nil {
				status.SuggestedActions = append(status.SuggestedActions, *h.approval)
			}
		default:
			status.Stages[i].Wave = p.waves[i].Wave
		}
	}
	var details []detail
	states := make([][]v1alpha1.ClusterState, len(p.Stages))
	for _, m := range p.members {
		state, r, message := p.describe(m)
		clusterstates.Count(&status.Summary, state)
		clusterstates.Count(&status.Stages[m.stage].Summary, state)
		if m.staged {
			states[m.stage] = append(states[m.stage], state)
		}
		if r != unlisted {
			details = append(details, detail{rank: r, ClusterDetail: v1alpha1.ClusterDetail{
				Name: m.name, Stage: p.Stages[m.stage].Name, State: state, Message: condition.Shorten(message, maxDetail),
			}})
		}
	}
	for i := range states {
		status.Stages[i].ClusterStates = clusterstates.Format(states[i])
	}
	slices.SortStableFunc(details, func(a, b detail) int { return cmp.Compare(a.rank, b.rank) })
	var first firsts
	for i, d := range details {
		if first[d.rank] = cmp.Or(first[d.rank], d); i < maxDetails {
			status.Clusters = append(status.Clusters, d.ClusterDetail)
		}
	}

	state, reason, message := p.conclude(complete, first)
	status.Failure = condition.Shorten(status.Failure, maxDetail)
	switch {
	case p.Wanted != "" && p.Wanted != status.SpecRevisionName:
		// The spec is not what has ended, so its readers must go on waiting.
		if p.remark("a newer revision is queued"); status.Outcome != "" {
			state, reason = v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing
		}
	case status.RevisionName != status.SpecRevisionName && !withdraws(*status):
		p.remark(fmt.Sprintf("the spec's revision %d is undone", p.Revisions[status.SpecRevisionName].Number))
	}
	message = strings.Join(append([]string{message}, p.remarks...), "; ")
	condition.Set(&status.Conditions, p.Rollout.Generation, state, reason, message)
}

// OnlyProgress reports whether one status differs from another only in how far clusters have come, none having failed.
// The next plan finds that out again, so it need not be stored at once.
func OnlyProgress(before, after v1alpha1.FleetRolloutStatus) bool {
	essence := func(full v1alpha1.FleetRolloutStatus) *v1alpha1.FleetRolloutStatus {
		s := full.DeepCopy()
		s.Summary, s.Clusters, s.FinishedDispatches, s.SuggestedActions = v1alpha1.ClusterCounts{Failed: s.Summary.Failed}, nil, "", nil
		for i := range s.Stages {
			s.Stages[i].Summary, s.Stages[i].ClusterStates = v1alpha1.ClusterCounts{}, ""
		}
		for i := range s.Conditions {
			s.Conditions[i].Message = ""
		}
		return s
	}
	return equality.Semantic.DeepEqual(essence(before), essence(after))
}
