package agent_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/example"
	"github.com/fleetwave/fleetwave/e2e/internal/gateway"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
	"github.com/fleetwave/fleetwave/e2e/internal/solo"
)

var _ = Describe("A route", func() {
	It("keeps all that is not ours, and a rule added in mid-release, through a release and an abort", func() {
		s := solo.New()
		gateway.NewMock(s.Site)
		filtered := sample.Rule("/shop", sample.Backend("web", 300), sample.Backend("legacy", 100))
		filtered.Filters = []gatewayv1.HTTPRouteFilter{{
			Type: gatewayv1.HTTPRouteFilterRequestHeaderModifier, RequestHeaderModifier: &gatewayv1.HTTPHeaderFilter{Remove: []string{"Cookie"}},
		}}
		route := s.Behind(0, sample.ToWeb(), filtered, sample.Rule("/old", sample.Backend("legacy", 1)))
		addRule := func(added gatewayv1.HTTPRouteRule) {
			route.Spec.Rules = append(route.Spec.Rules, added)
			s.Route().Edit(s.Client(), func(live *gatewayv1.HTTPRoute) { live.Spec.Rules = append(live.Spec.Rules, added) })
		}

		s.Install().SubmitUpTo(v2, 1, pods{v1: 9, v2: 1})
		addRule(sample.Rule("/late", sample.Backend("web", 1)))
		Eventually(s.Weights).Should(Equal([]site.Weights{{v1: 90, v2: 10}, {v1: 270, v2: 30, "legacy": 100}, {"legacy": 1}, {v1: 90, v2: 10}}))
		Expect(s.Route().Now().Spec.Rules[1].Filters).To(Equal(filtered.Filters))
		s.Finish()
		s.ExpectRoute(route)

		s.SubmitUpTo(v3, 2, pods{v2: 5, v3: 5})
		addRule(sample.Rule("/later", sample.Backend("legacy", 1)))
		s.Order(v1alpha1.AbortAnnotation)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonAborted, "reverted"))
		s.ExpectOn(v2)
		s.ExpectRoute(route)
	})

	It("holds every pod until a late gateway has accepted it and the drain delay is over, and is restored on deletion", func() {
		const drainDelay = 1500 * time.Millisecond
		s := solo.New()
		mock := gateway.NewMock(s.Site)
		route := s.Behind(drainDelay, sample.ToWeb())
		s.Install().SubmitUpTo(v2, 1, pods{v1: 9, v2: 1})

		mock.Silent.Store(true)
		Expect(s.Client().Delete(ctx, s.Status.Now())).To(Succeed())
		Eventually(s.Weights).Should(Equal([]site.Weights{{v1: 100}}))
		Eventually(s.Status).Should(be.Reconciling(v1alpha1.ReasonDeleting, "pending: gateway public has not accepted generation"))
		Consistently(s.Running, drainDelay+time.Second).Should(Equal(pods{v1: 10, v2: 1}))

		accepts := time.Now()
		mock.Silent.Store(false)
		Eventually(s.Running).Should(Equal(pods{v1: 10}))
		Expect(time.Since(accepts)).To(BeNumerically(">", drainDelay))
		Eventually(s.Status.Exists).Should(BeFalse())
		s.ExpectOn(v1)
		s.ExpectRoute(route)
	})

	It("that is missing, lacks the Service, or is rejected moves no pod, and one that stays pending fails at the deadline", func() {
		s := solo.New().Install()
		mock := gateway.NewMock(s.Site)
		mock.Rejects.Store(true)
		s.Release.Traffic = sample.Traffic(s.Name, 0)
		s.Submit(v2)
		Eventually(s.Status).Should(
			be.Stalled(v1alpha1.ReasonRouteFailed, "has failed", "HTTPRoute web does not exist", "Service web does not exist"))

		bed.Create(s.Client(), sample.Service(s.Namespace, s.Name))
		route := sample.Route(s.Namespace, sample.Rule("/", sample.Backend("other", 1)))
		bed.Create(s.Client(), route.DeepCopy())
		Eventually(s.Status).Should(
			be.Stalled(v1alpha1.ReasonRouteFailed, "no backend for Service web", "gateway public rejects HTTPRoute web (UnsupportedValue"))

		mock.Silent.Store(true)
		route.Spec.Rules[0] = sample.ToWeb()
		s.Route().Edit(s.Client(), func(live *gatewayv1.HTTPRoute) { live.Spec = route.Spec })
		Eventually(s.Status).Should(be.Progressing("the route is pending: gateway public has not accepted generation 2"))
		sample.FailSoon(&s.Release)
		s.Apply()
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonRouteFailed, "no progress for 3s", "pending", "reverted"))
		Expect(s.Route().Now().Generation).To(BeEquivalentTo(2))
		Expect(s.History().Created(v2)).To(BeZero())
	})

	It("is refused under a BackendTLSPolicy, keeps a named rule from its tag, and names a second route until that joins", func() {
		s := solo.New()
		gateway.NewMock(s.Site)
		guarded := sample.Rule("/admin", sample.Backend("web", 1))
		guarded.Name = new(gatewayv1.SectionName("admin"))
		route := s.Behind(0, guarded, sample.ToWeb())
		second := sample.Route(s.Namespace, sample.ToWeb())
		second.Name = "second"
		second.Spec.Hostnames = []gatewayv1.Hostname{"second.example.com"}
		bed.Create(s.Client(), second.DeepCopy())
		secondSpec := func() gatewayv1.HTTPRouteSpec {
			return handle.Of[gatewayv1.HTTPRoute](s.Client(), s.Namespace, second.Name).Now().Spec
		}
		written := secondSpec()
		policy := &gatewayv1.BackendTLSPolicy{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "tls"}}
		policy.Spec.TargetRefs = make([]gatewayv1.LocalPolicyTargetReferenceWithSectionName, 1)
		policy.Spec.TargetRefs[0].Kind = "Service"
		policy.Spec.TargetRefs[0].Name = "web"
		policy.Spec.Validation.Hostname = "web"
		policy.Spec.Validation.WellKnownCACertificates = new(gatewayv1.WellKnownCACertificatesSystem)
		Expect(s.Client().Create(ctx, policy)).To(Succeed())
		s.Release.Traffic.Tags = []v1alpha1.TrafficTag{{Name: "preview"}}
		s.Release.RolloutPlan.RolloutBatches[0].TrafficPercent = new(int32(0))
		sample.HoldAt(&s.Install().Release, 1)

		s.Submit(v2)
		Eventually(s.Status).Should(be.Stalled(v1alpha1.ReasonRouteFailed, "BackendTLSPolicy tls of Service web would not apply"))
		Expect(s.Route().Now().Generation).To(BeEquivalentTo(1))
		Expect(s.Client().Delete(ctx, policy)).To(Succeed())
		Eventually(s.Status).Should(be.Progressing("pausing", "from HTTPRoute second", "tags skip rule admin of HTTPRoute web"))
		Expect(s.Weights()).To(Equal([]site.Weights{{v1: 100}, {v1: 100}, {v2: 1}}))
		Expect(s.Route().Now().Spec.Rules[2].Matches).To(ConsistOf(HaveField("Path.Value", HaveValue(Equal("/")))))

		generation := s.Route().Now().Generation
		s.Release.Traffic.AdditionalHTTPRoutes = []string{second.Name}
		s.Apply()
		Eventually(secondSpec).Should(HaveField("Rules", Equal(s.Route().Now().Spec.Rules[1:])))
		Eventually(s.Status).Should(HaveField("Status.TrafficWarnings", ConsistOf(HavePrefix("tags skip"))))
		Expect(s.Route().Now().Generation).To(Equal(generation))
		s.Finish()
		s.ExpectRoute(route)
		Expect(secondSpec()).To(Equal(written))
	})

	It("follows the example traffic.yaml", func() {
		const image = "example.com/front:v1"
		bed.Own("front")
		front := site.InDefault(cluster1, "front")
		release := handle.Of[v1alpha1.BatchRelease](front.Client(), front.Namespace, front.Name)
		gateway.NewMock(front)
		DeferCleanup(func() { bed.Kubectl(cluster1, "delete", "deployment", front.Name) })
		submit := func(to string, more ...string) {
			example.Apply(cluster1, "traffic.yaml",
				append(more, image, to, "rolloutDuration: 5m", "rolloutDuration: 3s", "drainDelay: 10s", "drainDelay: 0s")...)
		}
		submit(v1)
		Eventually(release).Should(be.Ready())

		submit(v2)
		Eventually(release).Should(be.Progressing("batch 1 of 3", "pausing for 10m0s; 0% of traffic"))
		Expect(front.Weights()).To(Equal([]site.Weights{{v1: 100}, {v2: 1}}))
		Expect(front.Reached("front-preview")).To(Equal(v2))
		submit(v2, "pause: 10m", "pause: 0s")
		Eventually(release).Should(be.Progressing("batch 2 of 3", "pausing for 5m0s; 1% of traffic"))
		submit(v2, "pause: 10m", "pause: 0s", "pause: 5m", "pause: 0s")
		Eventually(release).Should(be.Ready("3 batches"))
		Expect(handle.Of[corev1.Service](front.Client(), front.Namespace, "front-preview").Exists()).To(BeFalse())
	})
})
