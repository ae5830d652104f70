package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/program"
)

// erring is an image whose pods are Ready, and answer a third of their requests with errors.
const erring = "erring"

// startPrometheus scrapes one exporter, which counts requests for each pod of a workload.
func startPrometheus(of site) (address string, stop func()) {
	GinkgoHelper()
	path, err := program.Find(ctx, "prometheus", "prometheus", "2.34.0")
	if err != nil {
		lacking(GinkgoT(), err)
	}
	began := time.Now()
	exporter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		defer GinkgoRecover()
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		requests := time.Since(began).Milliseconds()
		for _, pod := range of.livePods() {
			fmt.Fprintf(w, "http_requests_total{namespace=%q,pod=%q,code=\"200\"} %d\n", pod.Namespace, pod.Name, 2*requests)
			if pod.Spec.Containers[0].Image == erring {
				fmt.Fprintf(w, "http_requests_total{namespace=%q,pod=%q,code=\"500\"} %d\n", pod.Namespace, pod.Name, requests)
			}
		}
	}))
	DeferCleanup(exporter.Close)

	dir := GinkgoT().TempDir()
	config := filepath.Join(dir, "prometheus.yaml")
	Expect(os.WriteFile(config, fmt.Appendf(nil, "scrape_configs: [{job_name: pods, scrape_interval: 400ms, static_configs: [{targets: [%q]}]}]", exporter.Listener.Addr()), 0o600)).To(Succeed())
	listen, err := program.FreeAddress()
	Expect(err).NotTo(HaveOccurred())
	stop, err = program.Start(exec.Command(path, "--config.file", config, "--storage.tsdb.path", dir, "--web.listen-address", listen, "--log.level=warn"), GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(stop)
	return "http://" + listen, stop
}

var _ = Describe("Metrics", func() {
	It("from a real Prometheus pass a good version, stop one that answers with errors, and pass nothing once it is gone", func() {
		web := site{Cluster: cluster1, Namespace: metav1.NamespaceDefault, Name: "checkout"}
		rollout := handleOf[v1alpha1.FleetRollout](fleet.Hub, metav1.NamespaceDefault, web.Name)
		address, stopPrometheus := startPrometheus(web)
		hooks := newReceiver()
		Expect(kubectl("hub", "label", "managedcluster", cluster1, "tier=canary")).To(ContainSubstring("labeled"))
		DeferCleanup(func() { kubectl("hub", "label", "managedcluster", cluster1, "tier-") })
		submit := func(image, deadline string) {
			applyExample("hub", "gates.yaml", "example.com/checkout:v1", image, "http://prometheus.monitoring:9090", address, "http://smoke.default", hooks.URL,
				"interval: 1m", "interval: 2s", "passAfter: 3", "passAfter: 1", "progressDeadline: 10m", "progressDeadline: "+deadline)
		}
		expectStoppedAtOnePod := func(image string, phrases ...string) {
			GinkgoHelper()
			Eventually(rollout).Should(beStalled(v1alpha1.ReasonHalted, append(phrases, "batch 1 of 2: metric errors", "reverted")...))
			Eventually(web.running).Should(Equal(pods{v2: 4}))
			Expect(web.history().Created(image)).To(Equal(1))
		}

		submit(v1, "1m")
		Eventually(rollout).Should(beReady("revision 1"))
		submit(v2, "1m")
		Eventually(rollout).Should(beReady("revision 2"))
		Expect(hooks.phases()).To(Equal([]string{"batchFinalizing 1", "batchFinalizing 1", "batchFinalizing 2"}))

		submit(erring, "1m")
		expectStoppedAtOnePod(erring, "2 samples were bad", "is above 0.01")
		report := handleOf[v1alpha1.ClusterRolloutStatus](fleet.Hub, cluster1, rollout.now().Reference().WorkName()).now()
		Expect(report.Status.Releases[0].Gates).To(ConsistOf(And(HaveField("Breaches", v1alpha1.GateCount(2)), HaveField("Values", ContainElement(HavePrefix("0.33"))))))

		stopPrometheus()
		submit(v3, shortDeadline.String())
		expectStoppedAtOnePod(v3, "no value for 3s", "last sample: Error")
	})

	It("with no template, or an unknown variable, stall the release before any pod changes (E2)", func() {
		s := newSolo().install()
		s.release.RolloutPlan.RolloutBatches[2].CanaryMetric = []v1alpha1.CanaryMetric{{
			Name: "errors", TemplateRef: v1alpha1.LocalReference{Name: s.Name}, MetricsRange: v1alpha1.MetricsRange{Max: new(intstr.FromInt32(0))},
		}}
		s.submit(v2)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonInvalidSpec, "metric errors: templateRef", "not found"))

		template := &v1alpha1.MetricTemplate{ObjectMeta: s.web.ObjectMeta, Spec: v1alpha1.MetricTemplateSpec{
			Provider: v1alpha1.MetricProvider{Type: "prometheus", Address: newReceiver().URL}, Query: "{{ updatedPod }}",
		}}
		create(s.client(), template)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonInvalidSpec, "spec.query: {{ updatedPod }} is not a variable"))
		Expect(s.history().Created(v2)).To(BeZero())

		template.Spec.Query = "{{ updatedPods }}"
		Expect(s.client().Update(ctx, template)).To(Succeed())
		Eventually(s.status).Should(beProgressing("batch 3 of 3: metric errors"))
	})
})
