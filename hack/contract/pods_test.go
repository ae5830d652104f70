package contract_test

import (
	"fmt"
	"net"
	"net/netip"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func podSpec(images ...string) corev1.PodSpec {
	var spec corev1.PodSpec
	for i, image := range images {
		spec.Containers = append(spec.Containers, corev1.Container{Name: fmt.Sprintf("c%d", i), Image: image})
	}
	return spec
}

func deployment(namespace, name string, replicas int32) *appsv1.Deployment {
	labels := map[string]string{"app": name}
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec: appsv1.DeploymentSpec{
			Replicas: &replicas,
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: podSpec("web:v1")},
		},
	}
}

var _ = Describe("A cluster", func() {
	pod := func(annotations map[string]string, images ...string) *corev1.Pod {
		return create(spoke, &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "pod-", Annotations: annotations},
			Spec:       podSpec(images...),
		})
	}
	setReady := func(pod *corev1.Pod, status string) {
		patch := fmt.Appendf(nil, `{"status":{"conditions":[{"type":"Ready","status":%q}]}}`, status)
		Expect(spoke.Status().Patch(ctx, pod, client.RawPatch(types.StrategicMergePatchType, patch))).To(Succeed())
	}

	It("runs Deployments, StatefulSets and DaemonSets, and collects their pods", func() {
		namespace := newNamespace(spoke)
		web := deployment(namespace, "web", 30)
		db := deployment(namespace, "db", 2)
		node := deployment(namespace, "node", 0)
		set := &appsv1.StatefulSet{
			ObjectMeta: db.ObjectMeta,
			Spec:       appsv1.StatefulSetSpec{Replicas: db.Spec.Replicas, Selector: db.Spec.Selector, Template: db.Spec.Template},
		}
		daemon := &appsv1.DaemonSet{
			ObjectMeta: node.ObjectMeta,
			Spec:       appsv1.DaemonSetSpec{Selector: node.Spec.Selector, Template: node.Spec.Template},
		}
		workloads := []client.Object{web, set, daemon}
		for _, workload := range workloads {
			Expect(spoke.Create(ctx, workload)).To(Succeed())
		}
		Eventually(latest(spoke, web)).Should(HaveField("Status.AvailableReplicas", BeEquivalentTo(30)))
		Eventually(latest(spoke, set)).Should(HaveField("Status.ReadyReplicas", BeEquivalentTo(2)))
		Eventually(latest(spoke, daemon)).Should(HaveField("Status.NumberReady", BeEquivalentTo(3)))

		for _, workload := range workloads {
			Expect(spoke.Delete(ctx, workload)).To(Succeed())
		}
		Eventually(func() ([]corev1.Pod, error) {
			var pods corev1.PodList
			err := spoke.List(ctx, &pods, client.InNamespace(namespace))
			return pods.Items, err
		}).Should(BeEmpty())
	})

	It("runs a broken pod, which never becomes Ready", func() {
		broken := pod(map[string]string{"sandbox.fleetwave.io/ready-after": "10ms"}, "web:v1", "sidecar:broken-v2")
		unready := And(
			HaveField("Status.Phase", corev1.PodRunning),
			haveCondition("Ready", "False", reason("ContainersNotReady")),
			HaveField("Status.ContainerStatuses", ContainElement(And(HaveField("Name", "c1"), HaveField("Ready", false)))),
		)
		Eventually(latest(spoke, broken)).Should(unready)
		Consistently(latest(spoke, broken)).Should(unready)
	})

	It("delays a pod's readiness and its end as annotated", func() {
		began := time.Now()
		slow := pod(map[string]string{"sandbox.fleetwave.io/ready-after": "1500ms", "sandbox.fleetwave.io/stop-after": "1s"}, "web:v1")
		Eventually(latest(spoke, slow)).Should(And(
			haveCondition("Ready", "True"),
			HaveField("Status.ContainerStatuses", HaveEach(HaveField("Ready", true))),
		))
		Expect(time.Since(began)).To(BeNumerically(">=", 1500*time.Millisecond))

		began = time.Now()
		Expect(spoke.Delete(ctx, slow)).To(Succeed())
		Eventually(exists(spoke, slow), "10s").Should(BeFalse())
		Expect(time.Since(began)).To(BeNumerically(">=", time.Second))
	})

	It("leaves alone a Ready condition that a test has set", func() {
		good := pod(nil, "web:v1")
		broken := pod(nil, "web:broken")
		slow := pod(map[string]string{"sandbox.fleetwave.io/ready-after": "10ms"}, "web:v1")
		Eventually(latest(spoke, good)).Should(haveCondition("Ready", "True"))
		Eventually(latest(spoke, slow)).Should(haveCondition("Ready", "True"))
		Eventually(latest(spoke, broken)).Should(haveCondition("Ready", "False"))
		setReady(good, "False")
		setReady(slow, "False")
		setReady(broken, "True")
		Consistently(func(g Gomega) {
			g.Expect(latest(spoke, good)()).To(haveCondition("Ready", "False"))
			g.Expect(latest(spoke, slow)()).To(haveCondition("Ready", "False"))
			g.Expect(latest(spoke, broken)()).To(haveCondition("Ready", "True"))
		}).Should(Succeed())
	})

	Describe("at admission", func() {
		var (
			namespace string
			only      *metav1.LabelSelector
			creating  = admissionv1.RuleWithOperations{
				Operations: []admissionv1.OperationType{admissionv1.Create},
				Rule:       admissionv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"secrets"}},
			}
		)
		BeforeEach(func() {
			namespace = newNamespace(spoke)
			only = &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}}
		})
		createSecret := func() error {
			return spoke.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "probe"}}, client.DryRunAll)
		}

		It("enforces a ValidatingAdmissionPolicy", func() {
			create(spoke, &admissionv1.ValidatingAdmissionPolicy{
				ObjectMeta: metav1.ObjectMeta{Name: namespace},
				Spec: admissionv1.ValidatingAdmissionPolicySpec{
					MatchConstraints: &admissionv1.MatchResources{
						NamespaceSelector: only,
						ResourceRules:     []admissionv1.NamedRuleWithOperations{{RuleWithOperations: creating}},
					},
					Validations: []admissionv1.Validation{{Expression: "false", Message: "not here"}},
				},
			})
			create(spoke, &admissionv1.ValidatingAdmissionPolicyBinding{
				ObjectMeta: metav1.ObjectMeta{Name: namespace},
				Spec: admissionv1.ValidatingAdmissionPolicyBindingSpec{
					PolicyName:        namespace,
					ValidationActions: []admissionv1.ValidationAction{admissionv1.Deny},
				},
			})
			Eventually(createSecret).Should(MatchError(ContainSubstring("not here")))
		})

		// The Service is an alias for localhost, so that the call would stay on loopback even if the guard were gone.
		It("sends a call to a Service nowhere", func() {
			listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(listener.Close)
			port := int32(netip.MustParseAddrPort(listener.Addr().String()).Port())
			service := create(spoke, &corev1.Service{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "hook"},
				Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "localhost"},
			})
			create(spoke, &admissionv1.ValidatingWebhookConfiguration{
				ObjectMeta: metav1.ObjectMeta{Name: namespace},
				Webhooks: []admissionv1.ValidatingWebhook{{
					Name: "hook.fleetwave.io",
					ClientConfig: admissionv1.WebhookClientConfig{
						Service: &admissionv1.ServiceReference{Namespace: namespace, Name: service.Name, Port: &port},
					},
					Rules:                   []admissionv1.RuleWithOperations{creating},
					NamespaceSelector:       only,
					SideEffects:             new(admissionv1.SideEffectClassNone),
					AdmissionReviewVersions: []string{"v1"},
				}},
			})
			Eventually(createSecret).Should(MatchError(ContainSubstring("the-sandbox-has-no-pod-network")))
		})
	})
})
