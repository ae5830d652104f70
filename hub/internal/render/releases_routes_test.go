package render_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

func gatewayObject(kind, namespace, name, spec string) string {
	return fmt.Sprintf(`{apiVersion: gateway.networking.k8s.io/v1, kind: %s, metadata: {namespace: %s, name: %s}, spec: {%s}}`,
		kind, namespace, name, spec)
}

func routed(traffic string, manifests ...string) *v1alpha1.FleetRollout {
	rollout := fixture.Releasing(append([]string{fixture.Deployment("v1")}, manifests...)...)
	rollout.Spec.Releases[0].Traffic = fixture.Decode[*v1alpha1.Traffic](`{service: web, httpRoute: front, ` + traffic + `}`)
	return rollout
}

func TestEachRouteOfAReleaseIsLeftToTheAgent(t *testing.T) {
	g := NewWithT(t)
	rollout := routed("additionalHTTPRoutes: [admin, external]", gatewayObject("HTTPRoute", "shop", "admin", "hostnames: [admin]"))
	w := firstWork(g, rollout)
	admin := workv1.ResourceIdentifier{Group: "gateway.networking.k8s.io", Resource: "httproutes", Namespace: "shop", Name: "admin"}
	g.Expect(config(w, admin).UpdateStrategy).To(HaveField("Type", workv1.UpdateStrategyTypeCreateOnly))
	spec := fixture.Decode[v1alpha1.BatchRelease](manifest(w, 2)).Spec
	g.Expect(spec).To(And(HaveField("Route", BeNil()), HaveField("AdditionalRoutes", ConsistOf(
		And(HaveField("Name", "admin"), HaveField("Manifest.Raw", ContainSubstring(`["admin"]`)))))))
}

func TestARollbackWaitsForNoRouteOfALaterRevision(t *testing.T) {
	g := NewWithT(t)
	baseline := routed("additionalHTTPRoutes: [external]", gatewayObject("HTTPRoute", "shop", "admin", ""))
	live := routed("additionalHTTPRoutes: [admin, external, later]")
	in := render.Input{Revision: content(g, baseline), Releases: live.Spec.Releases, Outdated: true, Haste: render.RollingBack}
	g.Expect(releaseAt(work(g, in, render.Work{}, nil), 2).Traffic.HTTPRoutes()).To(Equal([]string{"front", "admin", "external"}))
}

func TestWhatASplitWouldMissInTheTemplateIsNamed(t *testing.T) {
	const toWeb = "rules: [{backendRefs: [{name: web, port: 80, weight: 1}]}]"
	g := NewWithT(t)
	rollout := routed("additionalHTTPRoutes: [second], taggedRules: [shop], tags: [{name: preview}, {name: inner, visibility: ClusterLocal}]",
		gatewayObject("HTTPRoute", "shop", "front",
			"rules: [{name: admin, backendRefs: [{name: web}]}, {name: shop, backendRefs: [{name: web}]}]"),
		gatewayObject("HTTPRoute", "shop", "second", toWeb),
		gatewayObject("HTTPRoute", "shop", "third", toWeb),
		gatewayObject("HTTPRoute", "other", "namesake", toWeb),
		gatewayObject("HTTPRoute", "other", "second", "rules: [{backendRefs: [{name: web, namespace: shop}]}]"),
		gatewayObject("GRPCRoute", "shop", "front", toWeb),
		gatewayObject("BackendTLSPolicy", "shop", "tls", `targetRefs: [{group: "", kind: Service, name: web}]`),
		gatewayObject("BackendTLSPolicy", "shop", "api", `targetRefs: [{group: "", kind: Service, name: api}]`))
	g.Expect(content(g, rollout).TrafficWarnings()).To(HaveExactElements(
		HavePrefix("spec.releases[0].traffic: tags skip rule admin of HTTPRoute shop/front"),
		MatchRegexp("HTTPRoute shop/third also sends to Service web.*additionalHTTPRoutes"),
		MatchRegexp("HTTPRoute other/second also sends.*only an HTTPRoute in the workload's namespace"),
		ContainSubstring("GRPCRoute shop/front also sends"),
		ContainSubstring("BackendTLSPolicy shop/tls applies to Service web")))
	rollout.Spec.Releases[0].Traffic = nil
	g.Expect(content(g, rollout).TrafficWarnings()).To(BeEmpty())
}
