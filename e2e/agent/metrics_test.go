package agent_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
	"github.com/fleetwave/fleetwave/e2e/internal/webhook"
)

var _ = Describe("Metrics", func() {
	It("with no template, or an unknown variable, stall the release before any pod changes", func() {
		s := solo.New().Install()
		s.Release.RolloutPlan.RolloutBatches[2].CanaryMetric = []v1alpha1.CanaryMetric{{
			Name: "errors", TemplateRef: v1alpha1.LocalReference{Name: s.Name}, MetricsRange: v1alpha1.MetricsRange{Max: new(intstr.FromInt32(0))},
		}}
		s.Submit(v2)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonInvalidSpec, "metric errors: templateRef", "not found"))

		template := &v1alpha1.MetricTemplate{ObjectMeta: s.Web.ObjectMeta, Spec: v1alpha1.MetricTemplateSpec{
			Provider: v1alpha1.MetricProvider{Type: "prometheus", Address: webhook.NewReceiver().URL}, Query: "{{ updatedPod }}",
		}}
		bed.Create(s.Client(), template)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonInvalidSpec, "spec.query: {{ updatedPod }} is not a variable"))
		Expect(s.History().Created(v2)).To(BeZero())

		template.Spec.Query = "{{ updatedPods }}"
		Expect(s.Client().Update(ctx, template)).To(Succeed())
		Eventually(s.Status).Should(be.Progressing("batch 3 of 3: metric errors"))
	})
})
