package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// label gives a cluster labels, such as "env=staging", until the spec ends.
func label(cluster string, labels ...string) {
	GinkgoHelper()
	kubectl("hub", append([]string{"label", "--overwrite", "managedcluster", cluster}, labels...)...)
	removals := regexp.MustCompile(`=\S*`).ReplaceAllString(strings.Join(labels, " "), "-")
	DeferCleanup(func() {
		kubectl("hub", append([]string{"label", "managedcluster", cluster}, strings.Fields(removals)...)...)
	})
}

// approve waits until the rollout asks for an approval, and gives it as the message says.
func approve(rollout handle[*v1alpha1.FleetRollout], phrase string) {
	GinkgoHelper()
	Eventually(rollout).Should(be(v1alpha1.ConditionReconciling, v1alpha1.ReasonAwaitingApproval, phrase))
	_, command, _ := strings.Cut(meta.FindStatusCondition(rollout.now().Status.Conditions, v1alpha1.ConditionReady).Message, ": fleetwave ")
	cli(0, "hub", "", strings.Fields(command)...)
}

var _ = Describe("Stages", func() {
	It("of stages.yaml wait for a missing value and an approval, and release a changed label in waves (L3)", func() {
		rollout := handleOf[v1alpha1.FleetRollout](fleet.Hub, metav1.NamespaceDefault, "ledger")
		staging, production := site{Cluster: cluster3, Namespace: metav1.NamespaceDefault, Name: "ledger"}, site{Cluster: cluster4, Namespace: metav1.NamespaceDefault, Name: "ledger"}
		label(cluster3, "env=staging", "region=eu")
		label(cluster4, "env=production", "size=small")
		applyExample("hub", "stages.yaml")
		Eventually(rollout).Should(beStalled(v1alpha1.ReasonInvalidSpec, "cluster4: spec.overrides[0].patch[0].value", "cluster.labels.region"))
		Expect(staging.livePods()).To(BeEmpty())

		label(cluster4, "region=us")
		approve(rollout, "stage production")
		Eventually(rollout).Should(beReady("2 of 2"))
		Expect(staging.reading("SITE")()).To(Equal(pods{"cluster3.eu": 3}))
		Expect(production.reading("SITE")()).To(Equal(pods{"cluster4.us": 2}))

		label(cluster3, "region=ap")
		label(cluster4, "region=ap")
		Eventually(staging.reading("SITE")).Should(Equal(pods{"cluster3.ap": 3}))
		Eventually(rollout).Should(be(v1alpha1.ConditionReconciling, v1alpha1.ReasonAwaitingApproval))
		Expect(production.reading("SITE")()).To(Equal(pods{"cluster4.us": 2}))
		kubectl("hub", "annotate", "fleetrollout", "ledger", v1alpha1.AbortAnnotation+"="+rollout.now().Status.Attempt.ID)
		Eventually(rollout).Should(beStalled(v1alpha1.ReasonRolledBack))
		Eventually(staging.reading("SITE")).Should(Equal(pods{"cluster3.eu": 3}))
	})

	It("of a rollout that uses every field run to completion", SpecPriority(1), func() {
		hooks, queries := newReceiver(), &sync.Map{}
		prometheus := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			query, value := r.FormValue("query"), 0
			if queries.Store(query, true); strings.HasPrefix(query, "checkouts") {
				value = 1
			}
			fmt.Fprintf(w, `{"status": "success", "data": {"resultType": "scalar", "result": [0, "%d"]}}`, value)
		}))
		DeferCleanup(prometheus.Close)
		inDefault := func(name string) metav1.ObjectMeta {
			return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}
		}
		create(fleet.Hub, &v1alpha1.MetricTemplate{ObjectMeta: inDefault("fleet-checkouts"), Spec: v1alpha1.MetricTemplateSpec{
			Provider: v1alpha1.MetricProvider{Type: "prometheus", Address: prometheus.URL}, Query: `checkouts{cluster=~"{{ updatedClusters }}"}`,
		}})
		create(fleet.Hub, &clusterv1beta1.Placement{ObjectMeta: inDefault("staging"), Spec: clusterv1beta1.PlacementSpec{Predicates: only(cluster1)}})
		production := &clusterv1beta1.Placement{ObjectMeta: inDefault("production"), Spec: clusterv1beta1.PlacementSpec{Predicates: only(cluster2, cluster4)}}
		production.Spec.DecisionStrategy.GroupStrategy.DecisionGroups = []clusterv1beta1.DecisionGroup{
			{GroupName: "canary", ClusterSelector: clusterv1beta1.GroupClusterSelector{LabelSelector: named(cluster2)}},
		}
		create(fleet.Hub, production)
		label(cluster4, "size=small")
		sizes := map[string]int{cluster1: 10, cluster2: 10, cluster4: 2}
		web := func(cluster string) site { return site{Cluster: cluster, Namespace: "shop", Name: "web"} }
		for cluster := range sizes {
			newMockGateway(web(cluster))
		}

		content, err := os.ReadFile("testdata/full.yaml")
		Expect(err).NotTo(HaveOccurred())
		full := strings.NewReplacer("http://smoke.shop", hooks.URL, "http://prometheus.monitoring:9090", prometheus.URL,
			"minSuccessTime: 10m", "minSuccessTime: 1s", "interval: 5m", "interval: 1s", "interval: 1m", "interval: 1s", "pause: 2m", "pause: 1s",
			"instanceInterval: 10", "instanceInterval: 0", "rolloutDuration: 5m", "rolloutDuration: 0s\n      drainDelay: 0s").Replace(string(content))
		rollout := handleOf[v1alpha1.FleetRollout](fleet.Hub, metav1.NamespaceDefault, "shop")
		DeferCleanup(func() { kubectl("hub", "delete", "fleetrollout", "shop") })
		for revision, manifest := range []string{strings.ReplaceAll(full, ":v2", ":v1"), full} {
			Expect(fleet.Kubectl(ctx, "hub", manifest, "apply", "--filename=-")).Error().NotTo(HaveOccurred())
			approve(rollout, "group 0")
			approve(rollout, "group 1")
			Eventually(rollout).Should(beReady(fmt.Sprint("revision ", revision+1, ": 3 of 3")))
		}
		for cluster, size := range sizes {
			Eventually(web(cluster).running).Should(Equal(pods{"example.com/web:v2": size}))
			web(cluster).expectRoute(&gatewayv1.HTTPRoute{Spec: gatewayv1.HTTPRouteSpec{
				CommonRouteSpec: gatewayv1.CommonRouteSpec{ParentRefs: []gatewayv1.ParentReference{{Name: "public", Namespace: new(gatewayv1.Namespace("default"))}}},
				Rules:           []gatewayv1.HTTPRouteRule{toWeb()},
			}})
		}
		Expect(hooks.received()).To(HaveLen(3 + 3*3))
		for _, clusters := range []string{"cluster1|cluster2", "cluster1|cluster2|cluster4"} {
			_, asked := queries.Load(`checkouts{cluster=~"` + clusters + `"}`)
			Expect(asked).To(BeTrue(), clusters)
		}
	})
})
