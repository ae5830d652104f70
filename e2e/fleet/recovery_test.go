package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
)

var _ = Describe("The hub", Serial, func() {
	It("can be restarted, and reinstalled with its objects lost, at rest and in mid-wave", func() {
		a := app.New(cluster1, cluster2)
		a.Configure()
		a.Install().Submit(v2)
		Eventually(a.Rollout).Should(be.Ready("revision 2"))
		upset := func() {
			GinkgoHelper()
			uids := append(a.On(cluster1).UIDs(), a.On(cluster2).UIDs()...)
			bed.Stop("hub-controller")()
			start := bed.Stop("hub-controller")
			a.Rollout.Edit(bed.Fleet.Hub, func(r *v1alpha1.FleetRollout) { r.Finalizers = nil })
			bed.Kubectl("hub", "delete", "fleetrollout", a.Name, "--cascade=foreground")
			bed.Create(bed.Fleet.Hub, &v1alpha1.FleetRollout{ObjectMeta: a.Meta(), Spec: a.FullSpec()})
			start()
			Eventually(a.Rollout).Should(Or(be.Ready("2 of 2"), be.Progressing("pausing")))
			Expect(append(a.On(cluster1).UIDs(), a.On(cluster2).UIDs()...)).To(ConsistOf(uids))
		}
		upset()

		sample.HoldAt(a.Release(), 1)
		a.Submit(v3)
		Eventually(a.Rollout).Should(be.Progressing("pausing"))
		upset()
		sample.HoldAt(a.Release(), 0)
		a.Apply()
		Eventually(a.Rollout).Should(be.Ready("2 of 2"))
		Expect(a.On(cluster1).History().Created(v3) + a.On(cluster2).History().Created(v3)).To(Equal(10))
	})

	It("stalls when it is restored from two attempts earlier, and loses no volume claim", func() {
		a := app.New(cluster1).Install()
		web := a.On(cluster1)
		early := a.BackUp()
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: a.Within("data"), Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
		}}
		a.Add(claim)
		for _, image := range []string{v2, v3} {
			a.Submit(image)
			Eventually(a.Rollout).Should(be.Ready())
		}

		start := bed.Stop("hub-controller")
		a.Restore(early)
		start()
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHubRestored, "attempt 3"))
		Eventually(a.BatchRelease(cluster1, 0)).Should(be.Stalled(v1alpha1.ReasonStaleAttempt))
		Consistently(web.Running).Should(Equal(pods{v3: 5}))

		sample.HoldAt(a.Release(), 1)
		a.Submit("v4")
		bed.Kubectl("hub", "annotate", "fleetrollout", a.Name, v1alpha1.RetryAnnotation+"="+a.Report(cluster1).Now().Status.Attempt.ID)
		Eventually(a.Rollout).Should(And(be.Progressing("0 of 1", "pausing"), HaveField("Status.Attempt.Number", int64(4))))
		Expect(handle.Of[corev1.PersistentVolumeClaim](web.Client(), a.Name, claim.Name)()).To(HaveField("DeletionTimestamp", BeNil()))
	})
})
