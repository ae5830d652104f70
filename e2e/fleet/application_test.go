package fleet_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

var _ = Describe("An application", func() {
	It("has its config travel with its pods, but for a Secret that is rotated", func() {
		a := app.New(cluster1)
		config, secret := a.Configure()
		a.Spec.OnFailure = v1alpha1.FailureRollback
		a.Spec.ManifestWorkTemplate.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
		web := a.Install().On(cluster1)
		DeferCleanup(func() { bed.Kubectl(cluster1, "delete", "namespace", a.Name, "--wait=false") })
		token := handle.Of[corev1.Secret](web.Client(), a.Name, secret.Name)

		config.Data["mode"] = "two"
		secret.Data["token"] = []byte("new")
		a.Submit(broken)
		Eventually(web.Reading("mode")).Should(Equal(pods{"one": 5, "two": 1}))
		web.Excuse()
		Expect(web.Client().Delete(ctx, &web.PodsOf(v1)[0])).To(Succeed())
		Eventually(web.Running).Should(Equal(pods{v1: 5, broken: 1}))
		Expect(web.Reading("mode")()).To(Equal(pods{"one": 5, "two": 1}))
		Expect(token()).To(HaveField("Data", secret.Data))
		sample.FailSoon(a.Release())
		a.Apply()
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack))
		Expect(token()).To(HaveField("Data", secret.Data))

		By("changing only the config, twice")
		a.Release().RolloutPlan.ProgressDeadline = nil
		before := "one"
		for _, mode := range []string{"three", "four"} {
			config.Data["mode"] = mode
			sample.HoldAt(a.Release(), 1)
			a.Submit(v1)
			Eventually(web.Reading("mode")).Should(Equal(pods{before: 4, mode: 1}))
			sample.HoldAt(a.Release(), 0)
			a.Apply()
			Eventually(a.Rollout).Should(be.Ready())
			before = mode
		}
		Eventually(func() ([]corev1.ConfigMap, error) {
			var list corev1.ConfigMapList
			err := web.Client().List(ctx, &list, client.InNamespace(a.Name))
			return slices.DeleteFunc(list.Items, func(c corev1.ConfigMap) bool { return c.Data["mode"] == "" }), err
		}).Should(And(HaveLen(2), HaveEach(HaveField("Data", config.Data))), "the original and one copy")

		By("withdrawing the release and adding it again")
		created := web.History().Created(v1)
		releases := a.Spec.Releases
		for _, next := range [][]v1alpha1.Release{nil, releases} {
			a.Spec.Releases = next
			a.Apply()
			Eventually(a.Rollout).Should(be.Ready())
		}
		Expect(web.History().Created(v1)).To(Equal(created))
	})

	It("runs its Job once and first, then its workloads in order, and changes no pod if the Job fails", func() {
		a := app.New(cluster1)
		job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: "migrate"}, Spec: batchv1.JobSpec{
			TTLSecondsAfterFinished: new(int32(0)), BackoffLimit: new(int32(0)), Template: sample.PodTemplate("migrate"),
		}}
		job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
		api := sample.Deployment("", "api", 2)
		a.Add(job, api)
		a.Spec.TargetNamespace = a.Name
		a.Release().After = []v1alpha1.Predecessor{{Kind: "Deployment", Name: api.Name}}
		a.Spec.ReleaseDefaults = &v1alpha1.ReleaseDefaults{
			After: []v1alpha1.Predecessor{{Kind: "Job", Name: job.Name}}, RolloutPlan: v1alpha1.RolloutPlan{NumBatches: new(int32(2))},
		}
		web := a.Install().On(cluster1)
		apiPods := site.Site{Cluster: cluster1, Namespace: a.Name, Name: api.Name}
		jobPods := site.Site{Cluster: cluster1, Namespace: a.Name, Name: job.Name}
		submit := func(jobImage, image string) {
			job.Spec.Template.Spec.Containers[0].Image = jobImage
			sample.SetImage(api, image)
			a.Submit(image)
		}

		job.Spec.Template.Annotations = map[string]string{"sandbox.fleetwave.io/ready-after": "2s"}
		submit(v2, v2)
		Eventually(func() (*v1alpha1.FleetRollout, error) {
			a.Resync()
			return a.Rollout()
		}).Should(be.Ready("revision 2"))
		Expect(jobPods.History().Created(v2)).To(Equal(1))
		Expect(apiPods.History().Since(v2)[0].Seen).To(BeTemporally(">", jobPods.History().Since(v2)[0].Seen.Add(1500*time.Millisecond)))
		Expect(web.History().Since(v2)[0].Seen).To(BeTemporally(">", apiPods.History().FirstWithReady(v2, 2).Seen))

		job.Spec.Template.Annotations = nil
		submit(broken, v3)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "api: Job migrate-", "failed: BackoffLimitExceeded"))
		Expect(web.History().Created(v3) + apiPods.History().Created(v3)).To(BeZero())
		Expect(jobPods.History().Created(v2)).To(Equal(1))
	})
})
