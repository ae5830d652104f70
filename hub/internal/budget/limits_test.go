package budget_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/budget"
)

func TestLimits(t *testing.T) {
	const freed = `freedSlots: [{cluster: eu1, rollout: {namespace: apps, name: other}, attemptID: id1}]`
	for name, c := range map[string]struct {
		policies []string
		// The rollout other holds some clusters, and then web wants some.
		others, wants, gets string
		// cause is that of the first cluster by name that is refused.
		cause string
	}{
		"no policy with slots": {policies: []string{`{suspend: true}`}, others: "eu1", wants: "eu1 eu2", gets: "eu1 eu2"},
		"in all": {
			policies: []string{twoInAll}, others: "eu1", wants: "us1 us2", gets: "us1",
			cause: "waits for a slot of policy p0, which allows 2 clusters at a time; held by apps/other on eu1, apps/web on us1",
		},
		"a cluster in flight counts once": {
			policies: []string{oneInAll}, others: "eu1", wants: "eu1 eu2", gets: "eu1", cause: "1 cluster at a time;",
		},
		"for each value of a label": {
			policies: []string{oneInEach}, others: "eu1", wants: "eu2 us1 us2", gets: "us1",
			cause: "1 cluster at a time with region=eu; held by apps/other on eu1",
		},
		"clusters without the label share a budget": {
			policies: []string{oneInEach}, wants: "x1 x2 eu1", gets: "x1 eu1", cause: "1 cluster at a time without the label region",
		},
		"a percentage is of the value's clusters": {
			policies: []string{`{budgets: [{maxClusters: 50%, perLabel: region}]}`}, wants: "eu1 eu2 eu3 x1 x2", gets: "eu1 eu2 x1",
			cause: "2 clusters at a time with region=eu",
		},
		"rollouts on a cluster": {
			policies: []string{`{maxRolloutsPerCluster: 1, reason: One thing at a time}`}, others: "eu1", wants: "eu1 eu2", gets: "eu2",
			cause: "allows 1 rollout at a time on a cluster (One thing at a time); held by apps/other on eu1",
		},
		"two rollouts on a cluster": {policies: []string{`{maxRolloutsPerCluster: 2}`}, others: "eu1", wants: "eu1", gets: "eu1"},
		"every budget of a policy": {
			policies: []string{`{budgets: [{maxClusters: 2}, {maxClusters: 1, perLabel: region}]}`}, wants: "eu1 eu2 us1 x1", gets: "eu1 us1",
			cause: "with region=eu",
		},
		"a cluster that one policy refuses takes no slot of another": {
			policies: []string{twoInAll, oneInEach}, wants: "eu1 eu2 us1", gets: "eu1 us1", cause: "policy p1",
		},
		"clusters that the policy does not select": {
			policies: []string{`{clusterSelector: {matchLabels: {region: eu}}, budgets: [{maxClusters: 1}]}`},
			others:   "us1", wants: "eu1 eu2 us2 us3", gets: "eu1 us2 us3", cause: "held by apps/web on eu1",
		},
		"a holder that the policy does not bind": {
			policies: []string{`{rolloutSelector: {matchLabels: {team: web}}, budgets: [{maxClusters: 1}]}`},
			others:   "eu1", wants: "us1", gets: "us1",
		},
		"an asker that the policy does not bind": {
			policies: []string{`{rolloutSelector: {matchLabels: {team: other}}, budgets: [{maxClusters: 1}]}`},
			others:   "eu1", wants: "us1", gets: "us1",
		},
		"holders that could be freed are named first": {
			policies: []string{oneInAll}, others: "eu1 eu2 eu3 us1:Paused us2:Silent", wants: "x1",
			cause: "held by apps/other on us2 (silent), apps/other on us1 (paused), apps/other on eu1 and 2 more",
		},
		"a freed slot that is paused": {
			policies: []string{`{budgets: [{maxClusters: 1}], ` + freed + `}`}, others: "eu1:Paused", wants: "us1", gets: "us1",
		},
		"a freed slot that is silent": {
			policies: []string{`{maxRolloutsPerCluster: 1, ` + freed + `}`}, others: "eu1:Silent", wants: "eu1", gets: "eu1",
		},
		"a freed slot that moves again": {
			policies: []string{`{budgets: [{maxClusters: 1}], ` + freed + `}`}, others: "eu1", wants: "us1", cause: "apps/other on eu1",
		},
		"a slot that was freed for another attempt": {
			policies: []string{`{budgets: [{maxClusters: 1}], ` + strings.Replace(freed, "id1", "id0", 1) + `}`},
			others:   "eu1:Paused", wants: "us1", cause: "apps/other on eu1 (paused)",
		},
		"a slot that only another policy has freed": {
			policies: []string{`{budgets: [{maxClusters: 1}], ` + freed + `}`, oneInAll}, others: "eu1:Paused", wants: "us1", cause: "policy p1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t, c.policies...)
			h.settle("other", c.others, "")
			grant := h.settle("web", "", c.wants)
			h.Expect(strings.Join(grant.Clusters, " ")).To(Equal(c.gets))
			refused := slices.Sorted(maps.Keys(grant.Refusals))
			h.Expect(slices.Concat(grant.Clusters, refused)).To(ConsistOf(strings.Fields(c.wants)))
			h.Expect(grant.WaitingSince.IsZero()).To(Equal(c.cause == ""))
			if c.cause != "" {
				refusal := grant.Refusals[refused[0]]
				h.Expect(refusal.Cause).To(And(ContainSubstring(c.cause), ContainSubstring("policy "+refusal.Policy)))
			}
		})
	}
}

