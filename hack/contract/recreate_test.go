package contract_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

var _ = Describe("A CreateOnly object that someone else re-creates", func() {
	var (
		object *corev1.ConfigMap
		work   *workv1.ManifestWork
	)
	BeforeEach(func() {
		object = configMap(newNamespace(spoke), "shaped", "old")
		work = awaitApplied(send(workOf(object), strategy(configMaps(object.Namespace, object.Name), workv1.UpdateStrategyTypeCreateOnly)))
		awaitQuiet(work)
	})

	It("is left alone while a finalizer keeps it, and comes back as it was sent once it has gone", func() {
		edit(spoke, object, func() { object.Finalizers = []string{"example.com/wait"} })
		Expect(spoke.Delete(ctx, object)).To(Succeed())
		relabel(work)
		Consistently(latest(spoke, object)).Should(And(HaveField("UID", object.UID), ownedByWorks(1)))
		Expect(latest(hub, work)()).To(haveCondition(workv1.WorkApplied, "True"))

		edit(spoke, object, func() { object.Finalizers = nil })
		relabel(work)
		Eventually(latest(spoke, object)).Should(And(HaveField("UID", Not(Equal(object.UID))), holding("old"), ownedByWorks(1)))
	})

	It("loses its owner to an orphan rule even while a finalizer keeps it", func() {
		edit(spoke, object, func() { object.Finalizers = []string{"example.com/wait"} })
		Expect(spoke.Delete(ctx, object)).To(Succeed())
		edit(hub, work, func() {
			work.Spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
		})
		awaitApplied(work)
		Expect(latest(spoke, object)()).To(ownedByWorks(0))
		edit(spoke, object, func() { object.Finalizers = nil })
	})

	DescribeTable("stays as it is made, and goes with the work if it has the old one's owner", func(appliedAgain bool) {
		old, err := latest(spoke, object)()
		Expect(err).NotTo(HaveOccurred())
		successor := configMap(object.Namespace, object.Name, "new")
		successor.OwnerReferences = old.OwnerReferences
		Expect(spoke.Delete(ctx, old)).To(Succeed())
		Expect(spoke.Create(ctx, successor)).To(Succeed())
		if appliedAgain {
			relabel(work)
			Consistently(latest(spoke, object)).Should(And(holding("new"), ownedByWorks(1)))
		}
		Expect(hub.Delete(ctx, work)).To(Succeed())
		Eventually(exists(spoke, object)).Should(BeFalse())
	},
		Entry("after the work has been applied again", true),
		Entry("before the work agent has seen it", false),
	)
})
