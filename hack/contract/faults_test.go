package contract_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/hack/internal/kube"
)

var _ = Describe("A pod with a fault in its image's name", func() {
	var namespace string
	BeforeEach(func() { namespace = newNamespace(spoke) })

	// start returns the pod, and a function that returns every status that it has had on its node.
	start := func(spec corev1.PodSpec, failAfter, backOff string) (*corev1.Pod, func() []corev1.PodStatus) {
		watching, err := kube.NewClient(dir + "/cluster1.kubeconfig")
		Expect(err).NotTo(HaveOccurred())
		stream, err := watching.Watch(ctx, &corev1.PodList{}, client.InNamespace(namespace))
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(stream.Stop)
		pod := &corev1.Pod{Spec: spec, ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "web", Annotations: map[string]string{
			"sandbox.fleetwave.io/fail-after": failAfter, "sandbox.fleetwave.io/back-off": backOff,
		}}}
		Eventually(spoke.Create).WithArguments(ctx, pod).Should(Succeed())
		DeferCleanup(spoke.Delete, ctx, pod)
		var seen []corev1.PodStatus
		return pod, func() []corev1.PodStatus {
			select {
			case event := <-stream.ResultChan():
				if status := event.Object.(*corev1.Pod).Status; status.StartTime != nil {
					seen = append(seen, status)
				}
			default:
			}
			return seen
		}
	}
	beginWith := func(statuses ...any) OmegaMatcher {
		return WithTransform(func(all []corev1.PodStatus) []corev1.PodStatus { return all[:min(len(all), len(statuses))] },
			HaveExactElements(statuses...))
	}
	// status matches one by its first container, init or not.
	status := func(phase corev1.PodPhase, ready string, restarts int32, container ...OmegaMatcher) OmegaMatcher {
		return And(HaveField("Phase", phase), HaveField("Conditions", condition("Ready", ready)),
			WithTransform(func(s corev1.PodStatus) corev1.ContainerStatus {
				return slices.Concat(s.InitContainerStatuses, s.ContainerStatuses)[0]
			}, And(append(container, HaveField("RestartCount", restarts))...)))
	}
	running := HaveField("State.Running", Not(BeNil()))
	waiting := func(why, message string) OmegaMatcher {
		return HaveField("State.Waiting", And(Not(BeNil()), reason(why), HaveField("Message", ContainSubstring(message))))
	}
	ended := func(state, why string, code int32) OmegaMatcher {
		return HaveField(state+".Terminated", And(Not(BeNil()), reason(why), HaveField("ExitCode", code)))
	}
	withInit := func(image string, policy *corev1.ContainerRestartPolicy) corev1.PodSpec {
		spec := podSpec("web:v1")
		spec.InitContainers = []corev1.Container{{Name: "first", Image: image, RestartPolicy: policy}}
		return spec
	}

	DescribeTable("dies after it is Ready, restarts at once, and then backs off", func(spec corev1.PodSpec, why string, code int) {
		_, statuses := start(spec, "50ms", "100ms")
		died := ended("State", why, int32(code))
		diedBefore := ended("LastTerminationState", why, int32(code))
		Eventually(statuses).Should(beginWith(
			status("Running", "True", 0, running),
			status("Running", "False", 0, died),
			status("Running", "True", 1, running, diedBefore),
			status("Running", "False", 1, died, diedBefore),
			status("Running", "False", 1, waiting("CrashLoopBackOff", "back-off 100ms restarting failed container="), diedBefore),
			status("Running", "True", 2, running, diedBefore),
			status("Running", "False", 2, died),
			status("Running", "False", 2, waiting("CrashLoopBackOff", "back-off 200ms")),
		))
		Expect(statuses()).To(HaveEach(HaveField("Conditions", condition("Initialized", "True"))))
	},
		Entry("by a crash", podSpec("web:crash"), "Error", 1),
		Entry("for want of memory", podSpec("web:oomkill"), "OOMKilled", 137),
		Entry("in a sidecar", withInit("proxy:oomkill", new(corev1.ContainerRestartPolicyAlways)), "OOMKilled", 137),
	)

	It("restarts between two statuses if it has no back-off", func() {
		_, statuses := start(podSpec("web:crash"), "50ms", "0s")
		Eventually(statuses).Should(beginWith(status("Running", "True", 0), status("Running", "True", 1), status("Running", "True", 2)))
	})

	DescribeTable("is never Ready in a crash loop", func(spec corev1.PodSpec, phase corev1.PodPhase) {
		_, statuses := start(spec, "1h", "100ms")
		died := And(ended("State", "Error", 1), HaveField("State.Terminated.Message", Not(BeEmpty())))
		Eventually(statuses).Should(beginWith(
			status(phase, "False", 0, died), status(phase, "False", 1, died), status(phase, "False", 1, waiting("CrashLoopBackOff", ""))))
	},
		Entry("of its own", podSpec("web:crashloop"), corev1.PodRunning),
		Entry("of an init container", withInit("setup:crashloop", nil), corev1.PodPending),
	)

	It("fails its pull again and again", func() {
		_, statuses := start(podSpec("web:unpullable"), "1h", "100ms")
		failed := status("Pending", "False", 0, waiting("ErrImagePull", "web:unpullable: not found"))
		Eventually(statuses).Should(beginWith(failed, status("Pending", "False", 0, waiting("ImagePullBackOff", "not found")), failed))
	})

	It("does not start with an invalid image name", func() {
		_, statuses := start(podSpec("Web:v1"), "1h", "100ms")
		Eventually(statuses).Should(beginWith(status("Pending", "False", 0, waiting("InvalidImageName", "must be lowercase"))))
	})

	It("waits for the volume and the environment that it needs", func() {
		spec := podSpec("web:needs-config")
		spec.Volumes = []corev1.Volume{{Name: "tls", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "tls"}}}}
		spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: "login"},
		}}}
		_, statuses := start(spec, "1h", "1h")
		Eventually(statuses).Should(beginWith(status("Pending", "False", 0, waiting("ContainerCreating", ""))))
		var events corev1.EventList
		Expect(spoke.List(ctx, &events, client.InNamespace(namespace))).To(Succeed())
		Expect(events.Items).To(ContainElement(And(reason("FailedMount"), HaveField("Message", HaveSuffix(`secret "tls" not found`)))))

		create(spoke, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "tls"}})
		Eventually(statuses).Should(ContainElement(status("Pending", "False", 0, waiting("CreateContainerConfigError", `"login" not found`))))
		create(spoke, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "login"}})
		Eventually(statuses).Should(ContainElement(status("Running", "True", 0)))
	})

	It("is evicted when its annotation comes to say so", func() {
		pod, statuses := start(podSpec("web:evict"), "1h", "1h")
		Eventually(statuses).Should(beginWith(status("Running", "True", 0)))
		edit(spoke, pod, func() { pod.Annotations["sandbox.fleetwave.io/fail-after"] = "0s" })
		Eventually(statuses).Should(ContainElement(And(
			status("Failed", "False", 1, ended("State", "ContainerStatusUnknown", 137)),
			reason("Evicted"), HaveField("Message", HavePrefix("The node was low on resource")),
			HaveField("Conditions", condition("DisruptionTarget", "True", reason("TerminationByKubelet"))),
		)))
	})

	It("stays Pending, with an Event, if its timing cannot be read", func() {
		_, statuses := start(podSpec("web:crash"), "soon", "1h")
		Eventually(func() ([]corev1.Event, error) {
			var events corev1.EventList
			err := spoke.List(ctx, &events, client.InNamespace(namespace))
			return events.Items, err
		}).Should(ContainElement(HaveField("Message", ContainSubstring(`sandbox.fleetwave.io/fail-after: "soon"`))))
		Expect(statuses()).To(BeEmpty())
	})

	DescribeTable("decides its Job", func(image, outcome string) {
		job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "once"}, Spec: batchv1.JobSpec{BackoffLimit: new(int32)}}
		job.Spec.Template.Annotations = map[string]string{"sandbox.fleetwave.io/fail-after": "50ms"}
		job.Spec.Template.Spec = podSpec("task:v1", image)
		job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
		Eventually(latest(spoke, create(spoke, job))).Should(haveCondition(outcome, "True"))
	}, Entry(nil, "task:v1", "Complete"), Entry(nil, "task:broken", "Failed"), Entry(nil, "task:oomkill", "Failed"))
})
