package e2e_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/island"
)

// installed has the clusters that were given Gateway API's CRDs.
var installed = map[string]bool{}

// installGatewayAPI takes the CRDs from their Go module. It is never for the third cluster.
func installGatewayAPI(cluster string) {
	GinkgoHelper()
	if installed[cluster] {
		return
	}
	dir, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api").Output()
	Expect(err).NotTo(HaveOccurred())
	crds, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(dir)), "config/crd/standard/gateway.networking.k8s.io_[^v]*.yaml"))
	Expect(err).NotTo(HaveOccurred())
	for _, path := range crds {
		crd, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		// Traefik needs the kind TLSRoute, which has a rule that Kubernetes 1.30 cannot compile. No spec makes one.
		text := strings.ReplaceAll(string(crd), "!isIP(h)", "true")
		Expect(fleet.Kubectl(ctx, cluster, text, "create", "--filename", "-")).To(say("created"))
	}
	kubectl(cluster, "wait", "--for=condition=Established", "--filename", strings.Join(crds, ","))
	installed[cluster] = true
}

func newService(namespace, name string) *corev1.Service {
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: corev1.ServiceSpec{
		Selector: map[string]string{"app": name}, Ports: []corev1.ServicePort{{Name: "http", Port: 80, TargetPort: intstr.FromInt32(island.PodPort)}},
	}}
}

func backend(service string, weight int32) gatewayv1.HTTPBackendRef {
	return gatewayv1.HTTPBackendRef{BackendRef: gatewayv1.BackendRef{
		Weight: &weight, BackendObjectReference: gatewayv1.BackendObjectReference{Name: gatewayv1.ObjectName(service), Port: new(gatewayv1.PortNumber(80))},
	}}
}

func rule(path string, backends ...gatewayv1.HTTPBackendRef) gatewayv1.HTTPRouteRule {
	return gatewayv1.HTTPRouteRule{Matches: []gatewayv1.HTTPRouteMatch{{Path: &gatewayv1.HTTPPathMatch{Value: &path}}}, BackendRefs: backends}
}

// newRoute is called web, and belongs to the gateway public.
func newRoute(namespace string, rules ...gatewayv1.HTTPRouteRule) *gatewayv1.HTTPRoute {
	route := &gatewayv1.HTTPRoute{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "web"}}
	route.Spec.ParentRefs, route.Spec.Rules = []gatewayv1.ParentReference{{Name: "public"}}, rules
	return route
}

func newTraffic(service string, drainDelay time.Duration) *v1alpha1.Traffic {
	return &v1alpha1.Traffic{HTTPRoute: "web", Service: service, DrainDelay: &metav1.Duration{Duration: drainDelay}}
}

func (s site) route() handle[*gatewayv1.HTTPRoute] {
	return handleOf[gatewayv1.HTTPRoute](s.client(), s.Namespace, "web")
}

// reached returns the image of the workload's pods that a Service selects, or else the Service's name.
func (s site) reached(service string) string {
	found, err := handleOf[corev1.Service](s.client(), s.Namespace, service)()
	if err != nil || found.Labels[v1alpha1.HeldByLabel] == "" {
		return service
	}
	var list corev1.PodList
	Expect(s.client().List(ctx, &list, client.InNamespace(s.Namespace), client.MatchingLabels(found.Spec.Selector))).To(Succeed())
	if len(list.Items) == 0 {
		return service
	}
	return list.Items[0].Spec.Containers[0].Image
}

// weights are those of one rule, by what each backend reaches.
type weights = map[string]int32

func (s site) weights() (rules []weights) {
	for _, rule := range s.route().now().Spec.Rules {
		found := weights{}
		for _, b := range rule.BackendRefs {
			if *b.Weight > 0 {
				found[s.reached(string(b.Name))] += *b.Weight
			}
		}
		rules = append(rules, found)
	}
	return rules
}

// expectRoute checks that the route is what its manifest alone would have made, and that no Service of a release is left.
func (s site) expectRoute(manifest *gatewayv1.HTTPRoute) {
	GinkgoHelper()
	plain := &gatewayv1.HTTPRoute{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "plain"}, Spec: *manifest.Spec.DeepCopy()}
	Expect(s.client().Create(ctx, plain, client.DryRunAll)).To(Succeed())
	Expect(s.route()()).To(And(HaveField("Spec", plain.Spec), HaveField("Annotations", Not(HaveKey(HavePrefix("fleetwave.io/"))))))
	Expect(s.kubectl("get", "services", "--output=name", "--selector", v1alpha1.HeldByLabel)).To(BeEmpty())
}

// mockGateway gives each route of a namespace a verdict, and carries no request.
type mockGateway struct{ silent, rejects atomic.Bool }

func newMockGateway(s site) *mockGateway {
	installGatewayAPI(s.Cluster)
	g := &mockGateway{}
	running, end := context.WithCancel(ctx)
	DeferCleanup(func() { end() })
	// A call that fails is made again in the next round.
	go wait.UntilWithContext(running, func(ctx context.Context) {
		var routes gatewayv1.HTTPRouteList
		if g.silent.Load() || s.client().List(ctx, &routes, client.InNamespace(s.Namespace)) != nil {
			return
		}
		for _, route := range routes.Items {
			verdict := metav1.Condition{Type: "Accepted", Status: metav1.ConditionTrue, Reason: "Accepted", ObservedGeneration: route.Generation, LastTransitionTime: route.CreationTimestamp}
			if g.rejects.Load() {
				verdict.Status, verdict.Reason = metav1.ConditionFalse, "UnsupportedValue"
			}
			parents := []gatewayv1.RouteParentStatus{{ParentRef: route.Spec.ParentRefs[0], ControllerName: "example.com/mock", Conditions: []metav1.Condition{verdict}}}
			if !equality.Semantic.DeepEqual(route.Status.Parents, parents) {
				route.Status.Parents = parents
				_ = s.client().Status().Update(ctx, &route)
			}
		}
	}, 100*time.Millisecond)
	return g
}
