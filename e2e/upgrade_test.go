package e2e_test

import (
	"flag"
	"os/exec"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/sandbox"
)

var releasedDir = flag.String("released", "", "a built checkout of the last release, from which the upgrade specs start their fleets")

// leftover is a rollout as the released programs left it.
type leftover struct {
	*app
	state types.GomegaMatcher
	// end lets it go on, and checks how it ends.
	end func()
}

// standing is what an upgrade must not change.
type standing struct {
	Attempt      v1alpha1.Attempt
	RevisionName string
	// Pods has the UID of each, and Generations those of each work, workload and route.
	Pods        map[string]string
	Generations map[string]int64
}

func (l leftover) standing() standing {
	status := l.rollout.now().Status
	s := standing{Attempt: status.Attempt, RevisionName: status.RevisionName, Pods: map[string]string{}, Generations: map[string]int64{}}
	for cluster := range fleet.Clusters {
		for _, pod := range l.on(cluster).livePods() {
			s.Pods[cluster+"/"+pod.Name] = string(pod.UID)
		}
		if work, err := l.work(cluster)(); err == nil {
			// The hub marks the releases of a rollback as such, which the last release did not.
			if status.RollbackCause == "" {
				s.Generations[cluster+"/work"] = work.Generation
			}
			s.Generations[cluster+"/deployment"] = l.on(cluster).deployment().now().Generation
		}
		if route, err := l.on(cluster).route()(); err == nil {
			s.Generations[cluster+"/route"] = route.Generation
		}
	}
	return s
}

// releasedCLI runs the last release's, and returns what it printed.
func releasedCLI(args ...string) (string, error) {
	args = append(args, "--kubeconfig", fleet.Kubeconfig("hub"))
	return sandbox.Output(exec.CommandContext(ctx, filepath.Join(*releasedDir, "bin", "fleetwave"), args...))
}

// newWholeApp has one object of each kind that the hub renders in a way of its own.
func newWholeApp(clusters ...string) *app {
	a := newApp(clusters...)
	a.web.Spec.Replicas = new(int32(3))
	a.web.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{
		{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}}},
	}
	a.add(newService(a.name, "web"), &corev1.ConfigMap{ObjectMeta: a.within("settings"), Data: map[string]string{"mode": "calm"}},
		&corev1.ServiceAccount{ObjectMeta: a.within("web")}, &corev1.Secret{ObjectMeta: a.within("token")})
	return a
}

func (a *app) expectEverywhere(want pods, clusters ...string) {
	GinkgoHelper()
	for _, cluster := range clusters {
		Eventually(a.on(cluster).running).Should(Equal(want), cluster)
	}
}

func leaveAtRest() leftover {
	a := newWholeApp(cluster1, cluster2).install()
	a.submit(v2)
	Eventually(a.rollout).Should(beReady("revision 2"))
	a.expectEverywhere(pods{v2: 3}, cluster1, cluster2)
	return leftover{a, beReady("revision 2"), func() {
		Expect(releasedCLI("undo", a.name)).Error().NotTo(HaveOccurred())
		Eventually(a.rollout).Should(beReady("revision 1"))
		a.expectEverywhere(pods{v1: 3}, cluster1, cluster2)
	}}
}

func leaveMidBatch() leftover {
	a := newWholeApp(cluster1, cluster2).install()
	holdAt(a.release(), 1)
	a.submit(v2)
	Eventually(a.batchRelease(cluster1, 0)).Should(beProgressing("pausing"))
	a.expectEverywhere(pods{v1: 2, v2: 1}, cluster1)
	return leftover{a, beProgressing(), func() {
		holdAt(a.release(), 0)
		a.apply()
		Expect(releasedCLI("wait", a.name, "--timeout", "2m")).To(say("2 of 2 clusters succeeded"))
		a.expectEverywhere(pods{v2: 3}, cluster1, cluster2)
		Expect(a.on(cluster1).history().Created(v2)).To(Equal(3))
		Expect(a.rollout()).To(HaveField("Status.Attempt.Number", int64(2)))
	}}
}

func leaveMidSplit() leftover {
	a := newWholeApp(cluster1)
	web, route := a.on(cluster1), newRoute(a.name, toWeb())
	newMockGateway(web)
	a.add(route)
	a.release().Traffic = newTraffic("web", 0)
	a.release().RolloutPlan.RolloutBatches[0].TrafficPercent = new(int32(20))
	a.install()
	holdAt(a.release(), 1)
	a.submit(v2)
	Eventually(a.batchRelease(cluster1, 0)).Should(beProgressing("pausing"))
	a.expectEverywhere(pods{v1: 2, v2: 1}, cluster1)
	return leftover{a, beProgressing(), func() {
		Expect(web.weights()).To(Equal([]weights{{v1: 80, v2: 20}}))
		holdAt(a.release(), 0)
		a.apply()
		Eventually(a.rollout).Should(beReady("revision 2"))
		web.expectRoute(route)
		Expect(web.history().Created(v2)).To(Equal(3))
	}}
}

