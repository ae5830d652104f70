package upgrade_test

import (
	"flag"
	"os/exec"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/gateway"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/sandbox"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

var releasedDir = flag.String("released", "", "a built checkout of the last release, from which the upgrade specs start their fleets")

// leftover is a rollout as the released programs left it.
type leftover struct {
	*app.App
	state OmegaMatcher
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
	// Works has, by cluster, all else that a write of the hub's can change in one. The record is among its annotations.
	Works map[string]metav1.ObjectMeta
}

func (l leftover) standing() standing {
	status := l.Rollout.Now().Status
	s := standing{Attempt: status.Attempt, RevisionName: status.RevisionName, Pods: map[string]string{}, Generations: map[string]int64{}}
	s.Works = map[string]metav1.ObjectMeta{}
	for cluster := range bed.Fleet.Clusters {
		for _, pod := range l.On(cluster).LivePods() {
			s.Pods[cluster+"/"+pod.Name] = string(pod.UID)
		}
		if work, err := l.Work(cluster)(); err == nil {
			s.Generations[cluster+"/work"] = work.Generation
			s.Works[cluster] = metav1.ObjectMeta{
				UID: work.UID, Labels: work.Labels, Annotations: work.Annotations, Finalizers: work.Finalizers, OwnerReferences: work.OwnerReferences,
			}
			s.Generations[cluster+"/deployment"] = l.On(cluster).Deployment().Now().Generation
		}
		if route, err := l.On(cluster).Route()(); err == nil {
			s.Generations[cluster+"/route"] = route.Generation
		}
	}
	return s
}

// releasedCLI runs the last release's, and returns what it printed.
func releasedCLI(args ...string) (string, error) {
	args = append(args, "--kubeconfig", bed.Fleet.Kubeconfig("hub"))
	return sandbox.Output(exec.CommandContext(ctx, filepath.Join(*releasedDir, "bin", "fleetwave"), args...))
}

// newWholeApp has one object of each kind that the hub renders in a way of its own.
func newWholeApp(clusters ...string) *app.App {
	a := app.New(clusters...)
	a.Web.Spec.Replicas = new(int32(3))
	a.Web.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{
		{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}}},
	}
	a.Add(sample.Service(a.Name, "web"), &corev1.ConfigMap{ObjectMeta: a.Within("settings"), Data: map[string]string{"mode": "calm"}},
		&corev1.ServiceAccount{ObjectMeta: a.Within("web")}, &corev1.Secret{ObjectMeta: a.Within("token")})
	return a
}

func expectEverywhere(a *app.App, want pods, clusters ...string) {
	GinkgoHelper()
	for _, cluster := range clusters {
		Eventually(a.On(cluster).Running).Should(Equal(want), cluster)
	}
}

func leaveAtRest() leftover {
	a := newWholeApp(cluster1, cluster2).Install()
	a.Submit(v2)
	Eventually(a.Rollout).Should(be.Ready("revision 2"))
	expectEverywhere(a, pods{v2: 3}, cluster1, cluster2)
	return leftover{a, be.Ready("revision 2"), func() {
		Expect(releasedCLI("undo", a.Name)).Error().NotTo(HaveOccurred())
		Eventually(a.Rollout).Should(be.Ready("revision 1"))
		expectEverywhere(a, pods{v1: 3}, cluster1, cluster2)
	}}
}

func leaveMidBatch() leftover {
	a := newWholeApp(cluster1, cluster2).Install()
	sample.HoldAt(a.Release(), 1)
	a.Submit(v2)
	Eventually(a.BatchRelease(cluster1, 0)).Should(be.Progressing("pausing"))
	expectEverywhere(a, pods{v1: 2, v2: 1}, cluster1)
	return leftover{a, be.Progressing(), func() {
		sample.HoldAt(a.Release(), 0)
		a.Apply()
		Expect(releasedCLI("wait", a.Name, "--timeout", "2m")).To(be.Saying("2 of 2 clusters succeeded"))
		expectEverywhere(a, pods{v2: 3}, cluster1, cluster2)
		Expect(a.On(cluster1).History().Created(v2)).To(Equal(3))
		Expect(a.Rollout()).To(HaveField("Status.Attempt.Number", int64(2)))
	}}
}

func leaveMidSplit() leftover {
	a := newWholeApp(cluster1)
	web := a.On(cluster1)
	route := sample.Route(a.Name, sample.ToWeb())
	gateway.NewMock(web)
	a.Add(route)
	a.Release().Traffic = sample.Traffic("web", 0)
	a.Release().RolloutPlan.RolloutBatches[0].TrafficPercent = new(int32(20))
	a.Install()
	sample.HoldAt(a.Release(), 1)
	a.Submit(v2)
	Eventually(a.BatchRelease(cluster1, 0)).Should(be.Progressing("pausing"))
	expectEverywhere(a, pods{v1: 2, v2: 1}, cluster1)
	return leftover{a, be.Progressing(), func() {
		Expect(web.Weights()).To(Equal([]site.Weights{{v1: 80, v2: 20}}))
		sample.HoldAt(a.Release(), 0)
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("revision 2"))
		web.ExpectRoute(route)
		Expect(web.History().Created(v2)).To(Equal(3))
	}}
}

