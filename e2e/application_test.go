package e2e_test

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
)

// reading counts the live pods by the value that each would find under a key, in the first ConfigMap that it names.
func (s site) reading(key string) func() pods {
	return func() pods {
		counts := pods{}
		for _, pod := range s.livePods() {
			config, _ := handleOf[corev1.ConfigMap](s.client(), s.Namespace, pod.Spec.Containers[0].EnvFrom[0].ConfigMapRef.Name)()
			counts[config.Data[key]]++
		}
		return counts
	}
}

// configure makes web read a ConfigMap and a Secret.
func (a *app) configure() (*corev1.ConfigMap, *corev1.Secret) {
	config := &corev1.ConfigMap{ObjectMeta: a.within("web"), Data: map[string]string{"mode": "one"}}
	secret := &corev1.Secret{ObjectMeta: a.within("web"), Data: map[string][]byte{"token": []byte("old")}}
	name := corev1.LocalObjectReference{Name: "web"}
	a.web.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{
		{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: name}}, {SecretRef: &corev1.SecretEnvSource{LocalObjectReference: name}},
	}
	a.add(config, secret)
	return config, secret
}

var _ = Describe("An application", func() {
	It("has its config travel with its pods, but for a Secret that is rotated (G1, G2)", func() {
		a := newApp(cluster1)
		config, secret := a.configure()
		a.spec.OnFailure = v1alpha1.FailureRollback
		a.spec.ManifestWorkTemplate.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
		web := a.install().on(cluster1)
		DeferCleanup(func() { kubectl(cluster1, "delete", "namespace", a.name, "--wait=false") })
		token := handleOf[corev1.Secret](web.client(), a.name, secret.Name)

		config.Data["mode"], secret.Data["token"] = "two", []byte("new")
		a.submit(broken)
		Eventually(web.reading("mode")).Should(Equal(pods{"one": 5, "two": 1}))
		web.excuse()
		Expect(web.client().Delete(ctx, &web.podsOf(v1)[0])).To(Succeed())
		Eventually(web.running).Should(Equal(pods{v1: 5, broken: 1}))
		Expect(web.reading("mode")()).To(Equal(pods{"one": 5, "two": 1}))
		Expect(token()).To(HaveField("Data", secret.Data))
		failSoon(a.release())
		a.apply()
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonRolledBack))
		Expect(token()).To(HaveField("Data", secret.Data))

		By("changing only the config, twice")
		a.release().RolloutPlan.ProgressDeadline = nil
		for before, mode := "one", "three"; before != "four"; before, mode = mode, "four" {
			config.Data["mode"] = mode
			holdAt(a.release(), 1)
			a.submit(v1)
			Eventually(web.reading("mode")).Should(Equal(pods{before: 4, mode: 1}))
			holdAt(a.release(), 0)
			a.apply()
			Eventually(a.rollout).Should(beReady())
		}
		Eventually(func() ([]corev1.ConfigMap, error) {
			var list corev1.ConfigMapList
			err := web.client().List(ctx, &list, client.InNamespace(a.name))
			return slices.DeleteFunc(list.Items, func(c corev1.ConfigMap) bool { return c.Data["mode"] == "" }), err
		}).Should(And(HaveLen(2), HaveEach(HaveField("Data", config.Data))), "the original and one copy")

		By("withdrawing the release and adding it again")
		created, releases := web.history().Created(v1), a.spec.Releases
		for _, a.spec.Releases = range [][]v1alpha1.Release{nil, releases} {
			a.apply()
			Eventually(a.rollout).Should(beReady())
		}
		Expect(web.history().Created(v1)).To(Equal(created))
	})

	It("runs its Job once and first, then its workloads in order, and changes no pod if the Job fails (N3)", func() {
		a := newApp(cluster1)
		job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: "migrate"}, Spec: batchv1.JobSpec{
			TTLSecondsAfterFinished: new(int32(0)), BackoffLimit: new(int32(0)), Template: podTemplate("migrate"),
		}}
		job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
		api := newDeployment("", "api", 2)
		a.add(job, api)
		a.spec.TargetNamespace, a.release().After = a.name, []v1alpha1.Predecessor{{Kind: "Deployment", Name: api.Name}}
		a.spec.ReleaseDefaults = &v1alpha1.ReleaseDefaults{After: []v1alpha1.Predecessor{{Kind: "Job", Name: job.Name}}, RolloutPlan: v1alpha1.RolloutPlan{NumBatches: new(int32(2))}}
		web := a.install().on(cluster1)
		apiPods, jobPods := site{Cluster: cluster1, Namespace: a.name, Name: api.Name}, site{Cluster: cluster1, Namespace: a.name, Name: job.Name}
		submit := func(jobImage, image string) {
			job.Spec.Template.Spec.Containers[0].Image = jobImage
			setImage(api, image)
			a.submit(image)
		}

		job.Spec.Template.Annotations = map[string]string{"sandbox.fleetwave.io/ready-after": "2s"}
		submit(v2, v2)
		Eventually(func() (*v1alpha1.FleetRollout, error) {
			a.resync()
			return a.rollout()
		}).Should(beReady("revision 2"))
		Expect(jobPods.history().Created(v2)).To(Equal(1))
		Expect(apiPods.history().Since(v2)[0].Seen).To(BeTemporally(">", jobPods.history().Since(v2)[0].Seen.Add(1500*time.Millisecond)))
		Expect(web.history().Since(v2)[0].Seen).To(BeTemporally(">", apiPods.history().FirstWithReady(v2, 2).Seen))

		job.Spec.Template.Annotations = nil
		submit(broken, v3)
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, "api: Job migrate-", "failed: BackoffLimitExceeded"))
		Expect(web.history().Created(v3) + apiPods.history().Created(v3)).To(BeZero())
		Expect(jobPods.history().Created(v2)).To(Equal(1))
	})
})
