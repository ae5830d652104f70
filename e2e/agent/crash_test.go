package agent_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

var _ = Describe("A version whose pods go wrong", func() {
	It("fails long before its deadline if a sidecar keeps restarting, though the pod never shows as unready", func() {
		s := solo.New().Install()
		stable := s.Web.DeepCopy()
		s.Web.Spec.Template.Spec.InitContainers = sample.SidecarOf(sample.Crashing)
		sample.SetFailAfter(s.Web, 500*time.Millisecond)
		sample.SetBackOff(s.Web, 0)
		s.Release.RolloutPlan.RolloutBatches[0].Pause = &metav1.Duration{Duration: 3 * time.Second}
		s.Submit(v2)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonPodsCrashing, "batch 1 of 3", "proxy", "exit code 1", "nil map", "reverted"))
		s.ExpectPlain(stable)
		Expect(s.History().Created(v2)).To(Equal(1))
	})

	It("is explained as kubectl describe would", func() {
		s := solo.New()
		s.Web.Spec.Replicas = new(int32(2))
		s.Install()
		pod := &s.Web.Spec.Template.Spec
		sample.SetBackOff(s.Web, time.Second)

		s.Submit("Web:v2")
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonPodCannotStart, "InvalidImageName", "must be lowercase", "reverted"))
		s.Submit("crashloop")
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonPodsCrashing, "exit code 1", "cannot open /etc/app/config.yaml", "reverted"))
		s.Submit("unpullable")
		Eventually(s.Status).Should(be.Progressing("Pull", "unpullable: not found"))

		pod.Containers[0].EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: "login"},
		}}}
		s.Submit("needs-config:v2")
		Eventually(s.Status).Should(be.Progressing("CreateContainerConfigError", `secret "login" not found`))
		pod.Volumes = []corev1.Volume{{Name: "tls", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "tls"}}}}
		s.Submit("needs-config:v3")
		Eventually(s.Status).Should(be.Progressing(`secret "tls" not found`))

		sample.SetPodStart(s.Web, time.Hour)
		sample.SetFailAfter(s.Web, 500*time.Millisecond)
		sample.FailSoon(&s.Release)
		s.Submit(sample.Evicted)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonProgressDeadlineExceeded, "Evicted", "low on resource: memory", "reverted"))
	})
})