func leaveHalted() leftover {
	a := newWholeApp(cluster1, cluster2).Install()
	a.BreakOn(cluster2)
	a.Release().RolloutPlan.ProgressDeadline = &metav1.Duration{Duration: 3 * sample.ShortDeadline}
	a.Submit(v2)
	halted := be.Stalled(v1alpha1.ReasonHalted, "cluster2")
	Eventually(a.Rollout).Should(halted)
	Eventually(a.BatchRelease(cluster2, 0)).Should(be.Stalled(v1alpha1.ReasonProgressDeadlineExceeded, "reverted"))
	expectEverywhere(a, pods{v1: 3}, cluster2)
	return leftover{a, halted, func() {
		Expect(releasedCLI("abort", a.Name)).Error().NotTo(HaveOccurred())
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack, "2 of 2"))
		expectEverywhere(a, pods{v1: 3}, cluster1, cluster2)
	}}
}

// leaveMidRollback holds the rollback with a quota, which lets no pod of the baseline start.
func leaveMidRollback() leftover {
	a := newWholeApp(cluster1, cluster2).Install()
	a.BreakOn(cluster2)
	a.Submit(v2)
	expectEverywhere(a, pods{v1: 3, broken: 1}, cluster2)
	web := a.On(cluster1)
	Expect(web.Kubectl("create", "quota", "none", "--hard=pods=0")).To(be.Saying("created"))
	Expect(releasedCLI("abort", a.Name)).Error().NotTo(HaveOccurred())
	Eventually(a.BatchRelease(cluster1, 0)).Should(be.Progressing("quota"))
	return leftover{a, HaveField("Status.RollbackCause", BeEquivalentTo("Abort")), func() {
		Expect(a.Rollout()).NotTo(be.Stalled(v1alpha1.ReasonRolledBack))
		Expect(web.Kubectl("delete", "quota", "none")).To(be.Saying("deleted"))
		// A ReplicaSet that was refused pods tries again after a long backoff, or when it changes.
		Expect(web.Kubectl("annotate", "replicasets", "--all", "example.com/wake=up")).To(be.Saying("annotated"))
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack, "2 of 2"))
		expectEverywhere(a, pods{v1: 3}, cluster1, cluster2)
		Expect(a.Rollout()).To(HaveField("Status.Attempt.Number", int64(3)))
	}}
}

// startWithNewField creates a rollout that an agent of the last release would misread.
func startWithNewField(agentsAreOld bool) *app.App {
	GinkgoHelper()
	a := app.New(cluster1)
	a.Release().RolloutPlan.FailAfterRestarts = new(int32(1))
	bed.Create(bed.Fleet.Hub, &v1alpha1.FleetRollout{ObjectMeta: a.Meta(), Spec: a.FullSpec()})
	if agentsAreOld {
		Eventually(a.Rollout).Should(be.Reconciling(v1alpha1.ReasonBlocked, cluster1, "rolloutPlan.failAfterRestarts"))
		Expect(a.Plan(0)).To(be.Saying("cluster1 would block", "rolloutPlan.failAfterRestarts"))
		Expect(a.Work(cluster1).Exists()).To(BeFalse())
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

var _ = Describe("An upgrade from the last release", func() {
	hub := []string{"hub-controller"}
	agents := []string{"cluster1-agent", "cluster2-agent"}

	DescribeTable("starts no attempt, writes no work, restarts no pod, and changes no rollout's ending", func(first, second []string) {
		bed.StartFleet(2, "--release", *releasedDir)
		left := []leftover{leaveAtRest(), leaveMidBatch(), leaveMidSplit(), leaveHalted(), leaveMidRollback()}
		standings := func() (all []standing) {
			for _, l := range left {
				all = append(all, l.standing())
			}
			return all
		}
		before := settled(standings)

		var modern *app.App
		for _, side := range [][]string{first, second} {
			for _, process := range side {
				By("upgrading " + process)
				Expect(bed.Fleet.Run(ctx, "upgrade", process)).To(Succeed())
			}
			By("releasing something new, which also shows that every program is at work")
			a := newWholeApp(cluster1, cluster2).Install()
			a.Submit(v2)
			Eventually(a.Rollout).Should(be.Ready("revision 2"))
			Expect(standings()).To(Equal(before))
			if side[0] == hub[0] {
				modern = startWithNewField(first[0] == hub[0])
			}
			for _, l := range left {
				Expect(l.Rollout()).To(l.state)
				Expect(releasedCLI("status", l.Name)).To(be.Saying(l.Name))
				Expect(releasedCLI("history", l.Name)).To(be.Saying("REVISION"))
			}
		}
		for _, l := range left {
			l.end()
		}
		Eventually(modern.Rollout).Should(be.Ready())
	},
		Entry("hub first", hub, agents),
		Entry("agents first", agents, hub),
	)
})
