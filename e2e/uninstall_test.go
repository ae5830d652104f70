package e2e_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/sandbox"
)

var _ = Describe("Uninstalling an agent", func() {
	It("reverts a release in flight and tells the hub, and leaves one at rest as it is", func() {
		idle, a := newSolo().install(), newApp(cluster1)
		service := &corev1.Service{ObjectMeta: a.within("web"), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80, TargetPort: intstr.FromString("old")}}}}
		a.add(service)
		web, stable := a.install().on(cluster1), a.web.DeepCopy()
		holdAt(a.release(), 2)
		service.Spec.Ports[0].TargetPort = intstr.FromString("new")
		a.submit(v2)
		Eventually(web.running).Should(Equal(pods{v1: 2, v2: 3}))

		// In a cluster, the Job does this by scaling the agent's Deployment down.
		start := stop("cluster1-agent")
		idle.submit(v2)
		kubeconfig, err := fleet.KubeconfigAs(cluster1, agentNamespace, "fleetwave-agent")
		Expect(err).NotTo(HaveOccurred())
		Expect(sandbox.Output(fleet.Beside(ctx, "fleetwave-agent", asProcess(agentNamespace, "--kubeconfig", kubeconfig,
			"--uninstall", agentNamespace+"/fleetwave-agent", "--cluster-name", cluster1, "--hub-kubeconfig", fleet.AgentHubKubeconfig(cluster1),
		)...))).Error().NotTo(HaveOccurred())

		Expect(append(web.releases(), idle.releases()...)).To(HaveEach(HaveField("Finalizers", BeEmpty())))
		web.expectPlain(stable)
		Expect(web.history().Since(v2).FewestReady()).To(Equal(5))
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, "the agent was uninstalled; reverted"))
		Eventually(handleOf[corev1.Service](web.client(), a.name, "web")).Should(HaveField("Spec.Ports", ConsistOf(HaveField("TargetPort.StrVal", "old"))))
		Expect(idle.history().Created(v2)).To(BeZero())

		start()
		Eventually(idle.status).Should(beReady())
	})
})
