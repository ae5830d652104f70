package release_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// cluster has a random size, pace and time to start, and pauses after its first pod.
func (c chance) cluster(pause time.Duration) *cluster {
	strategy := v1alpha1.RolloutStrategy(c.pick("IncreaseFirst", "DecreaseFirst"))
	m := newModel(2+c.Int32N(18), workload.Pace{Strategy: strategy, Step: 1 + c.Int32N(4)})
	m.trace = c.trace
	if c.oneIn(3) {
		m.withGateway(time.Second)
	}
	k := newCluster(m)
	k.startup = time.Duration(c.IntN(20)) * time.Second
	k.strides = c.oneIn(2)
	k.plan().RolloutBatches[0].Pause = &metav1.Duration{Duration: pause}
	return k
}

func TestNoReleaseThatCrashesInItsFirstPauseGetsASecondPod(t *testing.T) {
	simulation{name: "crashes", stream: 5, seeds: 100}.run(t, func(c chance) {
		pause := 10 + c.IntN(110)
		k := c.cluster(time.Duration(pause) * time.Second)
		// One in five dies in the very second in which the pause ends.
		k.lifetimes["v2"] = time.Duration(min(pause, 1+c.IntN(pause*5/4))) * time.Second
		k.release("v2")
		k.runToEnd(1800, func(int) { k.away = c.oneIn(10) != k.away })
		if k.mostOf["v2"] != 1 || k.br.Status.Failure == nil || k.br.Status.Failure.Reason != v1alpha1.ReasonPodsCrashing {
			t.Errorf("seed %d: %d pods that last %s, in a pause of %ds: %s", c.seed, k.mostOf["v2"], k.lifetimes["v2"], pause, k.message())
		}
	})
}

func TestAPodThatIsKilledOnceReadyFailsTheReleaseWithTheCause(t *testing.T) {
	g, c := NewWithT(t), watchingFirstPod()
	c.lifetimes["v2"] = 10 * time.Second
	c.release("v2")
	g.Expect(c.runToEnd(600, nil)).To(BeNumerically("<", 50))
	g.Expect(c.message()).To(Equal("PodsCrashing: batch 1 of 3: 3 restarts; the last: v2-11: container main ended with OOMKilled, " +
		"exit code 137; reverted to the stable revision"))
	g.Expect(c.mostOf["v2"]).To(BeEquivalentTo(1))
}

func TestRestartsCountThoughNoStatusShowsThePodUnready(t *testing.T) {
	for limit, seconds := range map[int32]int{1: 4, 3: 16, 9: 40} {
		g, c := NewWithT(t), watchingFirstPod()
		c.plan().FailAfterRestarts = &limit
		c.release("v2")
		took := c.runToEnd(600, func(second int) {
			if second%4 == 0 {
				blip(c.of("v2")...)
			}
		})
		g.Expect(took).To(BeNumerically("~", seconds, 4))
		g.Expect(c.message()).To(HavePrefix(v1alpha1.ReasonPodsCrashing))
	}
}

func TestALimitOfZeroIgnoresRestarts(t *testing.T) {
	g, c := NewWithT(t), watchingFirstPod()
	c.plan().FailAfterRestarts = ptr.To[int32](0)
	c.release("v2")
	g.Expect(c.runToEnd(600, func(int) { blip(c.of("v2")...) })).To(BeNumerically("~", 60, 1))
	g.Expect(c.message()).To(HavePrefix("Succeeded"))
}

func TestOneRestartVoidsThePauseEvenInItsLastInstant(t *testing.T) {
	g, c := NewWithT(t), watchingFirstPod()
	c.release("v2")
	c.run(59)
	blip(c.of("v2")...)
	c.run(60)
	g.Expect(c.message()).To(HaveSuffix("pausing for 1m0s; 1 restart: v2-11: container main restarted"))
	c.run(10)
	g.Expect(c.message()).To(Equal("Succeeded: released in 3 batches"))
}

