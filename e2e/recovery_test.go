package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var _ = Describe("The hub", func() {
	It("can be restarted, and reinstalled with its objects lost, at rest and in mid-wave (B3)", func() {
		a := newApp(cluster1, cluster2)
		a.configure()
		a.install().submit(v2)
		Eventually(a.rollout).Should(beReady("revision 2"))
		upset := func() {
			GinkgoHelper()
			uids := append(a.on(cluster1).uids(), a.on(cluster2).uids()...)
			stop("hub-controller")()
			start := stop("hub-controller")
			a.rollout.edit(fleet.Hub, func(r *v1alpha1.FleetRollout) { r.Finalizers = nil })
			kubectl("hub", "delete", "fleetrollout", a.name, "--cascade=foreground")
			create(fleet.Hub, &v1alpha1.FleetRollout{ObjectMeta: a.meta(), Spec: a.fullSpec()})
			start()
			Eventually(a.rollout).Should(Or(beReady("2 of 2"), beProgressing("pausing")))
			Expect(append(a.on(cluster1).uids(), a.on(cluster2).uids()...)).To(ConsistOf(uids))
		}
		upset()

		holdAt(a.release(), 1)
		a.submit(v3)
		Eventually(a.rollout).Should(beProgressing("pausing"))
		upset()
		holdAt(a.release(), 0)
		a.apply()
		Eventually(a.rollout).Should(beReady("2 of 2"))
		Expect(a.on(cluster1).history().Created(v3) + a.on(cluster2).history().Created(v3)).To(Equal(10))
	})

	It("stalls when it is restored from two attempts earlier, and loses no volume claim (M5)", func() {
		a := newApp(cluster1).install()
		web, backup := a.on(cluster1), a.backUp()
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: a.within("data"), Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
		}}
		a.add(claim)
		for _, image := range []string{v2, v3} {
			a.submit(image)
			Eventually(a.rollout).Should(beReady())
		}

		start := stop("hub-controller")
		a.restore(backup)
		start()
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHubRestored, "attempt 3"))
		Eventually(a.batchRelease(cluster1, 0)).Should(beStalled(v1alpha1.ReasonStaleAttempt))
		Consistently(web.running).Should(Equal(pods{v3: 5}))

		holdAt(a.release(), 1)
		a.submit("v4")
		kubectl("hub", "annotate", "fleetrollout", a.name, v1alpha1.RetryAnnotation+"="+a.report(cluster1).now().Status.Attempt.ID)
		Eventually(a.rollout).Should(And(beProgressing("0 of 1", "pausing"), HaveField("Status.Attempt.Number", int64(4))))
		Expect(handleOf[corev1.PersistentVolumeClaim](web.client(), a.name, claim.Name)()).To(HaveField("DeletionTimestamp", BeNil()))
	})
})
