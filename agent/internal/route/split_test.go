package route_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	gatewayv1alpha3 "sigs.k8s.io/gateway-api/apis/v1alpha3"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var stable, canary = traffic.RevisionService("web", "v1"), traffic.RevisionService("web", "v2")

func pinned(tags ...traffic.Tag) traffic.Order {
	return traffic.Order{
		Label: "revision", Services: map[string]string{stable: "v1"},
		Split: &traffic.Split{Service: "web", Backends: []traffic.Backend{{Service: stable, Percent: 100}}, Tags: tags},
	}
}

func TestACopyOfANamedRuleStaysOnlyIfItIsAskedFor(t *testing.T) {
	c := newCluster(t, "")
	c.release.Spec.Traffic.Tags = []v1alpha1.TrafficTag{{Name: "preview"}}
	// An agent that knew no taggedRules has written this.
	c.put(&gatewayv1.HTTPRoute{}, `{metadata: {name: web, annotations: {fleetwave.io/splits: '{"web": {"service": "web",
		"backends": [{"service": "`+stable+`", "percent": 100}], "tags": [{"name": "preview", "service": "`+canary+`"}]}}'}},
		spec: {rules: [{name: admin, backendRefs: [{name: web, weight: 0}, {name: `+stable+`, weight: 100}]},
		{matches: [{headers: [{name: Fleetwave-Tag, value: preview}]}], backendRefs: [{name: `+canary+`, weight: 1}]}]}}`)
	facts := c.observe().Facts
	c.Expect(facts).To(And(HaveField("Intact", false),
		HaveField("Untagged", ConsistOf(HavePrefix("tags skip rule admin of HTTPRoute web")))))
	c.apply(traffic.Order{Split: facts.Split})
	c.Expect(c.route().Spec.Rules).To(ConsistOf(HaveField("Name", HaveValue(BeEquivalentTo("admin")))))
	c.Expect(c.observe().Facts.Intact).To(BeTrue())

	c.release.Spec.Traffic.TaggedRules = []string{"admin"}
	facts.Split.TaggedRules = []string{"admin"}
	c.apply(traffic.Order{Split: facts.Split})
	c.Expect(c.route().Spec.Rules).To(HaveLen(2))
	c.Expect(c.observe().Facts).To(And(HaveField("Intact", true), HaveField("Untagged", BeEmpty())))
}

func TestATagTakesNoRequestFromAnotherRoute(t *testing.T) {
	const forStaff = `rules: [{matches: [{headers: [{name: staff, value: "yes"}]}]}]`
	for other, rules := range map[string]int{
		`parentRefs: [{name: public}], ` + forStaff:                                   1,
		`parentRefs: [{name: public, sectionName: https}], ` + forStaff:               1,
		`parentRefs: [{name: internal}], ` + forStaff:                                 2,
		`parentRefs: [{name: public}], hostnames: [admin.example.com], ` + forStaff:   2,
		`parentRefs: [{name: public}], rules: [{matches: [{path: {value: /admin}}]}]`: 2,
	} {
		c := newCluster(t, "")
		c.release.Spec.Traffic.Tags = []v1alpha1.TrafficTag{{Name: "preview"}}
		c.put(&gatewayv1.HTTPRoute{}, `{metadata: {name: admin}, spec: {`+other+`}}`)
		c.apply(pinned(traffic.Tag{Name: "preview", Service: canary}))
		c.Expect(c.route().Spec.Rules).To(HaveLen(rules), other)
		c.Expect(c.observe().Facts).To(And(HaveField("Intact", true), HaveField("Untagged", HaveLen(2-rules))), other)
	}
}

func TestARouteIsNamedUntilItJoinsAndPutBackWhenItLeaves(t *testing.T) {
	c, admin := newCluster(t, ""), &gatewayv1.HTTPRoute{}
	backends := func() []gatewayv1.HTTPBackendRef {
		c.Expect(c.client.Get(t.Context(), client.ObjectKey{Name: "admin"}, admin)).To(Succeed())
		return admin.Spec.Rules[0].BackendRefs
	}
	c.put(admin, `{metadata: {name: admin}, spec: {rules: [{backendRefs: [{name: web, weight: 1}]}]}}`)
	c.put(&gatewayv1.HTTPRoute{}, `{metadata: {name: api}, spec: {rules: [{backendRefs: [{name: api}]}]}}`)
	c.release.Status.Traffic = &v1alpha1.TrafficStatus{HTTPRoute: "web", Service: "web"}
	c.apply(pinned())
	c.Expect(c.observe().Facts).To(And(HaveField("Intact", true), HaveField("LeftOut", ConsistOf(ContainSubstring("HTTPRoute admin, which")))))
	c.Expect(backends()).To(HaveLen(1))

	c.release.Spec.Traffic.AdditionalHTTPRoutes = []string{"admin", "gone"}
	c.Expect(c.observe().Facts).To(And(HaveField("Intact", false), HaveField("LeftOut", BeEmpty()),
		HaveField("Failed", "HTTPRoute gone does not exist")))
	c.apply(pinned())
	c.Expect(c.observe().Facts.Intact).To(BeTrue())
	c.Expect(backends()).To(Equal(c.route().Spec.Rules[0].BackendRefs))

	c.release.Spec.Traffic.AdditionalHTTPRoutes = nil
	c.release.Status.Traffic.AdditionalHTTPRoutes = []string{"admin", "gone"}
	c.Expect(c.observe().Facts).To(And(HaveField("Intact", false), HaveField("Failed", "")))
	c.apply(pinned())
	c.Expect(c.observe().Facts.Intact).To(BeTrue())
	c.Expect(backends()).To(HaveLen(1))
	c.Expect(admin.Annotations).To(BeEmpty())
	c.Expect(c.route().Spec.Rules[0].BackendRefs).To(HaveLen(2))
}