func TestOneRestartVoidsTheSamples(t *testing.T) {
	g, c := NewWithT(t), newCluster(tenPods())
	c.plan().CanaryMetric = []v1alpha1.CanaryMetric{{Name: "errors", Interval: &metav1.Duration{Duration: 10 * time.Second}}}
	c.release("v2")
	c.run(25)
	g.Expect(c.message()).To(ContainSubstring("2 of 3 good samples"))
	blip(c.of("v2")...)
	c.run(12)
	g.Expect(c.message()).To(ContainSubstring("batch 1 of 3: metric errors: 1 of 3 good samples"))
}

func TestRestartsWhileNoAgentRunsAreCounted(t *testing.T) {
	c := watchingFirstPod()
	c.release("v2")
	c.away = true
	for range 3 {
		blip(c.of("v2")...)
		c.run(60)
	}
	c.away = false
	c.run(1)
	NewWithT(t).Expect(c.message()).To(HavePrefix("PodsCrashing: batch 1 of 3: 3 restarts"))
}

func TestRestartsThatTheStablePodsShareAreExcusedToTheEnd(t *testing.T) {
	for _, lag := range []int{0, 3, 12} {
		g, c := NewWithT(t), watchingFirstPod()
		c.plan().RolloutBatches[2].Pause = &metav1.Duration{Duration: time.Minute}
		c.release("v2")
		restartAll := func(second int) {
			if second%20 == 0 {
				blip(c.of("v2")...)
			}
			if second%20 == lag {
				blip(c.of("v1")...)
			}
		}
		took := c.runToEnd(600, restartAll)
		g.Expect(took).To(BeNumerically("<", 150), "lag %d: %s", lag, c.message())
		for second := range 600 {
			restartAll(took + second)
			c.run(1)
		}
		g.Expect(c.message()).To(Equal("Succeeded: released in 3 batches"), "lag %d", lag)
	}
}

func TestAnOutageThatIsOverExcusesNothingInTheLastBatch(t *testing.T) {
	for _, outage := range [][]int{{10, 20}, {50, 58}, {5, 15, 25}, {55, 56, 57, 58, 59}} {
		c := watchingFirstPod()
		c.plan().RolloutBatches[2].Pause = &metav1.Duration{Duration: 10 * time.Minute}
		c.release("v2")
		took := c.runToEnd(3600, func(second int) {
			if slices.Contains(outage, second) || second >= 80 && second%20 == 0 {
				blip(c.live...)
			}
		})
		g := NewWithT(t)
		g.Expect(c.message()).To(HavePrefix("PodsCrashing: batch 3 of 3"), "%v", outage)
		g.Expect(took).To(BeNumerically("<", 110))
	}
}

// habitual has released v2 while all pods restarted every 20 seconds.
func habitual() *cluster {
	c := watchingFirstPod()
	c.release("v2")
	c.runToEnd(600, func(second int) {
		if second%20 == 10 {
			blip(c.live...)
		}
	})
	return c
}

func TestAnExcusedRestartThatBacksOffIsNoCrash(t *testing.T) {
	g, c := NewWithT(t), habitual()
	c.run(20)
	c.crash(c.live[0])
	c.run(1)
	g.Expect(c.live[0].main().State.Waiting).To(HaveField("Reason", workload.CrashLoopBackOff))
	g.Expect(c.message()).To(Equal("Succeeded: released in 3 batches"))
}

func TestAPaceIsNoLongerExcusedOnceTheRestartsHaveStopped(t *testing.T) {
	g, c := NewWithT(t), habitual()
	c.run(20)
	blip(c.live...)
	c.run(700)
	g.Expect(c.br.Status.Crashing).To(BeEmpty())
	blip(c.live...)
	c.run(1)
	g.Expect(c.br.Status.Crashing).To(HavePrefix("10 restarts"))
}

func TestRestartsOfTheStablePodsExcuseNoneLongAfter(t *testing.T) {
	for later, count := range map[int]int32{30: 0, 700: 1} {
		c := watchingFirstPod()
		c.plan().RolloutBatches[0].Pause.Duration = time.Hour
		c.release("v2")
		blip(c.of("v1")...)
		c.run(later)
		blip(c.of("v2")...)
		c.run(10)
		NewWithT(t).Expect(c.br.Status.Restarts.Count).To(Equal(count))
	}
}

