package release_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (m *model) submitWithRoute(template, route, manifest string) {
	m.br.Spec.Traffic.HTTPRoute, m.br.Spec.Route = route, &runtime.RawExtension{Raw: []byte(manifest)}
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
