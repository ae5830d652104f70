package long_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/fault"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

var chaosSeed = flag.Uint64("chaos-seed", 1, "chooses the faults of the spec labelled chaos, and their order")

// chaos releases one app again and again, and injects faults while it is under way.
type chaos struct {
	*app.App
	*rand.Rand
	clusters           []string
	hubTrap, agentTrap fault.Trap
	hub                *rig
	agents             []*rig
	// backups are from this release, and from just before it.
	backups    []*app.Backup
	leasesLost int
}

// injection is a fault. It says where it struck, or "" if the release ended first.
type injection struct {
	name   string
	inject func() (where string)
}

func (c *chaos) injections() (all []injection) {
	for _, kind := range []fault.Kind{fault.KillBefore, fault.KillAfter, fault.Error, fault.Conflict, fault.LostReply} {
		all = append(all,
			injection{"hub: " + string(kind), func() string { return c.trap(&c.hubTrap, kind, c.IntN(4)) }},
			injection{"agent: " + string(kind), func() string { return c.trap(&c.agentTrap, kind, c.IntN(25)) }})
	}
	return append(all, injection{"a cluster cut off", c.cutOff}, injection{"a lost lease", c.loseLease}, injection{"a skewed clock", c.skew},
		injection{"a deleted pod", c.deletePod}, injection{"a deleted report", c.deleteReport}, injection{"a restored hub", c.restoreHub})
}

// ended reports whether the rollout has nothing more to do. Where the hub says that it was restored, it does as told.
func (c *chaos) ended() bool {
	rollout := c.Rollout.Now()
	now := condition.Current(rollout.Status.Conditions)
	if rollout.Status.ObservedGeneration != rollout.Generation {
		return false
	}
	if now.Reason == v1alpha1.ReasonHubRestored {
		c.Rollout.Edit(bed.Fleet.Hub, func(r *v1alpha1.FleetRollout) {
			metav1.SetMetaDataAnnotation(&r.ObjectMeta, v1alpha1.RetryAnnotation, rollout.Status.SuggestedActions[0].AttemptID)
		})
		return false
	}
	return !meta.IsStatusConditionTrue(rollout.Status.Conditions, v1alpha1.ConditionReconciling)
}

func (c *chaos) trap(trap *fault.Trap, kind fault.Kind, spare int) string {
	trap.Set(kind, spare)
	Eventually(func() bool { return trap.Caught() != "" || c.ended() }).WithTimeout(chaosPatience).Should(BeTrue())
	defer trap.Set("", 0)
	return trap.Caught()
}

func (c *chaos) anyCluster() string { return c.clusters[c.IntN(len(c.clusters))] }

func (c *chaos) anyProgram() *rig { return append(c.agents, c.hub)[c.IntN(len(c.agents)+1)] }

// The longer cuts last until OCM calls the cluster unreachable.
func (c *chaos) cutOff() string {
	cluster := c.anyCluster()
	lasts := time.Duration(1+c.IntN(bed.Sized(1, 15))) * time.Second
	heal := bed.Cut(cluster)
	time.Sleep(lasts)
	heal()
	return fmt.Sprint(cluster, " for ", lasts)
}

// Another holds the Lease, and dies. The loser acts until it finds out, exits, and then takes the Lease again.
func (c *chaos) loseLease() string {
	r := c.anyProgram()
	Eventually(r.holder).ShouldNot(BeEmpty())
	quits := r.Quits()
	r.lease.Edit(r.client, func(lease *coordinationv1.Lease) {
		lease.Spec.HolderIdentity = new("another")
		lease.Spec.RenewTime = new(metav1.NowMicro())
	})
	Eventually(r.Quits).Should(BeNumerically(">", quits))
	c.leasesLost++
	r.Killed()
	return r.Name
}

func (c *chaos) skew() string {
	r := c.anyProgram()
	by := time.Duration(c.IntN(41)-20) * time.Second
	r.Skew(by)
	return fmt.Sprint(r.Name, " by ", by)
}

func (c *chaos) deletePod() string {
	web := c.On(c.anyCluster())
	pods := web.LivePods()
	pod := &pods[c.IntN(60)%len(pods)]
	web.Excuse()
	Expect(client.IgnoreNotFound(web.Client().Delete(ctx, pod))).To(Succeed())
	return web.Cluster + ", of " + pod.Spec.Containers[0].Image
}

func (c *chaos) deleteReport() string {
	cluster := c.anyCluster()
	report, err := c.Report(cluster)()
	if err != nil || bed.Fleet.Hub.Delete(ctx, report) != nil {
		return ""
	}
	return cluster
}

// The spec is applied again afterwards, as from git.
func (c *chaos) restoreHub() string {
	b := c.backups[c.IntN(60)%len(c.backups)]
	c.hub.stop()
	c.Restore(b)
	c.hub.start()
	c.Apply()
	return fmt.Sprint("to attempt ", b.Rollout.Status.Attempt.Number, ": ", condition.Current(b.Rollout.Status.Conditions).Message)
}

const chaosPatience = 3 * time.Minute

