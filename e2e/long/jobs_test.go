package long_test

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

// oneTryJob fails with its first pod.
func oneTryJob(a *app.App, name, image string) *batchv1.Job {
	job := &batchv1.Job{ObjectMeta: a.Within(name), Spec: batchv1.JobSpec{BackoffLimit: new(int32(0)), Template: sample.PodTemplate(name)}}
	job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	job.Spec.Template.Spec.Containers[0].Image = image
	return job
}

func jobPods(a *app.App, cluster, name string) site.Site {
	return site.Site{Cluster: cluster, Namespace: a.Name, Name: name}
}

// jobsRun lists, in the order of their first pods, the Jobs and the Deployment web that have had a pod of an image.
func jobsRun(a *app.App, cluster, image string) []string {
	began := map[string]time.Time{}
	var names []string
	for _, name := range []string{"setup", "backup", "tables", "web", "seed", "smoke"} {
		if history := jobPods(a, cluster, name).History().Since(image); len(history) > 0 {
			began[name] = history[0].Seen
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return began[a].Compare(began[b]) })
	return names
}

// releaseChart applies what `fleetwave create` makes of a chart with a hook for each moment.
func releaseChart(a *app.App, image, smokeImage string) {
	GinkgoHelper()
	sample.SetImage(a.Web, image)
	runner := &corev1.ServiceAccount{ObjectMeta: a.Within("runner")}
	runner.Annotations = map[string]string{"helm.sh/hook": "pre-install,pre-upgrade", "helm.sh/hook-weight": "-5"}
	objects := []client.Object{a.Web, runner}
	for _, hook := range []struct{ name, events, weight, image string }{
		{"smoke", "post-upgrade", "0", smokeImage}, {"seed", "post-install", "0", image}, {"tables", "pre-install,pre-upgrade", "0", image},
		{"setup", "pre-install", "-1", image}, {"backup", "pre-upgrade", "-1", image},
	} {
		job := oneTryJob(a, hook.name, hook.image)
		job.Annotations = map[string]string{"helm.sh/hook": hook.events, "helm.sh/hook-weight": hook.weight}
		job.Spec.Template.Spec.ServiceAccountName = runner.Name
		objects = append(objects, job)
	}
	var chart strings.Builder
	for _, object := range objects {
		Expect(json.NewEncoder(&chart).Encode(sample.Embed(object))).To(Succeed())
	}
	a.ApplyFile(bed.CLI(0, "hub", chart.String(), "create", a.Name, "--placement", a.Name, "--first-batch-pause", "0", "--filename", "-"))
}

var _ = Describe("Jobs", Label("day-two"), func() {
	It("run as a chart's hooks say, on each cluster by itself, and not in a rollback", func() {
		a := app.New(cluster1)
		web := a.On(cluster1)
		DeferCleanup(func() { bed.Kubectl("hub", "delete", "fleetrollout", a.Name) })
		releaseChart(a, v1, v1)
		Eventually(a.Rollout).Should(be.Ready("revision 1"))
		Expect(jobsRun(a, cluster1, v1)).To(Equal([]string{"setup", "tables", "web", "seed"}))

		releaseChart(a, v2, v2)
		Eventually(a.Rollout).Should(be.Ready("revision 2"))
		Expect(jobsRun(a, cluster1, v2)).To(Equal([]string{"backup", "tables", "web", "smoke"}))
		Expect(jobPods(a, cluster1, "smoke").History().Since(v2)[0].Seen).To(BeTemporally(">", web.History().FirstWithReady(v2, 5).Seen))

		By("adding a cluster")
		a.Placement.Edit(bed.Fleet.Hub, func(p *clusterv1beta1.Placement) { p.Spec.Predicates = sample.Only(cluster1, cluster2) })
		Eventually(a.Rollout).Should(be.Ready("2 of 2"))
		Expect(jobsRun(a, cluster2, v2)).To(Equal([]string{"setup", "tables", "web", "seed"}))

		By("failing after the pods")
		releaseChart(a, v3, broken)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack, "smoke-", "has failed"))
		Expect(web.History().Created(v3)).To(Equal(5))
		Eventually(web.Running).Should(Equal(pods{v2: 5}))
		for _, name := range []string{"backup", "tables", "smoke"} {
			Expect(jobPods(a, cluster1, name).History().Created(v2)).To(Equal(1), name)
		}
		Expect(jobsRun(a, cluster2, v3)).To(BeEmpty())
	})

	It("come before the first pod, and run again in a retry if they have failed", func() {
		const stuck = "example.com/migrate:needs-config"
		a := app.New(cluster1)
		web := a.On(cluster1)
		migrate := oneTryJob(a, "migrate", stuck)
		a.Add(oneTryJob(a, "backup", v1), migrate)
		a.Release().After = []v1alpha1.Predecessor{{Kind: "Job", Name: "backup"}, {Kind: "Job", Name: "migrate"}}
		migrations := jobPods(a, cluster1, "migrate")
		needs := func(secret string) {
			source := &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: secret}}
			migrate.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{SecretRef: source}}
		}
		// The migration waits for a Secret that the cluster lacks, and fails when its pod is lost.
		failThenRetry := func(secret, image string) {
			waiting := func() []corev1.Pod {
				return slices.DeleteFunc(migrations.LivePods(), func(pod corev1.Pod) bool { return pod.Status.Phase != corev1.PodPending })
			}
			Eventually(waiting).Should(HaveLen(1))
			Expect(web.Client().Delete(ctx, &waiting()[0])).To(Succeed())
			Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "migrate-", "failed"))
			Eventually(a.Work(cluster1)).Should(HaveField("Status.ResourceStatus.Manifests", ContainElement(HaveField("Conditions",
				ContainElement(And(HaveField("Type", "FleetwaveFailed"), HaveField("Status", metav1.ConditionTrue)))))))
			Expect(web.History().Created(image)).To(BeZero())
			Expect(web.Client().Create(ctx, &corev1.Secret{ObjectMeta: a.Within(secret)})).To(Succeed())
			bed.CLI(0, "hub", "", "retry", a.Name)
			Eventually(a.Rollout).Should(be.Ready())
			Eventually(web.Running).Should(Equal(pods{image: 5}))
		}

		needs("first")
		bed.Create(bed.Fleet.Hub, &v1alpha1.FleetRollout{ObjectMeta: a.Meta(), Spec: a.FullSpec()})
		failThenRetry("first", v1)
		needs("second")
		a.Submit(v2)
		failThenRetry("second", v2)
		Expect(migrations.History().Created(stuck)).To(Equal(4))
		Expect(jobPods(a, cluster1, "backup").History().Created(v1)).To(Equal(1))
	})
})
