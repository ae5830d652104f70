package agent_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

var _ = Describe("A Deployment with no room to surge", func() {
	It("goes by its own maxUnavailable, within the batch, and back again", func() {
		s := solo.New().Install()
		s.Limit(corev1.ResourcePods, "10")
		s.Cramp()
		s.SubmitUpTo(v2, 1, pods{v1: 9, v2: 1})
		s.SubmitUpTo(v2, 2, pods{v1: 5, v2: 5})

		s.Order(v1alpha1.AbortAnnotation)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonAborted, "reverted"))
		s.ExpectOn(v1)

		s.Submit(v3)
		s.Finish()
		Expect(s.History().Since(v2).FewestReady()).To(Equal(8))
	})

	It("has a refused pod tried again and again, whatever Kubernetes' backoff has come to", func() {
		s := solo.New().Install()
		s.Limit(corev1.ResourcePods, "10")
		s.Web.Spec.Strategy.RollingUpdate = &appsv1.RollingUpdateDeployment{MaxUnavailable: new(intstr.FromInt32(0))}
		s.Submit(v2)
		stamps := sets.New[string]()
		Eventually(func(g Gomega, ctx context.Context) sets.Set[string] {
			var all appsv1.ReplicaSetList
			g.Expect(s.Client().List(ctx, &all, client.InNamespace(s.Namespace))).To(Succeed())
			for _, rs := range all.Items {
				stamps.Insert(rs.Annotations["fleetwave.io/prodded"])
			}
			return stamps.Delete("")
		}).WithContext(context.Background()).WithTimeout(time.Minute).Should(HaveLen(2))
		Expect(s.Running()).To(Equal(pods{v1: 10}))
	})

	It("loses one pod to a revision that no node can take", func() {
		s := solo.New().Install()
		stable := s.Web.DeepCopy()
		s.Cramp()
		sample.FailSoon(&s.Release)
		s.Web.Spec.Template.Spec.NodeSelector = map[string]string{"absent": "true"}
		s.Submit(v2)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonProgressDeadlineExceeded, "Unschedulable", "no room to surge", "reverted"))
		s.ExpectPlain(stable)
		Expect(s.History().Since(v2).FewestReady()).To(Equal(9))
	})
})

var _ = It("A Deployment's first new pod has it as its topmost owner, as a VerticalPodAutoscaler needs", func() {
	s := solo.New().Install()
	s.Submit(broken)
	Eventually(s.Running).Should(Equal(pods{v1: 10, broken: 1}))
	owner := metav1.GetControllerOf(&s.PodsOf(broken)[0])
	for owner.Kind == "ReplicaSet" {
		owner = metav1.GetControllerOf(handle.Of[appsv1.ReplicaSet](s.Client(), s.Namespace, owner.Name).Now())
	}
	Expect(owner.UID).To(Equal(s.Deployment().Now().UID))
})
