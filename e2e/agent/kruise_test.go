package agent_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/openkruise/kruise-api/apps/pub"
	kruisev1alpha1 "github.com/openkruise/kruise-api/apps/v1alpha1"
	kruisev1beta1 "github.com/openkruise/kruise-api/apps/v1beta1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/kinds"
	"github.com/fleetwave/fleetwave/e2e/internal/kruise"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

var _ = DescribeTable("Kruise updates in place, batch by batch,", func(k kinds.Kind) {
	kruise.Need()
	s := solo.NewOf(k)
	s.Web.Spec.Template.Spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: pub.InPlaceUpdateReady}}
	s.Install()
	before := s.LivePods()
	// The sandbox has no kubelet to restart a container, which Kruise knows by its image's ID, or to follow a gate.
	asKubelet := func() *v1alpha1.BatchRelease {
		for _, pod := range s.LivePods() {
			if status := &pod.Status.ContainerStatuses[0]; status.Image != pod.Spec.Containers[0].Image {
				status.Image = pod.Spec.Containers[0].Image
				status.ImageID = pod.Spec.Containers[0].Image
			}
			gate := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == pub.InPlaceUpdateReady })
			ready := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady })
			pod.Status.Conditions[ready].Status = pod.Status.Conditions[gate].Status
			// A conflict is tried again at the next call.
			_ = s.Client().Status().Update(ctx, &pod)
		}
		return s.Status.Now()
	}

	sample.HoldAt(&s.Release, 2)
	s.Submit(v2)
	Eventually(s.Status).Should(be.Progressing("batch 1 of 3", "being updated in place"))
	Eventually(asKubelet).Should(be.Progressing("batch 2 of 3", "pausing"))
	Expect(s.Running()).To(Equal(pods{v1: 5, v2: 5}))
	s.Order(v1alpha1.PromoteAnnotation)
	Eventually(asKubelet).Should(be.Ready())
	s.ExpectOn(v2)
	for i, pod := range s.LivePods() {
		Expect(pod.UID).To(Equal(before[i].UID))
	}
},
	Entry("a CloneSet", kinds.CloneSetsWith(8,
		kruisev1alpha1.CloneSetUpdateStrategy{Type: kruisev1alpha1.InPlaceIfPossibleCloneSetUpdateStrategyType})),
	Entry("an Advanced StatefulSet", kinds.AdvancedSetsWith(9, appsv1.ParallelPodManagement,
		&kruisev1beta1.RollingUpdateStatefulSetStrategy{PodUpdatePolicy: kruisev1beta1.InPlaceIfPossiblePodUpdateStrategyType})),
)
