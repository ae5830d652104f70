package long_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/gateway"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
	"github.com/fleetwave/fleetwave/e2e/internal/webhook"
)

var _ = Describe("Stages", SpecPriority(1), func() {
	It("of a rollout that uses every field run to completion", func() {
		bed.Own("shop")
		hooks := webhook.NewReceiver()
		queries := &sync.Map{}
		prometheus := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			query := r.FormValue("query")
			value := 0
			queries.Store(query, true)
			if strings.HasPrefix(query, "checkouts") {
				value = 1
			}
			fmt.Fprintf(w, `{"status": "success", "data": {"resultType": "scalar", "result": [0, "%d"]}}`, value)
		}))
		DeferCleanup(prometheus.Close)
		inDefault := func(name string) metav1.ObjectMeta {
			return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}
		}
		bed.Create(bed.Fleet.Hub, &v1alpha1.MetricTemplate{ObjectMeta: inDefault("fleet-checkouts"), Spec: v1alpha1.MetricTemplateSpec{
			Provider: v1alpha1.MetricProvider{Type: "prometheus", Address: prometheus.URL}, Query: `checkouts{cluster=~"{{ updatedClusters }}"}`,
		}})
		bed.Create(bed.Fleet.Hub, sample.Placement("staging", cluster1))
		production := sample.Placement("production", cluster2, cluster4)
		production.Spec.DecisionStrategy.GroupStrategy.DecisionGroups = []clusterv1beta1.DecisionGroup{
			{GroupName: "canary", ClusterSelector: clusterv1beta1.GroupClusterSelector{LabelSelector: sample.Named(cluster2)}},
		}
		bed.Create(bed.Fleet.Hub, production)
		bed.LabelCluster(cluster4, "size=small")
		sizes := map[string]int{cluster1: 10, cluster2: 10, cluster4: 2}
		web := func(cluster string) site.Site { return site.Site{Cluster: cluster, Namespace: "shop", Name: "web"} }
		for cluster := range sizes {
			gateway.NewMock(web(cluster))
		}

		content, err := os.ReadFile("testdata/full.yaml")
		Expect(err).NotTo(HaveOccurred())
		full := strings.NewReplacer("http://smoke.shop", hooks.URL, "http://prometheus.monitoring:9090", prometheus.URL,
			"minSuccessTime: 10m", "minSuccessTime: 1s", "interval: 5m", "interval: 1s", "interval: 1m", "interval: 1s", "pause: 2m", "pause: 1s",
			"instanceInterval: 10", "instanceInterval: 0", "rolloutDuration: 5m", "rolloutDuration: 0s\n      drainDelay: 0s",
		).Replace(string(content))
		rollout := handle.Of[v1alpha1.FleetRollout](bed.Fleet.Hub, metav1.NamespaceDefault, "shop")
		DeferCleanup(func() { bed.Kubectl("hub", "delete", "fleetrollout", "shop") })
		for revision, manifest := range []string{strings.ReplaceAll(full, ":v2", ":v1"), full} {
			Expect(bed.Fleet.Kubectl(ctx, "hub", manifest, "apply", "--filename=-")).Error().NotTo(HaveOccurred())
			app.Approve(rollout, "group 0")
			app.Approve(rollout, "group 1")
			Eventually(rollout).Should(be.Ready(fmt.Sprint("revision ", revision+1, ": 3 of 3")))
		}
		for cluster, size := range sizes {
			Eventually(web(cluster).Running).Should(Equal(pods{"example.com/web:v2": size}))
			web(cluster).ExpectRoute(&gatewayv1.HTTPRoute{Spec: gatewayv1.HTTPRouteSpec{
				CommonRouteSpec: gatewayv1.CommonRouteSpec{
					ParentRefs: []gatewayv1.ParentReference{{Name: "public", Namespace: new(gatewayv1.Namespace("default"))}},
				},
				Rules: []gatewayv1.HTTPRouteRule{sample.ToWeb()},
			}})
		}
		Expect(hooks.Received()).To(HaveLen(3 + 3*3))
		for _, clusters := range []string{"cluster1|cluster2", "cluster1|cluster2|cluster4"} {
			_, asked := queries.Load(`checkouts{cluster=~"` + clusters + `"}`)
			Expect(asked).To(BeTrue(), clusters)
		}
	})
})
