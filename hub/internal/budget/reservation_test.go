package budget_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/budget"
)

func TestAGrantCountsBeforeItsWorkExists(t *testing.T) {
	h := newHub(t, oneInAll)
	h.Expect(h.settle("web", "", "eu1 eu2").Clusters).To(ConsistOf("eu1"))
	h.Expect(h.settle("other", "", "us1").Clusters).To(BeEmpty())
	h.settle("web", "eu1", "eu2")
	h.Expect(h.news.Due).To(BeEmpty())
}

func TestAGrantIsKeptWhileItIsWantedThoughAnotherHasWaitedLonger(t *testing.T) {
	h := queued(t)
	h.settle("holder", "", "")
	first := h.settle("old", "", "us1 us3")
	h.Expect(h.settle("old", "", "us3 us1")).To(Equal(first))
	h.Expect(h.news).To(HaveField("Due", BeEmpty()))
}

func TestAGrantThatIsNoLongerWantedGoesToAWaiter(t *testing.T) {
	for name, wanted := range map[string][]budget.Want{"another cluster": upTo(1, "eu1"), "fewer at once": upTo(1, "eu1 eu2"), "none": nil} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t, twoInAll)
			h.settle("web", "", "eu1 eu2")
			h.settle("other", "", "us1")
			h.Expect(h.claim("web", budget.Claim{Wanted: wanted}).Clusters).To(HaveLen(len(wanted)))
			h.Expect(h.news.Due).To(ConsistOf(named("other")))
		})
	}
}

func TestAGrantDoesNotOutlastALoweredBudget(t *testing.T) {
	h := newHub(t, twoInAll)
	h.settle("web", "", "eu1 eu2")
	h.setPolicies(oneInAll)
	h.Expect(h.settle("web", "", "eu1 eu2")).To(And(HaveField("Clusters", ConsistOf("eu1")), HaveField("Refusals", HaveKey("eu2"))))
}

func TestARolloutWhoseWritesFailBlocksNobody(t *testing.T) {
	h := queued(t)
	h.settle("holder", "", "")
	h.settle("old", "", "us1")
	h.Expect(h.Stumble(h.rules, named("old"))).To(BeZero())
	h.Expect(h.settle("new", "", "us2").Clusters).To(BeEmpty(), "the write may have been made all the same")
	h.Expect(h.settle("old", "", "us1").Clusters).To(BeEmpty())
	h.Expect(h.news.Due).To(ConsistOf(named("new")))
}

func TestAWaiterWhosePassesFailIsPassedOverAndKeepsItsPlace(t *testing.T) {
	h := queued(t)
	h.settle("holder", "", "")
	h.Expect(h.Stumble(h.rules, named("old")).Due).To(ConsistOf(named("new")))
	h.Expect(h.waiters()).To(HaveExactElements("old", "new"))
	h.Expect(h.settle("old", "", "us1").Clusters).To(ConsistOf("us1"))
}

func TestNobodyJoinsAClusterOfABudgetThatIsOverItsLimit(t *testing.T) {
	h := newHub(t, twoInAll)
	h.settle("holder", "eu1", "")
	h.settle("web", "", "eu2")
	h.setPolicies(oneInAll)
	h.Expect(h.settle("other", "", "eu1 eu2").Clusters).To(BeEmpty())
	h.settle("web", "", "eu2")
	h.Expect(h.settle("other", "", "eu1 eu2").Clusters).To(ConsistOf("eu1"))
}
