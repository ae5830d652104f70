package release_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func TestGoodReleasesEndUnderEvictionsAndScaleUps(t *testing.T) {
	var longest int
	simulation{name: "newcomers", stream: 6, seeds: 100}.run(t, func(c chance) {
		// Something befalls the pods some four times in each pause, and goes on doing so.
		const pause = 3 * time.Minute
		k := c.cluster(pause)
		k.plan().RolloutBatches[1].Pause = &metav1.Duration{Duration: pause}
		k.plan().RolloutBatches[2].Pause = &metav1.Duration{Duration: pause}
		k.plan().ProgressDeadline.Duration = 2 * time.Minute
		if c.oneIn(2) {
			k.plan().CanaryMetric = []v1alpha1.CanaryMetric{{Name: "errors", Interval: &metav1.Duration{Duration: 30 * time.Second}}}
		}
		size, paused := k.size, 0
		k.release("v2")
		took := k.runToEnd(3600, func(int) {
			if status := k.br.Status; status.BatchReadyTime != nil && status.RefillTime == nil {
				paused++
			}
			switch {
			case c.oneIn(100):
				k.evict(k.live[c.IntN(len(k.live))])
			case c.oneIn(100) && k.size < size+20:
				k.scale(k.size + 1 + c.Int32N(3))
			case c.oneIn(600):
				k.scale(size)
			}
		})
		longest = max(longest, took)
		// A batch may wait for one more sample after its pause.
		if k.br.Status.RollingState != v1alpha1.RolloutSucceed || paused < 540 || paused > 540+90 {
			t.Errorf("seed %d: after %ds, with %ds of pauses: %s", c.seed, took, paused, k.message())
		}
	})
	t.Logf("the longest took %ds, of which 540s were pauses", longest)
}

func TestAPauseStandsStillWhileAnEvictedPodIsReplaced(t *testing.T) {
	g, c := NewWithT(t), watchingFirstPod()
	c.release("v2")
	c.run(39)
	c.startup = 5 * time.Minute
	c.evict(c.of("v2")[0])
	c.run(300 + 19)
	g.Expect(c.message()).To(HaveSuffix("batch 1 of 3: ready; pausing for 1m0s"))
	c.run(2)
	g.Expect(c.br.Status.CurrentBatch).To(BeEquivalentTo(1))
}

func TestAPauseStartsAgainWhenAPodTurnsUnready(t *testing.T) {
	g, c := NewWithT(t), watchingFirstPod()
	c.release("v2")
	c.run(50)
	c.turnUnready(c.of("v2")[0], time.Second)
	g.Expect(c.runToEnd(600, nil)).To(BeNumerically("~", 62, 1))
}

func TestAReplacementThatNeverStartsFailsTheRelease(t *testing.T) {
	g, c := NewWithT(t), watchingFirstPod()
	c.release("v2")
	c.run(30)
	c.startup = time.Hour
	c.evict(c.of("v2")[0])
	g.Expect(c.runToEnd(3600, nil)).To(BeNumerically("~", 600, 2))
	g.Expect(c.message()).To(HavePrefix("ProgressDeadlineExceeded: batch 1 of 3"))
}

func TestPodsThatAScaleUpAddsAreWaitedForOnce(t *testing.T) {
	g, c := NewWithT(t), newCluster(tenPods())
	c.plan().RolloutBatches[2].Pause = &metav1.Duration{Duration: time.Minute}
	c.release("v2")
	c.run(5)
	c.startup = 30 * time.Second
	took := c.runToEnd(600, func(second int) {
		if second%10 == 0 {
			c.scale(c.size + 1)
		}
	})
	g.Expect(took).To(BeNumerically("~", 81, 2), "the pod that was added at 50s is ready at 80s")
	g.Expect(c.message()).To(Equal("Succeeded: released in 3 batches"))
}

func soaking() *cluster {
	c := newCluster(tenPods())
	c.br.Spec.Fleet.Soak.Duration = time.Minute
	c.release("v2")
	c.run(3600)
	c.startup = time.Minute
	return c
}

func TestUnreadyPodsAreReportedHoweverLateTheHubsSoakEnds(t *testing.T) {
	g, c := NewWithT(t), soaking()
	c.turnUnready(c.live[0], 5*time.Second)
	c.run(1)
	g.Expect(c.br.Status.Unavailable).To(BeTrue())
	g.Expect(c.message()).To(ContainSubstring("but now has 9 of 10 pods ready; v2-11 not Ready"))
	c.run(5)
	g.Expect(c.br.Status.Unavailable).To(BeFalse())
}

func TestNewcomersNeitherBreakASoakNorCauseAWrite(t *testing.T) {
	g, c := NewWithT(t), soaking()
	before := *c.br.Status.DeepCopy()
	for i := range 20 {
		c.scale(c.size + 1)
		c.evict(c.live[i%2])
		c.run(20)
		g.Expect(c.br.Status).To(Equal(before))
	}
	c.run(60)
	c.turnUnready(c.live[len(c.live)-1], time.Minute)
	c.run(1)
	g.Expect(c.br.Status.Unavailable).To(BeTrue(), "a newcomer that has been ready is none")
}

func TestASoakIsBrokenByNewcomersThatDoNotCome(t *testing.T) {
	for name, disturb := range map[string]func(*cluster){
		"overdue": func(c *cluster) {
			c.startup = time.Hour
			c.scale(11)
			c.run(600)
		},
		"refused": func(c *cluster) {
			c.quota = 10
			c.scale(11)
		},
		"none left": func(c *cluster) { c.live = nil },
	} {
		c := soaking()
		disturb(c)
		c.run(1)
		NewWithT(t).Expect(c.br.Status.Unavailable).To(BeTrue(), name)
	}
}
