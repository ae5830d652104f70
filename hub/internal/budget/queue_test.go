package budget_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/budget"
)

// queued has one slot. The rollout holder has it, and old and then new wait.
func queued(t *testing.T) *hub {
	h := newHub(t, oneInAll)
	h.settle("holder", "eu1", "")
	h.settle("old", "", "us1")
	h.settle("new", "", "us2")
	return h
}

func TestTheOldestWaiterGoesFirst(t *testing.T) {
	h := queued(t)
	h.settle("holder", "", "")
	h.Expect(h.news.Due).To(ConsistOf(named("old")))
	h.Expect(h.settle("new", "", "us2").Clusters).To(BeEmpty())
	h.Expect(h.settle("holder", "", "eu2").Clusters).To(BeEmpty())
	h.Expect(h.settle("old", "", "us1")).To(Equal(budget.Grant{Clusters: []string{"us1"}}))
	h.Expect(h.waiters()).To(HaveExactElements("new", "holder"))
}

func TestWaitersOfOneInstantKeepTheirOrder(t *testing.T) {
	h := newHub(t, oneInAll)
	h.settle("holder", "eu1", "")
	for _, name := range []string{"z", "a", "m"} {
		h.Settle(h.rules, named(name), subjectOf(name), budget.Claim{Wanted: upTo(1, "us1")}, h.now)
	}
	h.Expect(h.waiters()).To(HaveExactElements("z", "a", "m"))
}

func TestARolloutThatGetsASlotGoesToTheBack(t *testing.T) {
	h := queued(t)
	h.settle("holder", "", "")
	h.Expect(h.settle("old", "", "us1 us3").Clusters).To(ConsistOf("us1"))
	h.Expect(h.settle("old", "", "us3").Clusters).To(BeEmpty())
	h.Expect(h.news.Due).To(ConsistOf(named("new")))
}

func TestAClusterThatNeedsNoSlotCostsNoTurn(t *testing.T) {
	h := queued(t)
	h.setPolicies(`{clusterSelector: {matchExpressions: [{key: region, operator: Exists}]}, budgets: [{maxClusters: 1}]}`)
	h.Expect(h.settle("old", "", "us1 x1").Clusters).To(ConsistOf("x1"))
	h.Expect(h.waiters()).To(HaveExactElements("old", "new"))
}

func TestAWaiterThatCannotStartBlocksNobody(t *testing.T) {
	h := newHub(t, twoInAll, oneInEach)
	h.settle("holder", "eu1", "")
	h.Expect(h.settle("old", "", "eu2").Clusters).To(BeEmpty())
	h.Expect(h.settle("new", "", "us1").Clusters).To(ConsistOf("us1"))
}

func TestAWaiterThatWantsNoMorePassesItsTurnOnAndLosesItsPlace(t *testing.T) {
	h := queued(t)
	h.settle("holder", "", "")
	h.Expect(h.settle("old", "", "")).To(BeZero())
	h.Expect(h.news.Due).To(ConsistOf(named("new")))
	h.Expect(h.settle("old", "", "us1").Clusters).To(BeEmpty())
}

func TestARestartKeepsTheHoldersAndTheOrder(t *testing.T) {
	h := newHub(t, oneInAll)
	h.restore("holder", "eu1", time.Time{})
	h.restore("a", "", h.now.Add(-time.Minute))
	h.restore("b", "", h.now.Add(-time.Hour))
	h.Expect(h.waiters()).To(HaveExactElements("b", "a"))
	grant := h.settle("a", "", "us1")
	h.Expect(grant.Refusals["us1"].Cause).To(HaveSuffix("held by apps/holder on eu1"))
	h.Expect(grant.WaitingSince).To(Equal(h.now.Add(-time.Minute - time.Second)))

	h.settle("holder", "", "")
	h.Expect(h.news.Due).To(BeEmpty())
	h.Expect(h.settle("a", "", "us1").Refusals["us1"].Cause).To(Equal("waits for a slot of policy p0; apps/b has waited longer"))
	h.Expect(h.settle("b", "", "us2").Clusters).To(ConsistOf("us2"))
}

func TestAWaiterFromBeforeARestartHoldsUpOthersOnlyUntilItIsHeardOf(t *testing.T) {
	for name, hear := range map[string]func(*hub) budget.News{
		"it wants nothing": func(h *hub) budget.News { h.settle("old", "", ""); return h.news },
		"its pass fails":   func(h *hub) budget.News { return h.Stumble(h.rules, named("old")) },
		"it is deleted":    func(h *hub) budget.News { return h.Forget(h.rules, named("old")) },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t, oneInAll)
			h.restore("old", "", h.now)
			h.Expect(h.settle("new", "", "us1").Clusters).To(BeEmpty())
			h.settle("newest", "", "us2")
			h.Expect(hear(h)).To(And(
				HaveField("Due", ConsistOf(named("new"))), HaveField("Outdated", ConsistOf(named("newest"))), HaveField("Changed", true)))
		})
	}
}

func TestAWaiterFromBeforeARestartHoldsUpOnlyItsOwnPolicies(t *testing.T) {
	h := newHub(t, `{rolloutSelector: {matchLabels: {team: old}}, budgets: [{maxClusters: 1}]}`,
		`{rolloutSelector: {matchLabels: {team: new}}, budgets: [{maxClusters: 1}]}`)
	h.restore("old", "", h.now)
	h.Expect(h.settle("new", "", "us1").Clusters).To(ConsistOf("us1"))
}

func TestANewLeaderWithASlowClockPutsNobodyAhead(t *testing.T) {
	h := newHub(t, oneInAll)
	h.restore("old", "", h.now.Add(time.Minute))
	h.Expect(h.settle("new", "", "us1").Clusters).To(BeEmpty())
	h.Expect(h.waiters()).To(HaveExactElements("old", "new"))
}
