package route_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/agent/internal/controller"
	"github.com/fleetwave/fleetwave/agent/internal/route"
	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var scheme = controller.ManagerOptions().Scheme

// cluster has the route web, at generation 5, and the Services web and web-taken.
type cluster struct {
	*WithT
	t       *testing.T
	client  client.Client
	release v1alpha1.BatchRelease
}

func newCluster(t *testing.T, parents string) *cluster {
	c, web := &cluster{WithT: NewWithT(t), t: t}, &gatewayv1.HTTPRoute{}
	c.Expect(yaml.Unmarshal([]byte(`{metadata: {name: web, generation: 5, labels: {team: blue, tier: old}}, status: {parents: [`+parents+`]},
		spec: {parentRefs: [{name: public}], rules: [{backendRefs: [{name: web, weight: 1}]}]}}`), web)).To(Succeed())
	// The default tracker, which manages fields, is too slow to set up for each fuzz input.
	tracker := clienttesting.NewObjectTracker(scheme, serializer.NewCodecFactory(scheme).UniversalDecoder())
	c.client = fake.NewClientBuilder().WithScheme(scheme).WithObjectTracker(tracker).WithObjects(web,
		&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: corev1.ServiceSpec{Selector: map[string]string{"app": "web"}}},
		&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "web-taken"}}).Build()
	c.release.Name = "web"
	c.release.Spec.Traffic = &v1alpha1.Traffic{HTTPRoute: "web", Service: "web"}
	return c
}

func (c *cluster) observe() *route.Control {
	control, err := route.Observe(c.t.Context(), manifest.Clients{Cached: c.client, Live: c.client}, &c.release, nil)
	c.Expect(err).NotTo(HaveOccurred())
	return control
}

func (c *cluster) apply(order traffic.Order) {
	c.Expect(c.observe().Apply(c.t.Context(), order)).To(Succeed())
}

// put creates an object from YAML, in place of any of its name.
func (c *cluster) put(object client.Object, text string) {
	c.Expect(yaml.UnmarshalStrict([]byte(text), object)).To(Succeed())
	c.Expect(client.IgnoreNotFound(c.client.Delete(c.t.Context(), object))).To(Succeed())
	c.Expect(c.client.Create(c.t.Context(), object)).To(Succeed())
}

func (c *cluster) route() (web gatewayv1.HTTPRoute) {
	c.Expect(c.client.Get(c.t.Context(), client.ObjectKey{Name: "web"}, &web)).To(Succeed())
	return web
}

func TestOnlyTheNamedGatewaysVerdictCounts(t *testing.T) {
	entry := func(ref, generation string) string {
		return `{parentRef: {` + ref + `}, conditions: [{type: Accepted, status: "True", observedGeneration: ` + generation + `}]}, `
	}
	for parents, pending := range map[string]string{
		entry("name: other", "5"):  "gateway public has not taken up HTTPRoute web yet",
		entry("name: public", "4"): "gateway public has not accepted generation 5 of HTTPRoute web yet",
		entry("name: public, namespace: other", "1") + entry("name: public", "1") + entry("name: public", "5"): "",
	} {
		c := newCluster(t, parents)
		c.Expect(c.observe().Facts.Pending).To(Equal(pending))
	}
}

func TestTagsThatDoNotFitMakeTheRouteUnfit(t *testing.T) {
	c := newCluster(t, "")
	c.release.Spec.Traffic.Tags = make([]v1alpha1.TrafficTag, 16)
	c.Expect(c.observe().Facts.Unfit).To(ContainSubstring("would need 17 rules"))
}

func TestAServiceThatCannotBeMadeDoesNotStopTheWeights(t *testing.T) {
	c := newCluster(t, "")
	order := traffic.Order{
		Services: map[string]string{"web-taken": "v1"},
		Split:    &traffic.Split{Service: "web", Backends: []traffic.Backend{{Service: "v1", Percent: 100}}},
	}
	c.Expect(c.observe().Apply(t.Context(), order)).To(MatchError(ContainSubstring("writing Service web-taken")))
	c.Expect(c.route().Spec.Rules[0].BackendRefs).To(ContainElement(HaveField("Name", BeEquivalentTo("v1"))))
}

func TestARevertTakesBackTheManifestsLabelsAndNoOthers(t *testing.T) {
	c := newCluster(t, "")
	c.release.Spec.Route = &runtime.RawExtension{Raw: []byte(`{"metadata": {"labels": {"tier": "new", "added": "yes"}}}`)}
	c.release.Status.Stable = &v1alpha1.StableWorkload{Route: c.observe().Facts.AsWritten["web"], RouteName: "web"}
	c.apply(traffic.Order{Manifests: traffic.WantedManifests(c.release.Spec)})
	c.Expect(c.route().Labels).To(Equal(map[string]string{"team": "blue", "tier": "new", "added": "yes"}))
	c.apply(traffic.Order{Manifests: traffic.StableManifests(c.release.Status.Stable)})
	c.Expect(c.route().Labels).To(Equal(map[string]string{"team": "blue", "tier": "old"}))
}