func TestOneStablePodThatKeepsRestartingExcusesNoOther(t *testing.T) {
	c := watchingFirstPod()
	c.release("v2")
	c.runToEnd(600, func(second int) {
		if second%4 == 0 {
			blip(append(c.of("v2"), c.of("v1")[0])...)
		}
	})
	NewWithT(t).Expect(c.message()).To(HavePrefix("PodsCrashing: batch 1 of 3"))
}

func TestRestartsFromBeforeTheReleaseAreNotItsFault(t *testing.T) {
	g, c := NewWithT(t), newCluster(newModel(200, workload.Pace{Strategy: v1alpha1.IncreaseFirst, Step: 1}))
	c.away = true
	for _, p := range c.live {
		c.crash(p)
		p.main().RestartCount = 40
	}
	c.run(5)
	c.away = false
	c.br.Status = v1alpha1.BatchReleaseStatus{}
	c.plan().FailAfterRestarts = ptr.To[int32](2)
	c.release("v1")
	c.run(5)
	g.Expect(c.message()).To(Equal("Succeeded: released in one step, since no pod has to be replaced"))
	g.Expect(c.br.Status.Restarts.Seen).To(HaveLen(50))

	for i, p := range []*pod{c.live[199], c.live[0]} {
		c.crash(p)
		c.away = true
		c.run(330)
		c.away = false
		c.run(2)
		g.Expect(c.br.Status.Restarts.Count).To(BeEquivalentTo(i + 1))
	}
	g.Expect(c.br.Status.Crashing).To(HavePrefix("2 restarts; the last: v1-1:"))
}

func TestARebootIsNotTheReleasesFault(t *testing.T) {
	g, c := NewWithT(t), watchingFirstPod()
	c.plan().FailAfterRestarts = ptr.To[int32](1)
	c.release("v2")
	canary := c.of("v2")[0]
	canary.main().LastTerminationState.Terminated = &corev1.ContainerStateTerminated{Reason: "Unknown", ExitCode: 255}
	blip(canary)
	g.Expect(c.runToEnd(600, nil)).To(BeNumerically("~", 60, 1))
	g.Expect(c.message()).To(HavePrefix("Succeeded"))
}

func TestACrashInTheLastBatchOrItsFinalizeHookReverts(t *testing.T) {
	for _, state := range []v1alpha1.RollingState{v1alpha1.RollingInBatches, v1alpha1.Finalising} {
		g, c := NewWithT(t), newCluster(tenPods())
		c.plan().RolloutBatches[2].Pause = &metav1.Duration{Duration: time.Minute}
		c.plan().RolloutWebhooks = []v1alpha1.RolloutWebhook{{Name: "slow", Type: v1alpha1.FinalizeRolloutHook}}
		c.answer = func(call gate.Call) v1alpha1.GateOutcome {
			if call.Preflight {
				return v1alpha1.GateGood
			}
			return ""
		}
		c.release("v2")
		c.run(5)
		for c.br.Status.RollingState != state {
			c.run(1)
		}
		blip(c.of("v2")[0])
		c.run(1)
		g.Expect(c.message()).To(ContainSubstring("batch 3 of 3: ready; pausing for 1m0s; 1 restart"))
		blip(c.of("v2")[1:3]...)
		c.run(2)
		g.Expect(c.message()).To(HavePrefix("PodsCrashing: batch 3 of 3: 3 restarts"))
		g.Expect(c.pods()).To(Equal(pods{"v1": 10}))
	}
}

func TestAFirstInstallThatCrashesFailsAndStays(t *testing.T) {
	g, c := NewWithT(t), newCluster(tenPods())
	c.br.Status = v1alpha1.BatchReleaseStatus{}
	c.live = nil
	c.startup = time.Minute
	c.release("v1")
	for _, p := range c.live {
		c.crash(p)
	}
	c.run(1)
	g.Expect(c.message()).To(And(HavePrefix(v1alpha1.ReasonPodsCrashing), HaveSuffix("there is no earlier revision to revert to")))
	g.Expect(c.pods()).To(Equal(pods{"v1": 10}))
}

