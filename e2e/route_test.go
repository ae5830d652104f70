package e2e_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// behind puts the workload behind a Service, and a route with these rules.
func (s *solo) behind(drainDelay time.Duration, rules ...gatewayv1.HTTPRouteRule) *gatewayv1.HTTPRoute {
	GinkgoHelper()
	route := newRoute(s.Namespace, rules...)
	create(s.client(), newService(s.Namespace, s.Name))
	create(s.client(), route.DeepCopy())
	s.release.Traffic = newTraffic(s.Name, drainDelay)
	return route
}

func toWeb() gatewayv1.HTTPRouteRule { return rule("/", backend("web", 1)) }

var _ = Describe("A route", func() {
	It("keeps all that is not ours, and a rule added in mid-release, through a release and an abort (H1)", func() {
		s := newSolo()
		newMockGateway(s.site)
		filtered := rule("/shop", backend("web", 300), backend("legacy", 100))
		filtered.Filters = []gatewayv1.HTTPRouteFilter{{
			Type: gatewayv1.HTTPRouteFilterRequestHeaderModifier, RequestHeaderModifier: &gatewayv1.HTTPHeaderFilter{Remove: []string{"Cookie"}},
		}}
		route := s.behind(0, toWeb(), filtered, rule("/old", backend("legacy", 1)))
		addRule := func(added gatewayv1.HTTPRouteRule) {
			route.Spec.Rules = append(route.Spec.Rules, added)
			s.route().edit(s.client(), func(live *gatewayv1.HTTPRoute) { live.Spec.Rules = append(live.Spec.Rules, added) })
		}

		s.install().submitUpTo(v2, 1, pods{v1: 9, v2: 1})
		addRule(rule("/late", backend("web", 1)))
		Eventually(s.weights).Should(Equal([]weights{{v1: 90, v2: 10}, {v1: 270, v2: 30, "legacy": 100}, {"legacy": 1}, {v1: 90, v2: 10}}))
		Expect(s.route().now().Spec.Rules[1].Filters).To(Equal(filtered.Filters))
		s.finish()
		s.expectRoute(route)

		s.submitUpTo(v3, 2, pods{v2: 5, v3: 5})
		addRule(rule("/later", backend("legacy", 1)))
		s.order(v1alpha1.AbortAnnotation)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonAborted, "reverted"))
		s.expectOn(v2)
		s.expectRoute(route)
	})

	It("holds every pod until a late gateway has accepted it and the drain delay is over (H3), and is restored on deletion (I3)", func() {
		const drainDelay = 1500 * time.Millisecond
		s := newSolo()
		gateway := newMockGateway(s.site)
		route := s.behind(drainDelay, toWeb())
		s.install().submitUpTo(v2, 1, pods{v1: 9, v2: 1})

		gateway.silent.Store(true)
		Expect(s.client().Delete(ctx, s.status.now())).To(Succeed())
		Eventually(s.weights).Should(Equal([]weights{{v1: 100}}))
		Eventually(s.status).Should(be(v1alpha1.ConditionReconciling, v1alpha1.ReasonDeleting, "pending: gateway public has not accepted generation"))
		Consistently(s.running, drainDelay+time.Second).Should(Equal(pods{v1: 10, v2: 1}))

		accepts := time.Now()
		gateway.silent.Store(false)
		Eventually(s.running).Should(Equal(pods{v1: 10}))
		Expect(time.Since(accepts)).To(BeNumerically(">", drainDelay))
		Eventually(s.status.exists).Should(BeFalse())
		s.expectOn(v1)
		s.expectRoute(route)
	})

	It("is shared by two releases of a fleet, which report their shares, however often OCM applies the work again (J1)", func() {
		a := newApp(cluster1)
		web, api := a.on(cluster1), newDeployment(a.name, "api", 4)
		newMockGateway(web)
		route := newRoute(a.name, rule("/", backend("web", 600), backend("api", 400)))
		second := newRoute(a.name, toWeb())
		second.Name = "second"
		a.add(api, newService(a.name, "web"), newService(a.name, "api"), route, second)
		a.spec.Releases = append(a.spec.Releases, newRelease(api))
		for i := range a.spec.Releases {
			a.spec.Releases[i].Traffic = newTraffic(a.spec.Releases[i].WorkloadRef.Name, 0)
		}
		a.release().Traffic.AdditionalHTTPRoutes = []string{second.Name}
		a.release().Traffic.Tags = []v1alpha1.TrafficTag{{Name: "inside", Visibility: v1alpha1.TagClusterLocal}}
		a.install()

		holdAt(&a.spec.Releases[0], 1)
		holdAt(&a.spec.Releases[1], 1)
		setImage(api, v3)
		route.Spec.Rules = append(route.Spec.Rules, rule("/new", backend("api", 1)))
		a.submit(v2)
		resynced := func() []weights {
			a.resync()
			return web.weights()
		}
		split := Equal([]weights{{v1: 480 + 300, v2: 120, v3: 100}, {v1: 75, v3: 25}})
		Eventually(resynced).Should(split)
		Consistently(resynced).Should(split)
		Expect(handleOf[gatewayv1.HTTPRoute](web.client(), a.name, second.Name).now().Spec.Rules[0].BackendRefs).To(HaveLen(3))
		Expect(web.reached("web-inside")).To(Equal(v2))
		share := func(tag string, role v1alpha1.RevisionRole, percent int32) OmegaMatcher {
			return And(HaveField("Tag", tag), HaveField("Role", role), HaveField("Percent", percent))
		}
		Eventually(a.report(cluster1)).Should(HaveField("Status.Releases", ContainElement(HaveField("Traffic",
			ConsistOf(share("", v1alpha1.RevisionStable, 80), share("", v1alpha1.RevisionLatest, 20), share("inside", v1alpha1.RevisionLatest, 100))))))

		holdAt(&a.spec.Releases[0], 0)
		holdAt(&a.spec.Releases[1], 0)
		a.apply()
		Eventually(func() (*v1alpha1.FleetRollout, error) {
			a.resync()
			return a.rollout()
		}).Should(beReady("revision 2"))
		web.expectRoute(route)

		By("taking a change to the route back with the pods")
		stable := route.DeepCopy()
		route.Spec.Rules = route.Spec.Rules[:1]
		failSoon(a.release())
		a.submit(broken)
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonHalted, "reverted"))
		Eventually(a.batchRelease(cluster1, 1)).Should(HaveField("Status.RollingState", v1alpha1.RolloutFailed))
		web.expectRoute(stable)
	})

	It("that is missing, lacks the Service, or is rejected moves no pod, and one that stays pending fails at the deadline", func() {
		s := newSolo().install()
		gateway := newMockGateway(s.site)
		gateway.rejects.Store(true)
		s.release.Traffic = newTraffic(s.Name, 0)
		s.submit(v2)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonRouteFailed, "has failed", "HTTPRoute web does not exist", "Service web does not exist"))

		create(s.client(), newService(s.Namespace, s.Name))
		route := newRoute(s.Namespace, rule("/", backend("other", 1)))
		create(s.client(), route.DeepCopy())
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonRouteFailed, "no backend for Service web", "gateway public rejects HTTPRoute web (UnsupportedValue"))

		gateway.silent.Store(true)
		route.Spec.Rules[0] = toWeb()
		s.route().edit(s.client(), func(live *gatewayv1.HTTPRoute) { live.Spec = route.Spec })
		Eventually(s.status).Should(beProgressing("the route is pending: gateway public has not accepted generation 2"))
		failSoon(&s.release)
		s.apply()
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonRouteFailed, "no progress for 3s", "pending", "reverted"))
		Expect(s.route().now().Generation).To(BeEquivalentTo(2))
		Expect(s.history().Created(v2)).To(BeZero())
	})

	It("is refused under a BackendTLSPolicy, keeps a named rule from its tag, and names a second route until that joins", func() {
		s := newSolo()
		newMockGateway(s.site)
		guarded := rule("/admin", backend("web", 1))
		guarded.Name = new(gatewayv1.SectionName("admin"))
		route, second := s.behind(0, guarded, toWeb()), newRoute(s.Namespace, toWeb())
		second.Name, second.Spec.Hostnames = "second", []gatewayv1.Hostname{"second.example.com"}
		create(s.client(), second.DeepCopy())
		secondSpec := func() gatewayv1.HTTPRouteSpec {
			return handleOf[gatewayv1.HTTPRoute](s.client(), s.Namespace, second.Name).now().Spec
		}
		written := secondSpec()
		policy := &gatewayv1.BackendTLSPolicy{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "tls"}}
		policy.Spec.TargetRefs = make([]gatewayv1.LocalPolicyTargetReferenceWithSectionName, 1)
		policy.Spec.TargetRefs[0].Kind, policy.Spec.TargetRefs[0].Name = "Service", "web"
		policy.Spec.Validation.Hostname, policy.Spec.Validation.WellKnownCACertificates = "web", new(gatewayv1.WellKnownCACertificatesSystem)
		Expect(s.client().Create(ctx, policy)).To(Succeed())
		s.release.Traffic.Tags = []v1alpha1.TrafficTag{{Name: "preview"}}
		s.release.RolloutPlan.RolloutBatches[0].TrafficPercent = new(int32(0))
		holdAt(&s.install().release, 1)

		s.submit(v2)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonRouteFailed, "BackendTLSPolicy tls of Service web would not apply"))
		Expect(s.route().now().Generation).To(BeEquivalentTo(1))
		Expect(s.client().Delete(ctx, policy)).To(Succeed())
		Eventually(s.status).Should(beProgressing("pausing", "from HTTPRoute second", "tags skip rule admin of HTTPRoute web"))
		Expect(s.weights()).To(Equal([]weights{{v1: 100}, {v1: 100}, {v2: 1}}))
		Expect(s.route().now().Spec.Rules[2].Matches).To(ConsistOf(HaveField("Path.Value", HaveValue(Equal("/")))))

		generation := s.route().now().Generation
		s.release.Traffic.AdditionalHTTPRoutes = []string{second.Name}
		s.apply()
		Eventually(secondSpec).Should(HaveField("Rules", Equal(s.route().now().Spec.Rules[1:])))
		Eventually(s.status).Should(HaveField("Status.TrafficWarnings", ConsistOf(HavePrefix("tags skip"))))
		Expect(s.route().now().Generation).To(Equal(generation))
		s.finish()
		s.expectRoute(route)
		Expect(secondSpec()).To(Equal(written))
	})

	It("on a cluster with no Gateway API stalls only the release that names it", func() {
		s := newSoloOn(cluster3, deployments).install()
		create(s.client(), newService(s.Namespace, s.Name))
		s.release.Traffic = newTraffic(s.Name, 0)
		s.submit(v2)
		Eventually(s.status).Should(beStalled(v1alpha1.ReasonRouteFailed, "this cluster has no Gateway API"))
		s.release.Traffic = nil
		s.finish()
	})

	It("follows the example traffic.yaml", func() {
		const image = "example.com/front:v1"
		front := site{Cluster: cluster2, Namespace: metav1.NamespaceDefault, Name: "front"}
		release := handleOf[v1alpha1.BatchRelease](front.client(), front.Namespace, front.Name)
		newMockGateway(front)
		DeferCleanup(func() { kubectl(cluster2, "delete", "deployment", front.Name) })
		submit := func(to string, more ...string) {
			applyExample(cluster2, "traffic.yaml", append(more, image, to, "rolloutDuration: 5m", "rolloutDuration: 3s", "drainDelay: 10s", "drainDelay: 0s")...)
		}
		submit(v1)
		Eventually(release).Should(beReady())

		submit(v2)
		Eventually(release).Should(beProgressing("batch 1 of 3", "pausing for 10m0s; 0% of traffic"))
		Expect(front.weights()).To(Equal([]weights{{v1: 100}, {v2: 1}}))
		Expect(front.reached("front-preview")).To(Equal(v2))
		submit(v2, "pause: 10m", "pause: 0s")
		Eventually(release).Should(beProgressing("batch 2 of 3", "pausing for 5m0s; 1% of traffic"))
		submit(v2, "pause: 10m", "pause: 0s", "pause: 5m", "pause: 0s")
		Eventually(release).Should(beReady("3 batches"))
		Expect(handleOf[corev1.Service](front.client(), front.Namespace, "front-preview").exists()).To(BeFalse())
	})
})