func TestARevisionsServiceSpeaksTheSameProtocol(t *testing.T) {
	c, service := newCluster(t, ""), &corev1.Service{}
	c.release.Status.Traffic = &v1alpha1.TrafficStatus{HTTPRoute: "web", Service: "web"}
	follow := func(annotations string) map[string]string {
		c.put(&corev1.Service{}, `{metadata: {name: web, annotations: {`+annotations+`}},
			spec: {selector: {app: web}, ports: [{port: 80, appProtocol: kubernetes.io/h2c}]}}`)
		c.apply(pinned())
		c.Expect(c.client.Get(t.Context(), client.ObjectKey{Name: stable}, service)).To(Succeed())
		return service.Annotations
	}
	c.Expect(follow(`konghq.com/protocol: grpc, konghq.com/plugins: login, config.linkerd.io/opaque-ports: "80",
		cloud.google.com/app-protocols: x, external-dns.alpha.kubernetes.io/hostname: shop.example.com,
		prometheus.io/scrape: "true", meta.helm.sh/release-name: shop`)).To(Equal(
		map[string]string{
			"konghq.com/protocol": "grpc", "konghq.com/plugins": "login", "config.linkerd.io/opaque-ports": "80",
			"cloud.google.com/app-protocols": "x",
		}))
	c.Expect(service.Spec.Ports).To(ConsistOf(HaveField("AppProtocol", HaveValue(Equal("kubernetes.io/h2c")))))
	c.Expect(follow(`konghq.com/protocol: https`)).To(Equal(map[string]string{"konghq.com/protocol": "https"}))
}

func TestABackendTLSPolicyForARoutedPortMakesTheRouteUnfit(t *testing.T) {
	policy := func(target string) string {
		return `{metadata: {name: tls}, spec: {targetRefs: [{kind: Service, ` + target + `}]}}`
	}
	c := newCluster(t, "")
	c.put(&corev1.Service{}, `{metadata: {name: web},
		spec: {selector: {app: web}, ports: [{name: https, port: 443}, {name: admin, port: 8443}]}}`)
	c.put(&gatewayv1.HTTPRoute{}, `{metadata: {name: web}, spec: {rules: [{backendRefs: [{name: web, port: 443}]}]}}`)
	unfit := HavePrefix("BackendTLSPolicy tls of Service web would not apply")
	for target, want := range map[string]OmegaMatcher{
		"name: web": unfit, "name: web, sectionName: https": unfit, "name: web, sectionName: admin": BeEmpty(), "name: api": BeEmpty(),
	} {
		c.put(&gatewayv1.BackendTLSPolicy{}, policy(target))
		c.Expect(c.observe().Facts.Unfit).To(want, target)
	}

	var refusal error
	c.client = interceptor.NewClient(c.client.(client.WithWatch), interceptor.Funcs{
		List: func(ctx context.Context, next client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
			if _, current := list.(*gatewayv1.BackendTLSPolicyList); current {
				return refusal
			}
			return next.List(ctx, list, options...)
		},
	})
	refusal = &meta.NoKindMatchError{}
	c.Expect(c.observe().Facts.Unfit).To(BeEmpty())
	c.put(&gatewayv1alpha3.BackendTLSPolicy{}, policy("name: web"))
	c.Expect(c.observe().Facts.Unfit).To(unfit)
	refusal = apierrors.NewForbidden(schema.GroupResource{}, "", nil)
	c.Expect(c.observe().Facts.Unfit).To(ContainSubstring("may not list"))
}

func TestAnUnfitRouteThatJoinsASplitIsNotPinned(t *testing.T) {
	c, admin := newCluster(t, ""), &gatewayv1.HTTPRoute{}
	backends := func() []gatewayv1.HTTPBackendRef {
		c.apply(pinned())
		c.Expect(c.client.Get(t.Context(), client.ObjectKey{Name: "admin"}, admin)).To(Succeed())
		return admin.Spec.Rules[0].BackendRefs
	}
	secure := func(port string) {
		c.put(&gatewayv1.BackendTLSPolicy{}, `{metadata: {name: tls},
			spec: {targetRefs: [{kind: Service, name: web, sectionName: `+port+`}]}}`)
	}
	c.put(&corev1.Service{}, `{metadata: {name: web},
		spec: {selector: {app: web}, ports: [{name: http, port: 80}, {name: admin, port: 8443}]}}`)
	c.put(&gatewayv1.HTTPRoute{}, `{metadata: {name: web}, spec: {rules: [{backendRefs: [{name: web, port: 80, weight: 1}]}]}}`)
	c.put(admin, `{metadata: {name: admin}, spec: {rules: [{backendRefs: [{name: web, port: 8443, weight: 1}]}]}}`)
	secure("admin")
	c.release.Status.Traffic = &v1alpha1.TrafficStatus{HTTPRoute: "web", Service: "web"}
	c.apply(pinned())

	c.release.Spec.Traffic.AdditionalHTTPRoutes = []string{"admin"}
	c.Expect(backends()).To(HaveLen(1))
	c.Expect(c.route().Spec.Rules[0].BackendRefs).To(HaveLen(2))
	c.Expect(c.observe().Facts).To(And(HaveField("Unfit", HavePrefix("BackendTLSPolicy tls")), HaveField("Intact", true)))

	secure("other")
	c.Expect(backends()).To(HaveLen(2))
	secure("admin")
	c.Expect(backends()).To(HaveLen(2), "a route that has the split keeps it")
}
