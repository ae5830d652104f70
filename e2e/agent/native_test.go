package agent_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

// The agent moves pods by these rules, which Kubernetes does not document.
var _ = Describe("Kubernetes, with a paused Deployment of 10 pods,", func() {
	var s *solo.Solo
	setOf := func(image string) handle.To[*appsv1.ReplicaSet] {
		GinkgoHelper()
		var set appsv1.ReplicaSet
		Expect(s.ReplicaSets()).To(ContainElement(HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", image))), &set))
		return handle.Of[appsv1.ReplicaSet](s.Client(), s.Namespace, set.Name)
	}
	resize := func(image string, size int32) {
		GinkgoHelper()
		setOf(image).Edit(s.Client(), func(rs *appsv1.ReplicaSet) {
			rs.Spec.Replicas = &size
			delete(rs.Annotations, "deployment.kubernetes.io/desired-replicas")
		})
	}
	change := func(change func(*appsv1.Deployment)) {
		GinkgoHelper()
		s.Deployment().Edit(s.Client(), change)
		Eventually(s.Deployment()).Should(Satisfy(func(d *appsv1.Deployment) bool { return d.Status.ObservedGeneration == d.Generation }))
	}
	addV2 := func(size int32) {
		GinkgoHelper()
		template := *s.Web.Spec.Template.DeepCopy()
		template.Spec.Containers[0].Image = v2
		template.Labels[appsv1.DefaultDeploymentUniqueLabelKey] = "our-own"
		Expect(s.Client().Create(ctx, &appsv1.ReplicaSet{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: s.Namespace, Name: "web-v2", Labels: template.Labels,
				OwnerReferences: []metav1.OwnerReference{
					*metav1.NewControllerRef(s.Deployment().Now(), appsv1.SchemeGroupVersion.WithKind("Deployment")),
				},
			},
			Spec: appsv1.ReplicaSetSpec{Replicas: &size, Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
		})).To(Succeed())
	}

	BeforeEach(func() {
		s = solo.New()
		s.Web.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		Expect(s.Client().Create(ctx, s.Web.DeepCopy())).To(Succeed())
		Eventually(s.Deployment()).Should(HaveField("Status.AvailableReplicas", int32(10)))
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
		Eventually(s.Running).Should(Equal(pods{v1: 4, v2: 4}))
		Consistently(s.Running).Should(Equal(pods{v1: 4, v2: 4}))

		change(func(d *appsv1.Deployment) { d.Spec.Strategy = sample.Rolling(2, 0) })
		Eventually(s.Deployment()).Should(HaveField("Status.AvailableReplicas", int32(12)))
		Expect(s.Running()).To(HaveLen(2))

		change(func(d *appsv1.Deployment) { sample.SetImage(d, v2) })
		Expect(s.Deployment()()).To(HaveField("Status.UpdatedReplicas", int32(s.Running()[v2])))
	})
})