func TestPercentagesRoundUpExactly(t *testing.T) {
	for _, c := range []struct{ percent, of, want int }{{1, 1, 1}, {10, 10, 1}, {10, 11, 2}, {28, 25, 7}, {7, 100, 7}, {100, 9, 9}} {
		h := newHub(t, fmt.Sprintf(`{clusterSelector: {matchLabels: {region: ap}}, budgets: [{maxClusters: %d%%}]}`, c.percent))
		all := strings.Join(h.addRegion("ap", c.of), " ")
		h.Expect(h.settle("web", "", all).Clusters).To(HaveLen(c.want), "%d%% of %d", c.percent, c.of)
	}
}

func TestAWantThatGetsItsMaxIsRefusedNothing(t *testing.T) {
	h := newHub(t, oneInEach)
	h.settle("other", "eu1", "")
	grant := h.claim("web", budget.Claim{Wanted: slices.Concat(upTo(1, "eu2"), upTo(1, "eu3 us1 x1"))})
	h.Expect(grant.Clusters).To(ConsistOf("us1"))
	h.Expect(grant.Refusals).To(And(HaveLen(1), HaveKey("eu2")))
}

func TestANewAttemptReusesItsRolloutsSlot(t *testing.T) {
	h := newHub(t, `{maxRolloutsPerCluster: 1, budgets: [{maxClusters: 1}]}`)
	h.settle("web", "eu1", "")
	h.settle("other", "", "eu1")
	h.Expect(h.settle("web", "eu1", "eu1 eu2").Clusters).To(ConsistOf("eu1"))
}

func TestBrokenGlassPassesEveryLimitAndCountsAgainstOthers(t *testing.T) {
	h := newHub(t, `{maxRolloutsPerCluster: 1, budgets: [{maxClusters: 1}]}`)
	h.settle("holder", "eu1", "")
	h.settle("waiter", "", "us3")
	grant := h.claim("fix", budget.Claim{Wanted: upTo(2, "eu1 eu2 eu3"), Exempt: true})
	h.Expect(grant).To(Equal(budget.Grant{Clusters: []string{"eu1", "eu2"}}))

	h.settle("holder", "", "")
	h.Expect(h.news.Due).To(BeEmpty())
	h.Expect(h.settle("waiter", "", "us3").Refusals["us3"].Cause).To(HaveSuffix("held by apps/fix on eu1, apps/fix on eu2"))
}
