package release_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var nodePressure = corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}

// stop ends a pod's container, as the kubelet may report before it tells of the eviction.
func (c *cluster) stop(p *pod) {
	p.main().State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, FinishedAt: metav1.NewTime(*c.now)}}
	p.setReady(corev1.ConditionFalse, *c.now)
}

// expel is an eviction by the kubelet. With no condition, it is for the pod's own limit.
func (c *cluster) expel(p *pod, conditions ...corev1.PodCondition) {
	c.stop(p)
	p.Status.Phase = corev1.PodFailed
	p.Status.Reason = "Evicted"
	p.Status.Message = "over the limit"
	p.Status.Conditions = append(p.Status.Conditions, conditions...)
	c.failed = append(c.failed, p)
	c.evict(p)
}

func (c *cluster) expelAfter(template string, life time.Duration) func(int) {
	return func(int) {
		for _, p := range c.of(template) {
			if p.ready() && !c.now.Before(p.readyAt.Add(life)) {
				c.expel(p)
			}
		}
	}
}

func TestAReleaseThatGetsItselfEvictedGetsNoSecondPod(t *testing.T) {
	for _, deletes := range []bool{false, true} {
		for _, life := range []time.Duration{10, 20, 30, 45, 59} {
			g, c := NewWithT(t), watchingFirstPod()
			c.startup = 3 * time.Second
			c.deletesFailed = deletes
			c.release("v2")
			c.runToEnd(600, c.expelAfter("v2", life*time.Second))
			g.Expect(c.message()).To(HavePrefix("PodsCrashing: batch 1 of 3: 3 restarts; the last: v2-13 is gone (Evicted): over the limit"))
			g.Expect(c.mostOf["v2"]).To(BeEquivalentTo(1))
		}
	}
}

func TestPodsThatGetThemselvesEvictedAfterSuccessAreReported(t *testing.T) {
	for _, deletes := range []bool{false, true} {
		g, c := NewWithT(t), soaking()
		c.deletesFailed = deletes
		for range 3 {
			c.expel(c.live[0], nodePressure)
			c.run(90)
			g.Expect(c.br.Status.Crashing).To(BeEmpty())
			c.expel(c.live[0])
			c.run(90)
		}
		g.Expect(c.br.Status.Crashing).To(MatchRegexp(`^3 restarts; the last: v2-\d+ is gone \(Evicted\)`))
	}
}

func TestEvictedPodsOfAnEarlierAttemptDoNotCount(t *testing.T) {
	c := watchingFirstPod()
	c.release("v2")
	c.runToEnd(600, c.expelAfter("v2", 10*time.Second))
	c.release("v2")
	c.runToEnd(600, nil)
	NewWithT(t).Expect(c.message()).To(HavePrefix("Succeeded"))
}

func TestAContainersEndIsTakenBackWhenItTurnsOutToBeAnEviction(t *testing.T) {
	for count, conditions := range [][]corev1.PodCondition{{nodePressure}, nil} {
		for _, lag := range []int{1, 10} {
			for _, deletes := range []bool{false, true} {
				g, c := NewWithT(t), watchingFirstPod()
				c.deletesFailed = deletes
				c.release("v2")
				canary := c.of("v2")[0]
				c.stop(canary)
				c.run(lag)
				c.expel(canary, conditions...)
				c.run(20)
				g.Expect(c.br.Status.Restarts).To(And(HaveField("Count", int32(count)), HaveField("ExcessMillis", BeZero())), "lag %d", lag)
			}
		}
	}
}
