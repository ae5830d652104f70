package release_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (m *model) submitWithRoute(template, route, manifest string) {
	m.br.Spec.Traffic.HTTPRoute = route
	m.br.Spec.Route = &runtime.RawExtension{Raw: []byte(manifest)}
	m.submit(template)
	m.br.Spec.Fleet.RevisionName += manifest
	m.seconds(60)
}

func TestARevertGivesEachRouteItsOwnManifest(t *testing.T) {
	g, m := NewWithT(t), tenPods().withGateway(0)
	m.gateway.manifests["admin"] = "as it was"
	m.submitWithRoute("v2", "web", "for web")
	m.submitWithRoute("v3-broken", "admin", "for admin")
	g.Expect(m.gateway.manifests).To(HaveKeyWithValue("admin", "for admin"))
	m.after(deadline)
	m.seconds(30)
	g.Expect(m.gateway.manifests).To(Equal(map[string]string{"web": "for web", "admin": "as it was"}))
}

func TestEachOfSeveralRoutesIsWrittenOnceAndTakenBack(t *testing.T) {
	g, m := NewWithT(t), tenPods().withGateway(0)
	submit := func(template string, manifests map[string]string) {
		m.br.Spec.Traffic.AdditionalHTTPRoutes = nil
		m.br.Spec.AdditionalRoutes = nil
		for name, manifest := range manifests {
			m.br.Spec.Traffic.AdditionalHTTPRoutes = append(m.br.Spec.Traffic.AdditionalHTTPRoutes, name)
			m.br.Spec.AdditionalRoutes = append(m.br.Spec.AdditionalRoutes,
				v1alpha1.RouteManifest{Name: name, Manifest: runtime.RawExtension{Raw: []byte(manifest)}})
		}
		m.submitWithRoute(template, "web", "for web")
	}
	submit("v2", map[string]string{"admin": "first"})
	m.gateway.manifests["web"] = "edited"
	m.gateway.manifests["api"] = "as it was"
	submit("v3-broken", map[string]string{"admin": "second", "api": "for api"})
	g.Expect(m.gateway.manifests).To(Equal(map[string]string{"web": "edited", "admin": "second", "api": "for api"}))
	m.after(deadline)
	m.seconds(30)
	g.Expect(m.gateway.manifests).To(Equal(map[string]string{"web": "edited", "admin": "first", "api": "as it was"}))
}

func TestARouteJoinsAndLeavesWhileTheOthersStaySplit(t *testing.T) {
	g, m := NewWithT(t), canaryAtZero()
	m.gateway.leftOut = []string{"admin is left out"}
	m.seconds(1)
	g.Expect(m.message()).To(HaveSuffix("; admin is left out"))
	writes := len(m.gateway.writes)

	m.br.Spec.Traffic.AdditionalHTTPRoutes = []string{"admin"}
	m.gateway.leftOut = nil
	m.seconds(1)
	g.Expect(m.br.Status.Traffic.AdditionalHTTPRoutes).To(ConsistOf("admin"))
	g.Expect(m.message()).NotTo(ContainSubstring("left out"))

	// The gateway has yet to take up the route that was put back.
	m.br.Spec.Traffic.AdditionalHTTPRoutes = nil
	m.br.Status.Traffic.AcceptedTime = nil
	m.seconds(2)
	g.Expect(m.br.Status.Traffic.AdditionalHTTPRoutes).To(ConsistOf("admin"))
	m.seconds(3)
	g.Expect(m.br.Status.Traffic.AdditionalHTTPRoutes).To(BeEmpty())
	g.Expect(m.gateway.writes).To(HaveLen(writes))
}

func TestAPlanThatNeedsASplitIsRefusedBeforeThePin(t *testing.T) {
	g, m := NewWithT(t), tenPods().withGateway(0)
	m.gateway.unfit = "a policy would be lost"
	m.plan().RolloutBatches[0].TrafficPercent = new(int32(0))
	m.submit("v2")
	m.seconds(30)
	g.Expect(m.message()).To(And(HavePrefix("RouteFailed"), HaveSuffix("a policy would be lost")))
	m.after(deadline)
	m.seconds(30)
	g.Expect(m.br.Status.RollingState).To(Equal(v1alpha1.RolloutFailed))
	g.Expect(m.gateway.writes).To(HaveLen(1))
	g.Expect(m.set("v2").created).To(BeZero())
}