func TestRestartsNeverStopARevertOrARollback(t *testing.T) {
	g, c := NewWithT(t), watchingFirstPod()
	c.startup = 5 * time.Second
	restartV1 := func(int) { blip(c.of("v1")...) }
	c.plan().RolloutBatches[1].Pause = &metav1.Duration{Duration: time.Minute}
	c.release("v2")
	c.run(100)
	c.order(v1alpha1.AbortAnnotation)
	c.runToEnd(60, restartV1)
	g.Expect(c.pods()).To(Equal(pods{"v1": 10}))

	c.release("v3")
	c.runToEnd(600, nil)
	metav1.SetMetaDataAnnotation(&c.br.ObjectMeta, v1alpha1.RollbackAnnotation, "v1")
	c.release("v1")
	c.runToEnd(600, restartV1)
	restartV1(0)
	c.run(1)
	g.Expect(c.message()).To(Equal("Succeeded: released in 3 batches"))
}

func TestAReleaseThatAnEarlierBuildLeftIsJudgedFromThenOn(t *testing.T) {
	g, c := NewWithT(t), watchingFirstPod()
	c.release("v2")
	c.run(30)
	c.of("v2")[0].main().RestartCount = 7
	c.br.Status.Restarts = nil
	c.br.Status.AwaitedReplicas = 0
	c.br.Status.NewestReadyPodTime = nil
	g.Expect(c.runToEnd(600, nil)).To(BeNumerically("~", 30, 1))
	g.Expect(c.message()).To(HavePrefix("Succeeded"))

	c.evict(c.live[0])
	c.br.Status.Restarts = nil
	c.br.Status.AwaitedReplicas = 0
	c.br.Status.NewestReadyPodTime = nil
	before := *c.br.Status.DeepCopy()
	c.run(5)
	g.Expect(c.br.Status).To(Equal(before))
	c.lifetimes["v2"] = 10 * time.Second
	c.run(20)
	g.Expect(c.br.Status.Crashing).To(ContainSubstring("OOMKilled"))
}

func TestAnImageThatCanNeverStartFailsAtOnce(t *testing.T) {
	for reason, hopeless := range map[string]bool{
		"InvalidImageName": true, "ErrImageNeverPull": true, "ImagePullBackOff": false, "CreateContainerConfigError": false,
	} {
		g, c := NewWithT(t), watchingFirstPod()
		c.release("broken")
		c.of("broken")[0].main().State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}
		c.run(1)
		g.Expect(c.message()).To(ContainSubstring(fmt.Sprintf("broken-11 not Ready (%s)", reason)))
		g.Expect(c.br.Status.Failure != nil).To(Equal(hopeless), reason)
	}
}

func TestPodsThatCrashAfterSuccessAreReportedOnceAndNotReverted(t *testing.T) {
	g, c := NewWithT(t), newCluster(tenPods())
	c.release("v2")
	c.run(3600)
	g.Expect(release.WatchesPods(c.br.Status)).To(BeTrue())
	c.crash(c.live[0])
	c.run(5)
	g.Expect(c.br.Status.Crashing).To(BeEmpty())
	c.crash(c.live[0])
	c.run(1)
	g.Expect(c.br.Status.Crashing).To(Equal("v2-11 not Ready (CrashLoopBackOff): container main ended with OOMKilled, exit code 137"))
	g.Expect(c.message()).To(Equal("Succeeded: released in 3 batches, but its pods have crashed since: " + c.br.Status.Crashing))

	before := *c.br.Status.DeepCopy()
	c.lifetimes["v2"] = 10 * time.Second
	c.run(100)
	g.Expect(c.br.Status).To(Equal(before))
	g.Expect(c.pods()).To(Equal(pods{"v2": 10}))
	g.Expect(release.WatchesPods(c.br.Status)).To(BeFalse())
}

func TestARetryDoesNotPassBetweenTwoCrashes(t *testing.T) {
	g, c := NewWithT(t), newCluster(tenPods())
	c.lifetimes["v2"] = 30 * time.Second
	c.release("v2")
	c.run(35)
	g.Expect(c.br.Status.Crashing).To(HavePrefix("10 restarts"))

	c.release("v2")
	c.runToEnd(600, nil)
	g.Expect(c.message()).To(HavePrefix(v1alpha1.ReasonPodsCrashing))

	clear(c.lifetimes)
	c.release("v2")
	g.Expect(c.runToEnd(600, nil)).To(BeNumerically(">=", 60))
	g.Expect(c.message()).To(Equal("Succeeded: released in one step, since no pod has to be replaced"))
}
