package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
)

var _ = Describe("A release that fails", func() {
	It("keeps its pods under Hold, and reverts once that is changed to Revert", func() {
		s := newSolo().install()
		stable := s.web.DeepCopy()

		s.release.OnFailure = v1alpha1.FailureHold
		failSoon(&s.release)
		s.submit(broken)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonProgressDeadlineExceeded, "batch 1 of 3", "held as they are"))
		Consistently(s.running).Should(Equal(pods{v1: 10, broken: 1}))

		s.release.OnFailure = v1alpha1.FailureRevert
		s.apply()
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonProgressDeadlineExceeded, "reverted"))
		s.expectPlain(stable)
		Expect(s.replicaSets()).To(HaveLen(1))
		Expect(s.history().Created(v1)).To(Equal(10))
	})

	It("reverts from a later batch when its pods stop being Ready", func() {
		s := newSolo().install()
		stable := s.web.DeepCopy()
		s.submitUpTo(v2, 2, pods{v1: 5, v2: 5})

		failSoon(&s.release)
		s.apply()
		updated := s.podsOf(v2)
		s.setReady(&updated[0], corev1.ConditionFalse)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonProgressDeadlineExceeded, "batch 2 of 3", updated[0].Name, "reverted"))
		s.expectPlain(stable)
		Expect(s.history().Since(v2).FewestReady()).To(Equal(9))
	})

	It("moves no pod for a manifest that the API server refuses", func() {
		s := newSolo().install()
		stable := s.web.DeepCopy()

		s.web.Spec.Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 70000}}
		s.submit(v2)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonInvalidSpec, "spec.template.spec.containers[0].ports[0].containerPort"))
		s.expectPlain(stable)
		Expect(s.history().Created(v2)).To(BeZero())
	})

	It("leaves a first install in place, and replaces it with the fix", func() {
		s := newSolo()
		failSoon(&s.release)
		setImage(s.web, broken)
		create(s.client(), s.batchRelease(s.Name))
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonProgressDeadlineExceeded, "no earlier revision"))
		Expect(s.running()).To(Equal(pods{broken: 10}))

		s.release.RolloutPlan.ProgressDeadline = nil
		s.submit(v1)
		s.finish()
	})

	It("never runs two revisions of a Recreate Deployment with a volume, going forward or back (N1)", func() {
		a := newApp(cluster1)
		oneWriter, size := []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}, corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
		create(fleet.Clusters[cluster1], &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: a.name}, Spec: corev1.PersistentVolumeSpec{
			AccessModes: oneWriter, Capacity: size, PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/data"}},
		}})
		a.add(&corev1.PersistentVolumeClaim{ObjectMeta: a.within("data"), Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: oneWriter, Resources: corev1.VolumeResourceRequirements{Requests: size},
		}})
		a.web.Spec.Replicas, a.web.Spec.Strategy.Type = ptr.To[int32](2), appsv1.RecreateDeploymentStrategyType
		a.web.Spec.Template.Annotations = map[string]string{"sandbox.fleetwave.io/stop-after": "500ms"}
		a.web.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"},
		}}}
		a.install()

		a.submit(v2)
		Eventually(a.rollout).Should(beReady("revision 2"))
		Expect(a.batchRelease(cluster1, 0)()).To(beReady("one step", "Recreate"))
		stable := a.web.DeepCopy()

		failSoon(a.release())
		a.submit(broken)
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, "reverted"))
		a.on(cluster1).expectPlain(stable)
		history := a.on(cluster1).history()
		Expect(history.Created(broken)).To(Equal(2))
		Expect(history.Series(func(c promise.Census) int { return len(c.Present) })).To(HaveEach(BeNumerically("<=", 1)))
	})
})
