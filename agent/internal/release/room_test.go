package release_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// cramped has a quota of just its ten pods, and a maxUnavailable of 2.
func cramped() *cluster {
	c := newCluster(newModel(10, workload.Pace{Strategy: v1alpha1.IncreaseFirst, Step: 3, Tolerated: 2, Yields: true}))
	c.quota = 10
	c.startup = 5 * time.Second
	return c
}

func TestWithNoRoomToSurgeAReleaseUsesTheWorkloadsMaxUnavailable(t *testing.T) {
	for _, routed := range []bool{false, true} {
		g, c := NewWithT(t), cramped()
		if routed {
			c.withGateway(time.Second)
		}
		c.release("v2")
		c.runToEnd(600, nil)
		g.Expect(c.message()).To(Equal("Succeeded: released in 3 batches"))
		g.Expect(c.fewestReady).To(BeEquivalentTo(8))
		g.Expect(c.made).To(Equal(20))
	}
}

func TestWithNoRoomABadReleaseTakesNoMoreThanItsBatchOrANativeRollout(t *testing.T) {
	for first, fewest := range map[string]int{"1": 9, "50%": 8} {
		g, c := NewWithT(t), cramped()
		c.plan().RolloutBatches = batches(first)
		c.release("broken")
		c.runToEnd(3600, nil)
		c.run(5)
		g.Expect(c.message()).To(And(HavePrefix("ProgressDeadlineExceeded: batch 1 of 2"), HaveSuffix("reverted to the stable revision")))
		g.Expect(c.fewestReady).To(BeEquivalentTo(fewest))
	}
}

func TestWithNoRoomARevertMakesSomeToo(t *testing.T) {
	g, c := NewWithT(t), cramped()
	c.plan().RolloutBatches[1].Pause = &metav1.Duration{Duration: time.Hour}
	c.release("v2")
	c.run(60)
	g.Expect(c.pods()).To(Equal(pods{"v1": 5, "v2": 5}))
	c.order(v1alpha1.AbortAnnotation)
	c.runToEnd(600, nil)
	g.Expect(c.pods()).To(Equal(pods{"v1": 10}))
	g.Expect(c.fewestReady).To(BeEquivalentTo(8))
}

func TestNoPodGoesForRoomUnlessItIsLackingAndAllowed(t *testing.T) {
	for name, change := range map[string]func(*cluster){
		"there is room":       func(c *cluster) { c.quota = 0 },
		"maxUnavailable is 0": func(c *cluster) { c.pace.Tolerated = 0 },
		"the plan insists":    func(c *cluster) { c.pace.Yields = false },
	} {
		c := cramped()
		change(c)
		c.release("v2")
		c.runToEnd(3600, nil)
		NewWithT(t).Expect(c.fewestReady).To(BeEquivalentTo(10), name)
	}
}

func TestAFullBatchLeavesOutThePodWhosePlaceServesTheRestOfTheTraffic(t *testing.T) {
	for _, plan := range [][]string{{"1", "9"}, {"10"}} {
		for quota, updated := range map[int]int32{10: 9, 11: 10} {
			g, c := NewWithT(t), cramped()
			c.withGateway(time.Second)
			c.quota = quota
			c.plan().RolloutBatches = batches(plan...)
			full := &c.plan().RolloutBatches[len(plan)-1]
			full.TrafficPercent = new(int32(50))
			full.Pause = &metav1.Duration{Duration: 10 * time.Minute}
			c.release("v2")
			c.run(300)
			g.Expect(c.message()).To(HaveSuffix("pausing for 10m0s; 50% of traffic"), "%v in %d", plan, quota)
			g.Expect(c.pods()).To(Equal(pods{"v1": 1, "v2": updated}), "%v in %d", plan, quota)
			c.runToEnd(600, nil)
			g.Expect(c.message()).To(HavePrefix("Succeeded"))
			g.Expect(c.made).To(Equal(20))
		}
	}
}
