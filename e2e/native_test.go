package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The agent moves pods by these rules, which Kubernetes does not document.
var _ = Describe("Kubernetes, with a paused Deployment of 10 pods,", func() {
	var s *solo
	setOf := func(image string) handle[*appsv1.ReplicaSet] {
		GinkgoHelper()
		var set appsv1.ReplicaSet
		Expect(s.replicaSets()).To(ContainElement(HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", image))), &set))
		return handleOf[appsv1.ReplicaSet](s.client(), s.Namespace, set.Name)
	}
	resize := func(image string, size int32) {
		GinkgoHelper()
		setOf(image).edit(s.client(), func(rs *appsv1.ReplicaSet) {
			rs.Spec.Replicas = &size
			delete(rs.Annotations, "deployment.kubernetes.io/desired-replicas")
		})
	}
	change := func(change func(*appsv1.Deployment)) {
		GinkgoHelper()
		s.deployment().edit(s.client(), change)
		Eventually(s.deployment()).Should(Satisfy(func(d *appsv1.Deployment) bool { return d.Status.ObservedGeneration == d.Generation }))
	}
	addV2 := func(size int32) {
		GinkgoHelper()
		template := *s.web.Spec.Template.DeepCopy()
		template.Spec.Containers[0].Image, template.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = v2, "our-own"
		Expect(s.client().Create(ctx, &appsv1.ReplicaSet{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: s.Namespace, Name: "web-v2", Labels: template.Labels,
				OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(s.deployment().now(), appsv1.SchemeGroupVersion.WithKind("Deployment"))},
			},
			Spec: appsv1.ReplicaSetSpec{Replicas: &size, Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
		})).To(Succeed())
	}

	BeforeEach(func() {
		s = newSolo()
		s.web.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		Expect(s.client().Create(ctx, s.web.DeepCopy())).To(Succeed())
		Eventually(s.deployment()).Should(HaveField("Status.AvailableReplicas", int32(10)))
		change(func(d *appsv1.Deployment) { d.Spec.Paused = true })
	})

	It("forces a lone active ReplicaSet to the full size", func() {
		resize(v1, 6)
		Eventually(setOf(v1)).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(10))))
	})

	It("empties other ReplicaSets while the template's is full", func() {
		addV2(2)
		Eventually(setOf(v2)).Should(HaveField("Spec.Replicas", HaveValue(BeZero())))
	})

	It("scales none of several under Recreate, scales all under RollingUpdate, and knows a ReplicaSet by its template", func() {
		resize(v1, 10)
		addV2(4)
		resize(v1, 4)
		Eventually(s.running).Should(Equal(pods{v1: 4, v2: 4}))
		Consistently(s.running).Should(Equal(pods{v1: 4, v2: 4}))

		change(func(d *appsv1.Deployment) { d.Spec.Strategy = rolling(2, 0) })
		Eventually(s.deployment()).Should(HaveField("Status.AvailableReplicas", int32(12)))
		Expect(s.running()).To(HaveLen(2))

		change(func(d *appsv1.Deployment) { setImage(d, v2) })
		Expect(s.deployment()()).To(HaveField("Status.UpdatedReplicas", int32(s.running()[v2])))
	})
})
