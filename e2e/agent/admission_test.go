package agent_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"net/http/httptest"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

// mutateDeployments puts a webhook in front of the namespace's Deployments, and waits until it is called.
func mutateDeployments(s *solo.Solo, mutate func(*corev1.PodSpec)) {
	GinkgoHelper()
	answer := func(_ context.Context, request admission.Request) admission.Response {
		defer GinkgoRecover()
		var d appsv1.Deployment
		Expect(json.Unmarshal(request.Object.Raw, &d)).To(Succeed())
		mutate(&d.Spec.Template.Spec)
		mutated, err := json.Marshal(d)
		Expect(err).NotTo(HaveOccurred())
		return admission.PatchResponseFromRaw(request.Object.Raw, mutated)
	}
	server := httptest.NewTLSServer(&admission.Webhook{Handler: admission.HandlerFunc(answer)})
	DeferCleanup(server.Close)
	bed.Create(s.Client(),
		&admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}, Webhooks: []admissionv1.MutatingWebhook{{
			Name: "policy.example.com", SideEffects: ptr.To(admissionv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
			ClientConfig: admissionv1.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: s.Namespace}},
			Rules: []admissionv1.RuleWithOperations{{
				Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
				Rule:       admissionv1.Rule{APIGroups: []string{"apps"}, APIVersions: []string{"v1"}, Resources: []string{"deployments"}},
			}},
		}}})
	Eventually(func() ([]corev1.Toleration, error) {
		probe := sample.Deployment(s.Namespace, "probe", 1)
		err := s.Client().Create(ctx, probe, client.DryRunAll)
		return probe.Spec.Template.Spec.Tolerations, err
	}).ShouldNot(BeEmpty())
}

var _ = Describe("Under the cluster's admission rules", func() {
	spot := corev1.Toleration{Key: "spot", Operator: corev1.TolerationOpExists}
	tolerateOnce := func(pod *corev1.PodSpec) {
		if !slices.Contains(pod.Tolerations, spot) {
			pod.Tolerations = append(pod.Tolerations, spot)
		}
	}

	It("a new webhook restarts no pod, at adoption or at rest, and the next release takes its change along", func() {
		s := solo.New()
		s.Web.Spec.Replicas = nil
		Expect(s.Client().Create(ctx, s.Web.DeepCopy())).To(Succeed())
		mutateDeployments(s, tolerateOnce)

		s.Install().Scale(4)
		Eventually(s.Running).Should(Equal(pods{v1: 4}))
		Consistently(s.Deployment()).Should(HaveField("Spec.Template.Spec.Tolerations", BeEmpty()))

		s.SubmitUpTo(v2, 1, pods{v1: 3, v2: 1})
		s.Web.Spec.Replicas = ptr.To[int32](4)
		s.Finish()
		Expect(s.History().Created(v1)).To(Equal(4))
		Expect(s.History().Created(v2)).To(Equal(4))
	})

	It("a webhook that changes the template at every write fails the release before it starts", func() {
		s := solo.New().Install()
		mutateDeployments(s, func(pod *corev1.PodSpec) { pod.Tolerations = append(pod.Tolerations, spot) })
		generation := s.Deployment().Now().Generation

		s.Submit(v2)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonInvalidSpec, "admission webhook changes it again"))
		Consistently(s.Deployment()).Should(HaveField("Generation", generation))
	})

	It("a write that is refused is named in the status", func() {
		s := solo.New().Install()
		s.Limit("count/replicasets.apps", "1")

		sample.FailSoon(&s.Release)
		s.Submit(v2)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonProgressDeadlineExceeded, "exceeded quota", "reverted"))
	})
})