func leaveHalted() leftover {
	a := newWholeApp(cluster1, cluster2).install()
	a.breakOn(cluster2)
	a.release().RolloutPlan.ProgressDeadline = &metav1.Duration{Duration: 3 * shortDeadline}
	a.submit(v2)
	halted := beStalled(v1alpha1.ReasonHalted, "cluster2")
	Eventually(a.rollout).Should(halted)
	Eventually(a.batchRelease(cluster2, 0)).Should(beStalled(v1alpha1.ReasonProgressDeadlineExceeded, "reverted"))
	a.expectEverywhere(pods{v1: 3}, cluster2)
	return leftover{a, halted, func() {
		Expect(releasedCLI("abort", a.name)).Error().NotTo(HaveOccurred())
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonRolledBack, "2 of 2"))
		a.expectEverywhere(pods{v1: 3}, cluster1, cluster2)
	}}
}

// leaveMidRollback holds the rollback with a quota, which lets no pod of the baseline start.
func leaveMidRollback() leftover {
	a := newWholeApp(cluster1, cluster2).install()
	a.breakOn(cluster2)
	a.submit(v2)
	a.expectEverywhere(pods{v1: 3, broken: 1}, cluster2)
	web := a.on(cluster1)
	Expect(web.kubectl("create", "quota", "none", "--hard=pods=0")).To(say("created"))
	Expect(releasedCLI("abort", a.name)).Error().NotTo(HaveOccurred())
	Eventually(a.batchRelease(cluster1, 0)).Should(beProgressing("quota"))
	return leftover{a, HaveField("Status.RollbackCause", BeEquivalentTo("Abort")), func() {
		Expect(a.rollout()).NotTo(beStalled(v1alpha1.ReasonRolledBack))
		Expect(web.kubectl("delete", "quota", "none")).To(say("deleted"))
		// A ReplicaSet that was refused pods tries again after a long backoff, or when it changes.
		Expect(web.kubectl("annotate", "replicasets", "--all", "example.com/wake=up")).To(say("annotated"))
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonRolledBack, "2 of 2"))
		a.expectEverywhere(pods{v1: 3}, cluster1, cluster2)
		Expect(a.rollout()).To(HaveField("Status.Attempt.Number", int64(3)))
	}}
}

// startWithNewField creates a rollout that an agent of the last release would misread.
func startWithNewField(agentsAreOld bool) *app {
	GinkgoHelper()
	a := newApp(cluster1)
	a.release().RolloutPlan.FailAfterRestarts = new(int32(1))
	create(fleet.Hub, &v1alpha1.FleetRollout{ObjectMeta: a.meta(), Spec: a.fullSpec()})
	if agentsAreOld {
		Eventually(a.rollout).Should(be(v1alpha1.ConditionReconciling, v1alpha1.ReasonBlocked, cluster1, "rolloutPlan.failAfterRestarts"))
		Expect(a.plan(0)).To(say("cluster1 would block", "rolloutPlan.failAfterRestarts"))
		Expect(a.work(cluster1).exists()).To(BeFalse())
	}
	return a
}

// settled waits until the released programs have stopped changing things.
func settled(read func() []standing) []standing {
	GinkgoHelper()
	var last []standing
	Eventually(func(g Gomega) {
		before := last
		last = read()
		g.Expect(last).To(Equal(before))
	}).WithPolling(3 * time.Second).Should(Succeed())
	return last
}

var _ = Describe("An upgrade from the last release", Label("upgrade"), func() {
	if *releasedDir == "" {
		return
	}
	hub, agents := []string{"hub-controller"}, []string{"cluster1-agent", "cluster2-agent"}

	DescribeTable("starts no attempt, restarts no pod, and lets each rollout end as it would have", func(first, second []string) {
		startFleet(2, "--release", *releasedDir)
		DeferCleanup(func() { Expect(watcher.Breaches(ctx)).To(BeEmpty()) })
		left := []leftover{leaveAtRest(), leaveMidBatch(), leaveMidSplit(), leaveHalted(), leaveMidRollback()}
		standings := func() (all []standing) {
			for _, l := range left {
				all = append(all, l.standing())
			}
			return all
		}
		before := settled(standings)

		var modern *app
		for _, side := range [][]string{first, second} {
			for _, process := range side {
				By("upgrading " + process)
				Expect(fleet.Run(ctx, "upgrade", process)).To(Succeed())
			}
			By("releasing something new, which also shows that every program is at work")
			a := newWholeApp(cluster1, cluster2).install()
			a.submit(v2)
			Eventually(a.rollout).Should(beReady("revision 2"))
			Expect(standings()).To(Equal(before))
			if side[0] == hub[0] {
				modern = startWithNewField(first[0] == hub[0])
			}
			for _, l := range left {
				Expect(l.rollout()).To(l.state)
				Expect(releasedCLI("status", l.name)).To(say(l.name))
				Expect(releasedCLI("history", l.name)).To(say("REVISION"))
			}
		}
		for _, l := range left {
			l.end()
		}
		Eventually(modern.rollout).Should(beReady())
	},
		Entry("hub first", hub, agents),
		Entry("agents first", agents, hub),
	)
})