func TestAnUnfitRouteHoldsUpNoRevertAndNoRollback(t *testing.T) {
	g, m := NewWithT(t), canaryAtZero(v1alpha1.TrafficTag{Name: "preview"})
	m.gateway.unfit = "a policy would be lost"
	m.order(v1alpha1.AbortAnnotation)
	m.seconds(30)
	g.Expect(m.message()).To(ContainSubstring("reverted to the stable revision"))
	g.Expect(m.br.Status.Traffic).To(BeNil())

	// The hub rolls a finished cluster back with a plan that has only batches.
	writes := len(m.gateway.writes)
	m.plan().RolloutBatches = batches("1")
	m.plan().BatchPartition = nil
	m.submit("v0")
	m.seconds(30)
	g.Expect(m.message()).To(And(HavePrefix("Succeeded"), HaveSuffix("traffic is not split, since a policy would be lost")))

	m.plan().RolloutBatches[0].TrafficPercent = new(int32(0))
	m.submit("baseline")
	m.br.Annotations = map[string]string{v1alpha1.RollbackAnnotation: "baseline"}
	m.seconds(30)
	g.Expect(m.message()).To(HavePrefix("Succeeded"))
	g.Expect(m.gateway.writes).To(HaveLen(writes))
}

func TestARevertDoesNotWaitForAnUnfitRouteThatHasLostItsSplit(t *testing.T) {
	g, m := NewWithT(t), canaryAtZero()
	m.gateway.unfit = "a policy would be lost"
	m.amend = func(f *release.Facts) { f.Route.Split = nil }
	m.seconds(30)
	g.Expect(m.message()).To(And(HavePrefix("RouteFailed"), HaveSuffix("a policy would be lost")))
	m.order(v1alpha1.AbortAnnotation)
	m.seconds(30)
	g.Expect(m.message()).To(ContainSubstring("reverted to the stable revision"))
	g.Expect(m.pods()).To(Equal(pods{"v1": 10}))
}

func TestARouteThatIsRejectedGoesBackAtOnce(t *testing.T) {
	for _, template := range []string{"v2", "v3"} {
		g, m := NewWithT(t), tenPods().withGateway(0)
		m.br.Spec.OnFailure = v1alpha1.FailureHold
		m.submitWithRoute("v2", "web", "good")
		m.submitWithRoute(template, "web", "bad")
		g.Expect(m.message()).To(HavePrefix("RouteFailed: the route has failed: it is rejected"))
		g.Expect(m.gateway.manifests).To(HaveKeyWithValue("web", "good"))
		g.Expect(m.set("v3").created).To(BeZero())
	}
}

// canaryAtZero has one pod of v2, which gets no untagged traffic.
func canaryAtZero(tags ...v1alpha1.TrafficTag) *model {
	m := tenPods().withGateway(0, tags...)
	m.plan().RolloutBatches[0].TrafficPercent = new(int32(0))
	m.submit("v2")
	m.upTo(0)
	return m
}

func TestAClusterLocalTagDrainsToo(t *testing.T) {
	g, m := NewWithT(t), canaryAtZero(v1alpha1.TrafficTag{Name: "inside", Visibility: v1alpha1.TagClusterLocal})
	m.order(v1alpha1.AbortAnnotation)
	m.seconds(2)
	g.Expect(m.gateway.services).To(HaveKeyWithValue("web-inside", "v1"))
	g.Expect(m.pods()).To(HaveKey("v2"))
	m.seconds(3)
	g.Expect(m.pods()).NotTo(HaveKey("v2"))
}

func TestARevisionThatGoesInOneStepKeepsTheSplitUntilItStarts(t *testing.T) {
	g, m := NewWithT(t), canaryAtZero()
	m.pace.Strategy = v1alpha1.Recreate
	m.submit("v3")
	m.seconds(30)
	g.Expect(m.shares()).To(Equal(shares{"v1": 100}))
	m.upTo(3)
	g.Expect(m.message()).To(HavePrefix("Succeeded"))
}

func TestAHigherCapWaitsForABreachingMetric(t *testing.T) {
	g, m := NewWithT(t), canaryAtZero()
	m.plan().CanaryMetric = []v1alpha1.CanaryMetric{{Name: "errors", Interval: &metav1.Duration{Duration: time.Second}, FailAfter: 100}}
	m.answer = answering("errors", v1alpha1.GateBreach)
	m.seconds(5)
	m.plan().RolloutBatches[0].TrafficPercent = new(int32(10))
	m.seconds(10)
	g.Expect(m.shares()).To(Equal(shares{"v1": 100}))
}
