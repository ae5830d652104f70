package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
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

func (p *planner) describe(m *member) (v1alpha1.ClusterState, rank, string) {
	record := m.record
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
		case !record.HealthySince.IsZero():
			return v1alpha1.ClusterSoaking, moving, "healthy; soaking until " + record.HealthySince.Add(p.Stages[m.stage].Strategy.Soak).Format("2006-01-02T15:04:05Z")
		case !m.Reachable:
			return v1alpha1.ClusterProgressing, blocking, "unreachable; it keeps its slot until it reports or passes progressDeadline"
		default:
			return v1alpha1.ClusterProgressing, moving, m.waitsFor()
		}
	}

	state, r, message := v1alpha1.ClusterWaiting, unlisted, ""
	switch {
	case !m.Reachable && m.blocks:
		state, message = v1alpha1.ClusterUnreachable, "unreachable, and in a mandatory group"
	case !m.Reachable:
		state, r, message = v1alpha1.ClusterUnreachable, leftOut, "unreachable; it catches up when it returns"
	case m.left() && p.membershipKnown():
		state, r, message = v1alpha1.ClusterSkipped, leftOut, p.leaving(m)
	case m.Unusable != "":
		r, message = leftOut, m.Unusable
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
	if p.heldRemoval != "" {
		return "left the Placement; it keeps its work"
	}
	return fmt.Sprintf("left the Placement; its work is removed %s after %s", p.RemovalGrace, m.record.LeftAt.Format("2006-01-02T15:04:05Z"))
}

func count(counts *v1alpha1.ClusterCounts, state v1alpha1.ClusterState) {
	counts.Total++
	switch state {
	case v1alpha1.ClusterWaiting:
		counts.Waiting++
	case v1alpha1.ClusterProgressing:
		counts.Progressing++
	case v1alpha1.ClusterSoaking:
		counts.Soaking++
	case v1alpha1.ClusterSucceeded:
		counts.Succeeded++
	case v1alpha1.ClusterFailed:
		counts.Failed++
	case v1alpha1.ClusterUnreachable:
		counts.Unreachable++
	case v1alpha1.ClusterSkipped:
		counts.Skipped++
	}
}

// Tally words the counts, as in "2 of 5 clusters succeeded, 1 failed, 2 waiting".
func Tally(c v1alpha1.ClusterCounts) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d of %d clusters succeeded", c.Succeeded, c.Total)
	for _, part := range []struct {
		n    int32
		word string
	}{{c.Failed, "failed"}, {c.Progressing, "progressing"}, {c.Soaking, "soaking"}, {c.Waiting, "waiting"}, {c.Unreachable, "unreachable"}, {c.Skipped, "skipped"}} {
		if part.n > 0 {
			fmt.Fprintf(&b, ", %d %s", part.n, part.word)
		}
	}
	return b.String()
}

func (p *planner) summarize(complete bool) {
	status := &p.Status
	status.ObservedGeneration = p.Rollout.Generation
	status.Summary, status.Clusters, status.Stages = v1alpha1.ClusterCounts{}, nil, make([]v1alpha1.StageStatus, len(p.Stages))
	for i, stage := range p.Stages {
		status.Stages[i].Name = stage.Name
		if p.membershipKnown() && p.breach() == "" {
			status.Stages[i].Wave = p.waves[i].Wave
		}
	}
	var details []detail
	for _, m := range p.members {
		state, r, message := p.describe(m)
		count(&status.Summary, state)
		count(&status.Stages[m.stage].Summary, state)
		if r != unlisted {
			details = append(details, detail{rank: r, ClusterDetail: v1alpha1.ClusterDetail{
				Name: m.name, Stage: p.Stages[m.stage].Name, State: state, Message: condition.Shorten(message, maxDetail),
			}})
		}
	}
	slices.SortStableFunc(details, func(a, b detail) int { return cmp.Compare(a.rank, b.rank) })
	for _, d := range details[:min(len(details), maxDetails)] {
		status.Clusters = append(status.Clusters, d.ClusterDetail)
	}

	state, reason, message := p.conclude(complete, details)
	if p.heldRemoval != "" {
		message += "; " + p.heldRemoval
	}
	condition.Set(&status.Conditions, p.Rollout.Generation, state, reason, message)
}

func (p *planner) conclude(complete bool, details []detail) (state, reason, message string) {
	first := func(r rank) string {
		if i := slices.IndexFunc(details, func(d detail) bool { return d.rank == r }); i >= 0 {
			return details[i].Name + ": " + details[i].Message
		}
		return ""
	}
	tally := fmt.Sprintf("revision %d: %s", p.Status.Revision, Tally(p.Status.Summary))
	retry := fmt.Sprintf("change the template, or try again with: kubectl -n %s annotate --overwrite fleetrollout %s %s=%s",
		p.Rollout.Namespace, p.Rollout.Name, v1alpha1.RetryAnnotation, p.Status.Attempt.ID)
	switch {
	case p.InvalidSpec != "":
		return v1alpha1.ConditionStalled, v1alpha1.ReasonInvalidSpec, p.InvalidSpec
	case p.breach() != "":
		return v1alpha1.ConditionStalled, v1alpha1.ReasonHalted, fmt.Sprintf("revision %d halted (%s). %s. To go on, %s", p.Status.Revision, p.breach(), first(failed), retry)
	case p.invalid != "":
		return v1alpha1.ConditionStalled, v1alpha1.ReasonInvalidPlacement, p.invalid + "; no cluster starts or is removed"
	case p.uncertain != "":
		return v1alpha1.ConditionReconciling, v1alpha1.ReasonMembershipUncertain, "membership is uncertain, so no cluster starts or is removed: " + p.uncertain
	case complete:
		return v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, tally
	case p.Rollout.Spec.Paused:
		return v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused, tally + "; set spec.paused to false to go on"
	case first(blocking) != "":
		return v1alpha1.ConditionReconciling, v1alpha1.ReasonBlocked, tally + "; " + first(blocking)
	case first(moving) != "":
		return v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing, tally + "; " + first(moving)
	case first(failed) != "":
		return v1alpha1.ConditionStalled, v1alpha1.ReasonHalted, fmt.Sprintf("revision %d succeeded on no cluster. %s. To go on, %s", p.Status.Revision, first(failed), retry)
	default:
		return v1alpha1.ConditionReconciling, v1alpha1.ReasonNoClusters, "the Placements select no reachable cluster; check their predicates, and that a ManagedClusterSetBinding exists in " + p.Rollout.Namespace
	}
}
