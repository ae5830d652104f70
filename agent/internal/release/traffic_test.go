package release_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

type shares = map[string]int32

var bothTags = []v1alpha1.TrafficTag{{Name: "preview", Revision: v1alpha1.RevisionLatest}, {Name: "old", Revision: v1alpha1.RevisionStable}}

// upTo lets the release run as far as a batch, counted from 0.
func (m *model) upTo(batch int32) {
	m.plan().BatchPartition = &batch
	m.seconds(60)
}

func TestTagsReachTheirRevisionAtEveryCap(t *testing.T) {
	g, m := NewWithT(t), tenPods().withGateway(time.Second, bothTags...)
	m.plan().RolloutBatches = batches("1", "1", "30%")
	m.plan().RolloutBatches[0].TrafficPercent = new(int32(0))
	m.plan().RolloutBatches[1].TrafficPercent = new(int32(20))
	m.submit("v2")
	for batch, want := range []shares{{"v1": 100}, {"v1": 80, "v2": 20}, {"v1": 50, "v2": 50}} {
		m.upTo(int32(batch))
		want["preview=v2"] = 100
		want["old=v1"] = 100
		g.Expect(m.shares()).To(Equal(want))
	}
	m.upTo(3)
	g.Expect(m.message()).To(HavePrefix("Succeeded"))
	g.Expect(m.shares()).To(BeEmpty())
	g.Expect(m.gateway.services).To(BeEmpty())
}

func TestASmallWorkloadKeepsAnOldPodForItsTraffic(t *testing.T) {
	for strategy, want := range map[v1alpha1.RolloutStrategy]pods{
		v1alpha1.IncreaseFirst: {"v1": 1, "v2": 2}, v1alpha1.DecreaseFirst: {"v1": 1, "v2": 1},
	} {
		g, m := NewWithT(t), newModel(2, workload.Pace{Strategy: strategy, Step: 1}).withGateway(0)
		m.plan().RolloutBatches = []v1alpha1.RolloutBatch{{TrafficPercent: new(int32(5))}}
		m.submit("v2")
		m.upTo(0)
		g.Expect(m.pods()).To(Equal(want))
		g.Expect(m.shares()).To(Equal(shares{"v1": 95, "v2": 5}))
		m.upTo(1)
		g.Expect(m.message()).To(HavePrefix("Succeeded"))
	}
}

func TestRolloutDurationLeavesOutTheWaitsAtACap(t *testing.T) {
	g, m := NewWithT(t), tenPods().withGateway(0)
	m.br.Spec.Traffic.RolloutDuration = &metav1.Duration{Duration: 100 * time.Second}
	m.plan().RolloutBatches = batches("50%")
	m.pace.Step = 10
	m.plan().BatchPartition = new(int32(0))
	m.submit("v2")
	m.seconds(25)
	g.Expect(m.shares()["v2"]).To(BeNumerically("~", 21, 2))
	m.seconds(100)
	g.Expect(m.shares()["v2"]).To(BeEquivalentTo(50))

	m.plan().BatchPartition = nil
	m.seconds(25)
	g.Expect(m.shares()["v2"]).To(BeNumerically("~", 75, 2))
}

func TestNoPodGoesUntilTheGatewayHasAcceptedAndDrained(t *testing.T) {
	g, m := NewWithT(t), tenPods().withGateway(20*time.Second)
	m.submit("v2")
	m.seconds(22)
	g.Expect(m.pods()).To(Equal(pods{"v1": 10}), "the first new pod waits until the route is pinned")
	m.seconds(23)
	g.Expect(m.shares()).To(Equal(shares{"v1": 90, "v2": 10}))
	g.Expect(m.pods()).To(Equal(pods{"v1": 10, "v2": 1}))
	m.seconds(3)
	g.Expect(m.pods()).To(HaveKeyWithValue("v1", int32(9)))
}

func TestTheRouteStaysOffTheUsersServiceWhileThatLeadsToDeletedPods(t *testing.T) {
	g, m := NewWithT(t), tenPods().withGateway(0)
	m.submit("v2")
	m.upTo(0)
	m.gateway.lingering = true
	m.order(v1alpha1.AbortAnnotation)
	m.seconds(30)
	g.Expect(m.pods()).To(Equal(pods{"v1": 10}))
	g.Expect(m.shares()).To(Equal(shares{"v1": 100}))
	m.gateway.lingering = false
	m.seconds(5)
	g.Expect(m.shares()).To(BeEmpty())
}

