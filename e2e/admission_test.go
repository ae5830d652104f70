package e2e_test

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
)

// mutateDeployments puts a webhook in front of the namespace's Deployments, and waits until it is called.
func (s *solo) mutateDeployments(mutate func(*corev1.PodSpec)) {
	GinkgoHelper()
	server := httptest.NewTLSServer(&admission.Webhook{Handler: admission.HandlerFunc(func(_ context.Context, request admission.Request) admission.Response {
		defer GinkgoRecover()
		var d appsv1.Deployment
		Expect(json.Unmarshal(request.Object.Raw, &d)).To(Succeed())
		mutate(&d.Spec.Template.Spec)
		mutated, err := json.Marshal(d)
		Expect(err).NotTo(HaveOccurred())
		return admission.PatchResponseFromRaw(request.Object.Raw, mutated)
	})})
	DeferCleanup(server.Close)
	create(s.client(), &admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}, Webhooks: []admissionv1.MutatingWebhook{{
		Name: "policy.example.com", SideEffects: ptr.To(admissionv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
		ClientConfig:      admissionv1.WebhookClientConfig{URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})},
		NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: s.Namespace}},
		Rules: []admissionv1.RuleWithOperations{{
			Operations: []admissionv1.OperationType{admissionv1.Create, admissionv1.Update},
			Rule:       admissionv1.Rule{APIGroups: []string{"apps"}, APIVersions: []string{"v1"}, Resources: []string{"deployments"}},
		}},
	}}})
	Eventually(func() ([]corev1.Toleration, error) {
		probe := newDeployment(s.Namespace, "probe", 1)
		err := s.client().Create(ctx, probe, client.DryRunAll)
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
		s := newSolo()
		s.web.Spec.Replicas = nil
		Expect(s.client().Create(ctx, s.web.DeepCopy())).To(Succeed())
		s.mutateDeployments(tolerateOnce)

		s.install().scale(4)
		Eventually(s.running).Should(Equal(pods{v1: 4}))
		Consistently(s.deployment()).Should(HaveField("Spec.Template.Spec.Tolerations", BeEmpty()))

		s.submitUpTo(v2, 1, pods{v1: 3, v2: 1})
		s.web.Spec.Replicas = ptr.To[int32](4)
		s.finish()
		Expect(s.history().Created(v1)).To(Equal(4))
		Expect(s.history().Created(v2)).To(Equal(4))
	})

	It("a webhook that changes the template at every write fails the release before it starts", func() {
		s := newSolo().install()
		s.mutateDeployments(func(pod *corev1.PodSpec) { pod.Tolerations = append(pod.Tolerations, spot) })
		generation := s.deployment().now().Generation

		s.submit(v2)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonInvalidSpec, "admission webhook changes it again"))
		Consistently(s.deployment()).Should(HaveField("Generation", generation))
	})

	It("a write that is refused is named in the status", func() {
		s := newSolo().install()
		s.limit("count/replicasets.apps", "1")

		failSoon(&s.release)
		s.submit(v2)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonProgressDeadlineExceeded, "exceeded quota", "reverted"))
	})
})
