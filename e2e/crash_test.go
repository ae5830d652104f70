package e2e_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// The images of pods that are Ready until their fail-after.
const crashing, oomKilled, evicted = "crash", "oomkill", "evict"

func sidecarOf(image string) []corev1.Container {
	return []corev1.Container{{Name: "proxy", Image: image, RestartPolicy: new(corev1.ContainerRestartPolicyAlways)}}
}

var _ = Describe("A version whose pods go wrong", func() {
	It("gets one pod in the fleet under the plan that create writes, if it runs out of memory once it is Ready", func() {
		a := newApp(cluster1, cluster2)
		a.web.Spec.Replicas = new(int32(10))
		a.applyFile(a.created(v1))
		DeferCleanup(fleet.Hub.Delete, ctx, &v1alpha1.FleetRollout{ObjectMeta: a.meta()})
		Eventually(a.rollout).Should(beReady())

		lasts := time.Duration(sized(1, 10)) * time.Second
		setFailAfter(a.web, lasts)
		setBackOff(a.web, lasts)
		a.applyFile(a.created(oomKilled))
		Eventually(a.rollout).WithTimeout(2 * time.Minute).Should(beStalled(v1alpha1.ReasonRolledBack, cluster1, "OOMKilled", "exit code 137"))
		Expect(a.on(cluster1).history().Created(oomKilled)).To(Equal(1))
		Expect(a.on(cluster2).history().Created(oomKilled)).To(BeZero())
		Expect(a.on(cluster1).running()).To(Equal(pods{v1: 10}))
	})

	It("fails long before its deadline if a sidecar keeps restarting, though the pod never shows as unready", func() {
		s := newSolo().install()
		stable := s.web.DeepCopy()
		s.web.Spec.Template.Spec.InitContainers = sidecarOf(crashing)
		setFailAfter(s.web, 500*time.Millisecond)
		setBackOff(s.web, 0)
		s.release.RolloutPlan.RolloutBatches[0].Pause = &metav1.Duration{Duration: 3 * time.Second}
		s.submit(v2)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonPodsCrashing, "batch 1 of 3", "proxy", "exit code 1", "nil map", "reverted"))
		s.expectPlain(stable)
		Expect(s.history().Created(v2)).To(Equal(1))
	})

	It("reaches no further cluster once it crashes on one that has finished", func() {
		a, hooks := newApp(cluster1, cluster2, cluster3).install(), newReceiver()
		expectUntouched := a.untouched(cluster3)
		hooks.refused.Store(cluster2)
		a.release().RolloutPlan.RolloutWebhooks = []v1alpha1.RolloutWebhook{hooks.hook(v1alpha1.PostBatchRolloutHook, "test")}
		setFailAfter(a.web, time.Hour)
		a.submit(crashing)
		Eventually(a.on(cluster2).running).Should(HaveKey(crashing))

		for _, pod := range a.on(cluster1).livePods() {
			a.on(cluster1).setOff(&pod)
		}
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, cluster1, "exit code 1"))
		hooks.refused.Store("")
		Eventually(a.batchRelease(cluster2, 0)).Should(beReady())
		expectUntouched()
	})

	It("is explained as kubectl describe would", func() {
		s := newSolo()
		s.web.Spec.Replicas = new(int32(2))
		s.install()
		pod := &s.web.Spec.Template.Spec
		setBackOff(s.web, time.Second)

		s.submit("Web:v2")
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonPodCannotStart, "InvalidImageName", "must be lowercase", "reverted"))
		s.submit("crashloop")
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonPodsCrashing, "exit code 1", "cannot open /etc/app/config.yaml", "reverted"))
		s.submit("unpullable")
		Eventually(s.status).Should(beProgressing("Pull", "unpullable: not found"))

		pod.Containers[0].EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: "login"},
		}}}
		s.submit("needs-config:v2")
		Eventually(s.status).Should(beProgressing("CreateContainerConfigError", `secret "login" not found`))
		pod.Volumes = []corev1.Volume{{Name: "tls", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "tls"}}}}
		s.submit("needs-config:v3")
		Eventually(s.status).Should(beProgressing(`secret "tls" not found`))

		setPodStart(s.web, time.Hour)
		setFailAfter(s.web, 500*time.Millisecond)
		failSoon(&s.release)
		s.submit(evicted)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonProgressDeadlineExceeded, "Evicted", "low on resource: memory", "reverted"))
	})
})