func TestTimeAloneDoesNotRaiseAFailingRevision(t *testing.T) {
	g, m := NewWithT(t), tenPods().withGateway(0)
	m.br.Spec.Traffic.RolloutDuration = &metav1.Duration{Duration: 100 * time.Second}
	m.plan().RolloutBatches = nil
	m.plan().CanaryMetric = []v1alpha1.CanaryMetric{{Name: "errors", Interval: &metav1.Duration{Duration: time.Second}, FailAfter: 100}}
	m.submit("v2")
	m.seconds(15)
	m.answer = answering("errors", v1alpha1.GateBreach)
	m.seconds(2)
	held := m.shares()
	m.seconds(30)
	g.Expect(m.shares()).To(And(Equal(held), HaveKeyWithValue("v2", BeNumerically(">", 5))))

	m = pausedAtFive().withGateway(0)
	m.seconds(10)
	m.set("v2").ready = 2
	for range 100 {
		m.carryOut(m.decide())
		*m.now = m.now.Add(5 * time.Second)
	}
	g.Expect(m.shares()).To(Equal(shares{"v1": 80, "v2": 20}), "the share follows the pods that are ready")
}

func TestARouteThatHasFailedOrIsPendingMovesNoPod(t *testing.T) {
	for want, spoil := range map[string]func(*gateway){
		"RouteFailed: waiting for the route; the route has failed: it is missing": func(g *gateway) { g.failed = "it is missing" },
		"Progressing: waiting for the route; the route is pending: not accepted yet": func(g *gateway) {
			g.writes[0].at = time.Now().AddDate(99, 0, 0)
		},
	} {
		g, m := NewWithT(t), tenPods().withGateway(0)
		spoil(m.gateway)
		m.submit("v2")
		m.settle()
		g.Expect(m.message()).To(Equal(want))
		m.after(deadline)
		g.Expect(m.message()).To(And(HavePrefix("RouteFailed: no progress for 10m0s"), HaveSuffix("reverted to the stable revision")))
		g.Expect(m.set("v2").created).To(BeZero())
		g.Expect(m.gateway.writes).To(HaveLen(1))
	}
}

// checkRoute holds one step of the agent against the route, given each template's ready pods before it.
func (m *model) checkRoute(before map[string]set, written *traffic.Split) string {
	split := m.gateway.lastWrite().split
	if split != nil {
		var sum int32
		for _, backend := range split.Backends {
			sum += backend.Percent
			rose := written == nil || !slices.ContainsFunc(written.Backends, func(b traffic.Backend) bool {
				return b.Service == backend.Service && b.Percent >= backend.Percent
			})
			if rose && before[m.gateway.services[backend.Service]].ready == 0 {
				return "a revision with no ready pod was given traffic"
			}
		}
		if sum != 100 {
			return "the shares do not add up"
		}
	}
	reaches := m.reaches()
	for template, was := range before {
		service := traffic.RevisionService("web", template)
		if reaches[service] && (was.ready > 0 && m.sets[template].ready == 0 || m.gateway.services[service] == "") {
			return template + " lost its last ready pod or its Service while requests could reach it"
		}
	}
	return ""
}

// A revision is also superseded at any share, with pods that are slow to start.
func TestRandomReleasesNeverSendTrafficWhereNoPodIsReady(t *testing.T) {
	simulation{name: "traffic", stream: 4, seeds: *seeds / 2}.run(t, func(c chance) {
		m := c.model().withGateway(time.Duration(c.IntN(3))*time.Second, bothTags[:c.IntN(3)]...)
		m.br.Spec.Traffic.RolloutDuration = &metav1.Duration{Duration: time.Duration(c.IntN(2)*c.IntN(40)) * time.Second}
		for i := range m.plan().RolloutBatches {
			if c.oneIn(2) {
				m.plan().RolloutBatches[i].TrafficPercent = new(c.Int32N(2) * c.Int32N(101))
			}
		}
		m.submit("v2")
		for i := range c.IntN(8) {
			c.run(c.IntN(80), m)
			c.disturb(m, 3+i)
		}
		m.plan().Paused = false
		m.plan().BatchPartition = nil
		stable, last := m.stable(), c.pick("last", "last-broken")
		if strings.Contains(stable, "broken") || m.size == 0 {
			last = "last"
		}
		m.submit(last)

		if last == "last" {
			c.end(v1alpha1.RolloutSucceed, (*model).desired, m)
		} else {
			c.end(v1alpha1.RolloutFailed, func(*model) string { return stable }, m)
		}
		if m.gateway.lastWrite().split != nil || len(m.gateway.services) > 0 {
			t.Fatalf("seed %d: the route is left with %v, and the Services %v", c.seed, m.gateway.lastWrite().split, m.gateway.services)
		}
	})
}
