package fleet

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/dispatchset"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

const (
	// silentAfter is how long a cluster may take to look at its work, and stuckAfter how long to become healthy.
	silentAfter = 5 * time.Minute
	stuckAfter  = time.Hour
	// leastDeadline is how soon a missed deadline frees a slot. The release goes on past it, and the author chooses its length.
	leastDeadline = 10 * time.Minute
)

// Slots settles a rollout's claim against those of all the others. The same claim twice gets the same clusters.
type Slots func(budget.Claim) budget.Grant

// takesSlot is for the record of a cluster in flight.
func (r *Record) takesSlot() bool { return !r.Rollback && !r.Handover }

// HeldBy returns the slots that a rollout's records show it to hold. It is for one that cannot be planned, or has not been yet.
func HeldBy(rollout *v1alpha1.FleetRollout, records map[string]*Record, state v1alpha1.SlotState) []budget.Held {
	finished := dispatchset.Parse(rollout.Status.FinishedDispatches)
	var held []budget.Held
	for _, name := range sets.List(sets.KeySet(records)) {
		m := member{record: records[name], finished: finished.Contains(records[name].Dispatch)}
		if m.inFlight() && m.record.takesSlot() && m.record.Attempt.ID != "" {
			held = append(held, budget.Held{Cluster: name, AttemptID: m.record.Attempt.ID, State: state})
		}
	}
	return held
}

// keepSlots is for a rollout that starts nothing and judges nothing. A policy's owner may free what it holds.
func keepSlots(facts Facts) {
	if facts.Slots == nil {
		return
	}
	records := map[string]*Record{}
	for name, c := range facts.Clusters {
		if c.Record != nil {
			records[name] = c.Record
		}
	}
	facts.Slots(budget.Claim{Held: HeldBy(facts.Rollout, records, v1alpha1.SlotPaused)})
}

func heldIn(a *attempt, members members) []budget.Held {
	var held []budget.Held
	for _, m := range members {
		if m.record != nil && m.record.takesSlot() && m.record.Attempt.ID != "" && m.keepsSlot(a) {
			held = append(held, budget.Held{Cluster: m.name, AttemptID: m.record.Attempt.ID, State: m.slotState(a)})
		}
	}
	return held
}

// keepsSlot is for a cluster that has taken one.
func (m *member) keepsSlot(a *attempt) bool {
	if m.record.Failure == "" {
		// No wave judges a skipped cluster, so it never finishes.
		return m.inFlight() && (!m.skipped || m.record.HealthySince.IsZero() || !m.skipWaitsUntil.IsZero())
	}
	if m.Verdict.Outcome == proof.Failed || m.record.Reverted || m.record.Stopped {
		return false
	}
	least := policy.Soak(a.floors[m.stage].required)
	if !m.healthy() {
		least = max(least, leastDeadline)
	}
	return !m.reached(m.record.Since.Add(least), a.now)
}

// slotState lets a policy's owner free each slot that only the rollout's own people could otherwise end.
func (m *member) slotState(a *attempt) v1alpha1.SlotState {
	switch {
	case !m.Reachable || noAgent(a, m) != nil:
		return v1alpha1.SlotSilent
	case a.paused || m.mustSuspend() || a.planPaused && !m.healthy():
		return v1alpha1.SlotPaused
	case m.skipped || m.record.Failure != "" || m.Verdict.NotApplied || a.stages[m.stage].Strategy.Type == "":
		return v1alpha1.SlotStuck
	case !m.hasSeenAll() && m.reached(m.record.Since.Add(silentAfter), a.now):
		return v1alpha1.SlotSilent
	case m.record.HealthySince.IsZero() && m.reached(m.record.Since.Add(stuckAfter), a.now):
		// Its plan may wait at its batchPartition or for a hook, and no deadline need end that.
		return v1alpha1.SlotStuck
	default:
		return v1alpha1.SlotMoving
	}
}

// withSlots keeps the starts that the budgets have room for. Where one has none, another cluster of its wave may take its place.
// It tells the members who were refused.
func withSlots(s situation, due starts) starts {
	if s.facts.Slots == nil {
		return due
	}
	a := s.attempt
	claim := budget.Claim{Held: heldIn(a, s.members), Exempt: a.glass != nil}
	found := starts{recalled: due.recalled, handovers: sets.New[string]()}
	// want returns the clusters that need no slot, and asks for the rest.
	want := func(clusters []string, limit int, unchanged func(*member) bool) (free []string) {
		var needy []string
		for _, name := range clusters {
			if !unchanged(s.members.named(name)) {
				needy = append(needy, name)
			} else if len(free) < limit {
				free = append(free, name)
			}
		}
		if len(needy) > 0 && limit > len(free) {
			claim.Wanted = append(claim.Wanted, budget.Want{Clusters: needy, Max: limit - len(free)})
		}
		found.handovers.Insert(free...)
		return free
	}

	found.joiners = want(due.joiners, len(due.joiners), func(m *member) bool { return m.InstallUnchanged })
	if a.rollsBack() {
		found.waves = due.waves
	} else {
		for _, offer := range offersOf(s, due) {
			found.waves = append(found.waves, want(offer.Clusters, offer.Max, func(m *member) bool { return m.Unchanged })...)
		}
	}

	grant := s.facts.Slots(claim)
	for _, name := range grant.Clusters {
		if a.joins(s.members.named(name)) {
			found.joiners = append(found.joiners, name)
		} else {
			found.waves = append(found.waves, name)
		}
	}
	for name, refusal := range grant.Refusals {
		m := s.members.named(name)
		m.refusal = refusal
		m.blocks = true
	}
	found.waitingSince = grant.WaitingSince
	return found
}

// offersOf returns, for each stage that may start clusters, all those that could and how many may. One that is in flight on an
// earlier attempt has a place in its wave already, which no other can take.
func offersOf(s situation, due starts) []budget.Want {
	starting := sets.New(due.waves...)
	var offers []budget.Want
	for _, stage := range s.waves.stages {
		if len(stage.Start) == 0 || !starting.Has(stage.Start[0]) {
			continue
		}
		idle := sets.New(stage.Idle...)
		superseded := slices.DeleteFunc(slices.Clone(stage.Start), idle.Has)
		offers = append(offers,
			budget.Want{Clusters: superseded, Max: len(superseded)},
			budget.Want{Clusters: stage.Idle, Max: len(stage.Start) - len(superseded)})
	}
	return offers
}
