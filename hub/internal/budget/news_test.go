package budget_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
)

func TestNews(t *testing.T) {
	type rollouts = []v1alpha1.RolloutReference
	settles := func(name, holds, wants string) func(*hub) budget.News {
		return func(h *hub) budget.News {
			h.settle(name, holds, wants)
			return h.news
		}
	}
	freed := budget.News{Due: rollouts{named("old")}, Outdated: rollouts{named("new")}, Changed: true}
	for name, c := range map[string]struct {
		happens func(*hub) budget.News
		want    budget.News
	}{
		"a holder says the same":        {happens: settles("holder", "eu1", "")},
		"a waiter says the same":        {happens: settles("old", "", "us1")},
		"a rollout at rest":             {happens: settles("idle", "", "")},
		"a stranger is forgotten":       {happens: func(h *hub) budget.News { return h.Forget(h.rules, named("idle")) }},
		"a stranger stumbles":           {happens: func(h *hub) budget.News { return h.Stumble(h.rules, named("idle")) }},
		"a waiter comes":                {settles("newest", "", "us3"), budget.News{Changed: true}},
		"a waiter wants other clusters": {settles("old", "", "us3"), budget.News{Changed: true}},
		"a holder is paused": {
			settles("holder", "eu1:Paused", ""), budget.News{Outdated: rollouts{named("old"), named("new")}, Changed: true},
		},
		"a holder finishes":     {settles("holder", "", ""), freed},
		"a holder is forgotten": {func(h *hub) budget.News { return h.Forget(h.rules, named("holder")) }, freed},
		"a holder loses its label": {func(h *hub) budget.News {
			h.setPolicies(`{rolloutSelector: {matchExpressions: [{key: team, operator: NotIn, values: [free]}]}, budgets: [{maxClusters: 1}]}`)
			_, news := h.Settle(h.rules, named("holder"), subjectOf("free"), budget.Claim{Held: held("eu1")}, h.now)
			return news
		}, freed},
	} {
		t.Run(name, func(t *testing.T) {
			h := queued(t)
			h.Expect(c.happens(h)).To(Equal(c.want))
		})
	}
}

func TestUsage(t *testing.T) {
	h := newHub(t, `{budgets: [{maxClusters: 50%}, {maxClusters: 2, perLabel: region}], `+
		`freedSlots: [{cluster: us1, rollout: {namespace: apps, name: web}, attemptID: id1}]}`,
		`{clusterSelector: {matchLabels: {region: us}}, maxRolloutsPerCluster: 1}`, `{suspend: true}`)
	h.settle("web", "eu1 eu2:Paused us1:Silent", "")
	h.settle("shop", "eu1", "x1")
	since := h.settle("late", "", "eu3").WaitingSince
	holder := func(cluster, rollout string, state v1alpha1.SlotState, freed bool) v1alpha1.SlotHolder {
		return v1alpha1.SlotHolder{Slot: v1alpha1.Slot{Cluster: cluster, Rollout: named(rollout), AttemptID: "id1"}, State: state, Freed: freed}
	}

	usage := h.Usage(h.rules)
	h.Expect(usage).To(HaveLen(2))
	h.Expect(usage["p0"].ClustersInFlight).To(BeEquivalentTo(3))
	h.Expect(usage["p0"].Budgets).To(Equal([]v1alpha1.BudgetStatus{
		{Index: 1, Value: "eu", Limit: 2, InFlight: 2}, {Index: 0, Limit: 4, InFlight: 3}, {Index: 1, Limit: 2, InFlight: 1},
	}))
	h.Expect(usage["p0"].Holders).To(Equal([]v1alpha1.SlotHolder{
		holder("us1", "web", v1alpha1.SlotSilent, true), holder("eu2", "web", v1alpha1.SlotPaused, false),
		holder("eu1", "shop", v1alpha1.SlotMoving, false), holder("eu1", "web", v1alpha1.SlotMoving, false),
	}))
	h.Expect(usage["p0"].Waiters).To(ConsistOf(And(HaveField("Rollout", named("late")), HaveField("Since.Time", since))))
	h.Expect(usage["p1"]).To(Equal(budget.Usage{
		ClustersInFlight: 1, Holders: []v1alpha1.SlotHolder{holder("us1", "web", v1alpha1.SlotSilent, false)},
	}))
}