// submitNext starts a good release, one that is broken everywhere, or one that is broken on the last cluster.
func (c *chaos) submitNext(round int) (expectEnd func()) {
	stable := c.Web.DeepCopy()
	good := fmt.Sprint("good", round)
	last := c.clusters[len(c.clusters)-1]
	c.backups = []*app.Backup{c.BackUp()}
	c.Spec.Overrides = nil
	c.Spec.OnFailure = v1alpha1.FailureHalt
	c.Release().RolloutPlan.ProgressDeadline = nil
	end := be.Ready("3 of 3")
	ends := c.Web
	switch round % 4 {
	case 1:
		sample.FailSoon(c.Release())
		good = fmt.Sprint(broken, round)
		end = be.Stalled(v1alpha1.ReasonHalted, cluster1)
		ends = stable
	case 3:
		c.Spec.OnFailure = v1alpha1.FailureRollback
		c.Release().RolloutPlan.ProgressDeadline = &metav1.Duration{Duration: 2 * sample.ShortDeadline}
		c.BreakOn(last)
		end = be.Stalled(v1alpha1.ReasonRolledBack)
		ends = stable
	}
	c.Submit(good)
	return func() {
		GinkgoHelper()
		Eventually(c.ended).WithTimeout(chaosPatience).Should(BeTrue())
		Eventually(c.Rollout).Should(end)
		c.expectClean(ends)
		if round%4 == 1 {
			Expect(c.On(cluster2).History().Created(good) + c.On(last).History().Created(good)).To(BeZero())
		}
	}
}

func (c *chaos) expectClean(manifest *appsv1.Deployment) {
	GinkgoHelper()
	for _, cluster := range c.clusters {
		c.On(cluster).ExpectPlain(manifest)
		Eventually(c.On(cluster).Releases).Should(ConsistOf(HaveField("Finalizers", BeEmpty())))
	}
	Expect(bed.Breaches()).To(BeEmpty())
}

var _ = Describe("Under faults", Label("chaos"), Serial, func() {
	It("every release keeps the promises, and ends as it would have", func() {
		AddReportEntry("Seed", fmt.Sprintf("repeat with `make chaos SEED=%d`", *chaosSeed), ReportEntryVisibilityFailureOrVerbose)
		c := &chaos{Rand: rand.New(rand.NewPCG(*chaosSeed, 0)), clusters: []string{cluster1, cluster2, cluster3}}
		c.hub = rigHub(&c.hubTrap, "hub-rigged")
		for _, cluster := range c.clusters {
			c.agents = append(c.agents, rigAgent(&c.agentTrap, cluster))
		}
		c.App = app.New(c.clusters...).Install()

		// Each kind comes once before any comes again.
		var due []injection
		counts := map[string]int{}
		round := 0
		for left := bed.Sized(len(c.injections()), 200); left > 0; round++ {
			expectEnd := c.submitNext(round)
			for left > 0 && !c.ended() {
				if len(due) == 0 {
					due = c.injections()
					c.Shuffle(len(due), func(i, j int) { due[i], due[j] = due[j], due[i] })
				}
				c.backups = append(c.backups, c.BackUp())
				if where := due[0].inject(); where != "" {
					GinkgoWriter.Printf("%s release %d: %s: %s\n", time.Now().Format(time.TimeOnly), round, due[0].name, where)
					counts[due[0].name]++
					due = due[1:]
					left--
				}
				time.Sleep(time.Duration(c.IntN(500)) * time.Millisecond)
			}
			expectEnd()
		}

		quits := 0
		for _, r := range append(c.agents, c.hub) {
			quits += r.Quits()
		}
		Expect(quits).To(Equal(c.leasesLost), "a program ends by itself only when it has lost its Lease")

		Expect(bed.Fleet.Hub.Delete(ctx, c.Rollout.Now())).To(Succeed())
		Eventually(c.Rollout.Exists).Should(BeFalse())
		for _, cluster := range c.clusters {
			Eventually(c.Report(cluster).Exists).Should(BeFalse())
			Eventually(c.Work(cluster).Exists).Should(BeFalse())
			Eventually(c.On(cluster).Kubectl).WithArguments("get", "batchreleases,deployments,replicasets,pods", "--output=name").Should(BeEmpty())
		}
		Eventually(bed.Kubectl).WithArguments("hub", "get", "fleetrevisions", "--output=name").ShouldNot(ContainSubstring("/" + c.Name + "-"))
		AddReportEntry(fmt.Sprint("Faults in ", round, " releases"), counts, ReportEntryVisibilityFailureOrVerbose)
	})

	It("a hub that loses its Lease in mid-wave stops, and the two never exceed the concurrency", func() {
		first := rigHub(&fault.Trap{}, "hub-first")
		a := app.New(cluster1, cluster2, cluster3, cluster4).Install()
		a.Submit(v2)
		Eventually(a.On(cluster1).Running).WithPolling(0).Should(HaveKey(v2))

		// The first cannot renew a Lease that names another, and goes on for up to 10 s.
		first.lease.Edit(bed.Fleet.Hub, func(lease *coordinationv1.Lease) {
			lease.Spec.HolderIdentity = new("second")
			lease.Spec.LeaseDurationSeconds = new(int32(3600))
		})
		rigHub(&fault.Trap{}, "hub-second", "--leader-elect=false")
		Eventually(a.Rollout).Should(be.Ready("revision 2: 4 of 4"))
		Eventually(first.Quits).Should(Equal(1))
		for cluster := range bed.Fleet.Clusters {
			Expect(a.On(cluster).History().Created(v2)).To(Equal(5), cluster)
		}
	})
})
