package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/sandbox"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

var _ = Describe("Uninstalling an agent", func() {
	It("reverts a release in flight and tells the hub, and leaves one at rest as it is", Serial, func() {
		idle := solo.New().Install()
		a := app.New(cluster1)
		service := &corev1.Service{
			ObjectMeta: a.Within("web"), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80, TargetPort: intstr.FromString("old")}}},
		}
		a.Add(service)
		web := a.Install().On(cluster1)
		stable := a.Web.DeepCopy()
		sample.HoldAt(a.Release(), 2)
		service.Spec.Ports[0].TargetPort = intstr.FromString("new")
		a.Submit(v2)
		Eventually(web.Running).Should(Equal(pods{v1: 2, v2: 3}))

		// In a cluster, the Job does this by scaling the agent's Deployment down.
		start := bed.Stop("cluster1-agent")
		idle.Submit(v2)
		kubeconfig, err := bed.Fleet.KubeconfigAs(cluster1, bed.AgentNamespace, "fleetwave-agent")
		Expect(err).NotTo(HaveOccurred())
		flags := bed.AsProcess(bed.AgentNamespace, "--kubeconfig", kubeconfig, "--uninstall", bed.AgentNamespace+"/fleetwave-agent",
			"--cluster-name", cluster1, "--hub-kubeconfig", bed.Fleet.AgentHubKubeconfig(cluster1))
		Expect(sandbox.Output(bed.Fleet.Beside(ctx, "fleetwave-agent", flags...))).Error().NotTo(HaveOccurred())

		Expect(append(web.Releases(), idle.Releases()...)).To(HaveEach(HaveField("Finalizers", BeEmpty())))
		web.ExpectPlain(stable)
		Expect(web.History().Since(v2).FewestReady()).To(Equal(5))
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonHalted, "the agent was uninstalled; reverted"))
		Eventually(handle.Of[corev1.Service](web.Client(), a.Name, "web")).Should(
			HaveField("Spec.Ports", ConsistOf(HaveField("TargetPort.StrVal", "old"))))
		Expect(idle.History().Created(v2)).To(BeZero())

		start()
		Eventually(idle.Status).Should(be.Ready())
	})
})
