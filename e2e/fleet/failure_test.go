package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/promise"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
)

var _ = Describe("A release that fails", func() {
	It("never runs two revisions of a Recreate Deployment with a volume, going forward or back", func() {
		a := app.New(cluster1)
		oneWriter := []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
		size := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
		bed.Create(bed.Fleet.Clusters[cluster1],
			&corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: a.Name}, Spec: corev1.PersistentVolumeSpec{
				AccessModes: oneWriter, Capacity: size,
				PersistentVolumeSource: corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/data"}},
				// Another spec's claim would fit too.
				ClaimRef: &corev1.ObjectReference{Namespace: a.Name, Name: "data"},
			}})
		a.Add(&corev1.PersistentVolumeClaim{ObjectMeta: a.Within("data"), Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: oneWriter, Resources: corev1.VolumeResourceRequirements{Requests: size},
		}})
		a.Web.Spec.Replicas = ptr.To[int32](2)
		a.Web.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		a.Web.Spec.Template.Annotations = map[string]string{"sandbox.fleetwave.io/stop-after": "500ms"}
		a.Web.Spec.Template.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"},
		}}}
		a.Install()

		a.Submit(v2)
		Eventually(a.Rollout).Should(be.Ready("revision 2"))
		Expect(a.BatchRelease(cluster1, 0)()).To(be.Ready("one step", "Recreate"))
		stable := a.Web.DeepCopy()

		sample.FailSoon(a.Release())
		a.Submit(broken)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "reverted"))
		a.On(cluster1).ExpectPlain(stable)
		history := a.On(cluster1).History()
		Expect(history.Created(broken)).To(Equal(2))
		Expect(history.Series(func(c promise.Census) int { return len(c.Present) })).To(HaveEach(BeNumerically("<=", 1)))
	})
})
