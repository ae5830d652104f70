package contract_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

var _ = Describe("A ManifestWork's objects", func() {
	var (
		namespace  string
		kept, gone *corev1.ConfigMap
	)
	BeforeEach(func() {
		namespace = newNamespace(spoke)
		kept = configMap(namespace, "kept", "v1")
		gone = configMap(namespace, "gone", "v1")
	})
	orphaning := func(names ...string) *workv1.DeleteOption {
		rules := &workv1.SelectivelyOrphan{}
		for _, name := range names {
			rules.OrphaningRules = append(rules.OrphaningRules, workv1.OrphaningRule(configMaps(namespace, name)))
		}
		return &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan, SelectivelyOrphan: rules}
	}
	deliver := func(spec workv1.ManifestWorkSpec) *workv1.ManifestWork {
		GinkgoHelper()
		work := awaitApplied(send(spec))
		awaitQuiet(work)
		return work
	}
	remove := func(work *workv1.ManifestWork) {
		GinkgoHelper()
		Expect(hub.Delete(ctx, work)).To(Succeed())
		Eventually(exists(hub, work)).Should(BeFalse())
	}

	It("are deleted when they leave the list, even if an orphan rule arrives with that", func() {
		work := deliver(workOf(kept, gone))
		edit(hub, work, func() { work.Spec.Workload.Manifests, work.Spec.DeleteOption = manifestsOf(kept), orphaning("gone") })
		Eventually(exists(spoke, gone)).Should(BeFalse())
		Expect(exists(spoke, kept)()).To(BeTrue())
	})

	It("are deleted when they leave the list after turning ReadOnly", func() {
		work := deliver(workOf(kept, gone))
		edit(hub, work, func() {
			work.Spec.ManifestConfigs = []workv1.ManifestConfigOption{strategy(configMaps(namespace, "gone"), workv1.UpdateStrategyTypeReadOnly)}
		})
		resend(awaitApplied(work), kept)
		Eventually(exists(spoke, gone)).Should(BeFalse())
	})

	It("stay when they are orphaned first and leave the list afterwards", func() {
		other := configMap(namespace, "other", "v1")
		work := deliver(workOf(kept, gone, other))
		edit(hub, work, func() { work.Spec.DeleteOption = orphaning("kept") })
		resend(awaitApplied(work), other)
		Eventually(exists(spoke, gone)).Should(BeFalse())
		Expect(latest(spoke, kept)()).To(ownedByWorks(0))
	})

	It("are not pruned while the list has an unknown kind", func() {
		work := deliver(workOf(kept, gone))
		edit(hub, work, func() { work.Spec.Workload.Manifests = append(manifestsOf(kept), unknownKind) })
		Eventually(latest(hub, work)).Should(And(
			haveCondition(workv1.WorkApplied, "False", current(work)),
			haveCondition(workv1.WorkAvailable, "Unknown"),
		))
		Consistently(exists(spoke, gone), "500ms").Should(BeTrue())
		resend(work, kept)
		Eventually(exists(spoke, gone)).Should(BeFalse())
	})

	It("hold a deleted work until their finalizers are done", func() {
		work := deliver(workOf(gone))
		edit(spoke, gone, func() { gone.Finalizers = []string{"example.com/hold"} })
		record := &workv1.AppliedManifestWork{}
		record.Name = gone.OwnerReferences[0].Name
		Expect(latest(spoke, record)()).To(HaveField("Status.AppliedResources", ConsistOf(HaveField("UID", string(gone.UID)))))

		Expect(hub.Delete(ctx, work)).To(Succeed())
		Eventually(latest(spoke, gone)).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		Consistently(latest(hub, work), "500ms").Should(haveCondition(workv1.WorkDeleting, "True"))
		edit(spoke, gone, func() { gone.Finalizers = nil })
		Eventually(exists(hub, work)).Should(BeFalse())
		Expect(exists(spoke, record)()).To(BeFalse())
	})

	It("outlive the work under Orphan", func() {
		spec := workOf(kept)
		spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
		remove(deliver(spec))
		Expect(latest(spoke, kept)()).To(ownedByWorks(0))
	})

	It("outlive the work under SelectivelyOrphan only if named exactly", func() {
		spec := workOf(kept, gone)
		spec.DeleteOption = orphaning("kept", "*")
		remove(deliver(spec))
		Expect(latest(spoke, kept)()).To(ownedByWorks(0))
		Expect(exists(spoke, gone)()).To(BeFalse())
	})

	It("stay while another work owns them too", func() {
		first := deliver(workOf(kept))
		second := deliver(workOf(kept))
		Expect(latest(spoke, kept)()).To(ownedByWorks(2))
		remove(first)
		Expect(latest(spoke, kept)()).To(ownedByWorks(1))
		remove(second)
		Expect(exists(spoke, kept)()).To(BeFalse())
	})

	It("pass from a work that only reads them to one that has applied them, and not to one that only lists them", func() {
		first := deliver(workOf(kept, gone))
		edit(hub, first, func() {
			first.Spec.ManifestConfigs = []workv1.ManifestConfigOption{strategy(configMaps(namespace, "*"), workv1.UpdateStrategyTypeReadOnly)}
		})
		awaitApplied(first)
		awaitQuiet(awaitApplied(send(workOf(configMap(namespace, "kept", "v2"), gone),
			strategy(configMaps(namespace, "kept"), workv1.UpdateStrategyTypeCreateOnly),
			strategy(configMaps(namespace, "gone"), workv1.UpdateStrategyTypeReadOnly))))
		Expect(latest(spoke, kept)()).To(And(ownedByWorks(2), holding("v1")))
		remove(first)
		Expect(latest(spoke, kept)()).To(And(ownedByWorks(1), holding("v1")))
		Expect(exists(spoke, gone)()).To(BeFalse())
	})

	It("go with their owner, though another work has applied them and orphans them", func() {
		first := deliver(workOf(gone))
		second := workOf(gone)
		second.DeleteOption = orphaning("gone")
		deliver(second)
		remove(first)
		Expect(exists(spoke, gone)()).To(BeFalse())
	})

	It("are pruned by an agent that was stopped when they left the list", func() {
		work := deliver(workOf(kept, gone))
		sandbox("stop", "--dir", dir, "cluster1-work-agent")
		edit(hub, work, func() { work.Spec.Workload.Manifests = manifestsOf(kept) })
		stillThere, err := exists(spoke, gone)()
		sandbox("start", "--dir", dir, "cluster1-work-agent")
		Expect(stillThere, err).To(BeTrue())
		Eventually(exists(spoke, gone)).Should(BeFalse())
	})
})
