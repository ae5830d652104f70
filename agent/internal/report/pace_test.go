package report

import (
	"context"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// edge is a cluster with one release that has been reported, and its real reporter.
type edge struct {
	*WithT
	ctx      context.Context
	clock    *testingclock.FakePassiveClock
	cluster  client.Client
	release  v1alpha1.BatchRelease
	reporter *reporter
	// writes has the time of each since the first, and told is the last.
	writes []time.Time
	told   v1alpha1.ReleaseReport
}

func newEdge(t *testing.T, state v1alpha1.RollingState, reason string) *edge {
	e := &edge{WithT: NewWithT(t), ctx: t.Context(), clock: testingclock.NewFakePassiveClock(time.Now())}
	scheme := runtime.NewScheme()
	e.Expect(v1alpha1.AddToScheme(scheme)).To(Succeed())
	e.release = releaseOf("web", 1, state, reason)
	e.cluster = fake.NewClientBuilder().WithScheme(scheme).WithObjects(&e.release).Build()
	hub := fake.NewClientBuilder().WithScheme(scheme).WithInterceptorFuncs(interceptor.Funcs{
		Update: func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.UpdateOption) error {
			e.writes = append(e.writes, e.clock.Now())
			e.told = object.(*v1alpha1.ClusterRolloutStatus).Status.Releases[0]
			return c.Update(ctx, object, options...)
		},
	}).Build()
	e.reporter = newReporter("edge", e.cluster, hub, e.clock)
	e.after(0)
	return e
}

// after stores the release, and returns when the reporter asks to be woken.
func (e *edge) after(d time.Duration) time.Duration {
	e.clock.SetTime(e.clock.Now().Add(d))
	e.Expect(e.cluster.Update(e.ctx, &e.release)).To(Succeed())
	result, err := e.reporter.Reconcile(e.ctx, rollout)
	e.Expect(err).NotTo(HaveOccurred())
	return result.RequeueAfter
}

func healthAt(step int) *v1alpha1.LiveWorkload {
	if step%2 == 1 {
		return &v1alpha1.LiveWorkload{Health: v1alpha1.HealthHealthy}
	}
	return &v1alpha1.LiveWorkload{Health: v1alpha1.HealthDegraded, Message: fmt.Sprint("restart ", step)}
}

func TestFlappingCausesAtMostTwoReportsInAnyMinute(t *testing.T) {
	for name, c := range map[string]struct {
		state  v1alpha1.RollingState
		reason string
		flap   func(*v1alpha1.BatchReleaseStatus, int)
		prompt int
	}{
		"after a success": {state: v1alpha1.RolloutSucceed, flap: func(*v1alpha1.BatchReleaseStatus, int) {}},
		"with a soak": {state: v1alpha1.RolloutSucceed, prompt: promptChanges,
			flap: func(s *v1alpha1.BatchReleaseStatus, step int) { s.Unavailable = step%2 == 0 }},
		"after a failure": {state: v1alpha1.RolloutFailed, reason: v1alpha1.ReasonGateFailed, prompt: promptChanges,
			flap: func(s *v1alpha1.BatchReleaseStatus, step int) { s.UpgradedReadyReplicas = int32(step % 2) }},
	} {
		for _, period := range []time.Duration{3 * time.Second, 13 * time.Second, 29 * time.Second, 41 * time.Second} {
			e := newEdge(t, c.state, c.reason)
			for step := range 60 {
				e.release.Status.Live = healthAt(step)
				c.flap(&e.release.Status, step)
				if wake := e.after(0); wake > 0 && wake < period {
					e.after(wake)
					e.clock.SetTime(e.clock.Now().Add(period - wake))
				} else {
					e.clock.SetTime(e.clock.Now().Add(period))
				}
				e.Expect(e.told.Unavailable || !e.release.Status.Unavailable).To(BeTrue(), "the hub hears of each dip at once")
			}
			paced := e.writes[c.prompt:]
			e.Expect(len(paced)).To(BeNumerically(">", 2))
			for i := 2; i < len(paced); i++ {
				e.Expect(paced[i].Sub(paced[i-2])).To(BeNumerically(">", time.Minute), "%s, every %s", name, period)
			}
		}
	}
}

func TestAChangeInHealthIsReportedWithinTheGapAndNewsAtOnce(t *testing.T) {
	e := newEdge(t, v1alpha1.RolloutSucceed, "")
	e.release.Status.Live = healthAt(0)
	e.Expect(e.after(time.Second)).To(BeZero())
	e.release.Status.Live = healthAt(1)
	e.Expect(e.after(time.Second)).To(Equal(healthGap - time.Second))
	e.Expect(e.told.Live).To(Equal(healthAt(0)))
	e.Expect(e.after(healthGap - time.Second)).To(BeZero())
	e.Expect(e.told.Live).To(Equal(healthAt(1)))

	e.release.Status.Crashing = "OOMKilled"
	e.Expect(e.after(time.Second)).To(BeZero())
	e.Expect(e.told.Crashing).To(Equal("OOMKilled"))
	e.Expect(e.after(time.Hour)).To(BeZero())
	e.Expect(e.writes).To(HaveLen(3), "a quiet cluster writes nothing")
}

func TestAReleaseThatComesAfterAnotherLetsThatOneSpeak(t *testing.T) {
	first, second := releaseOf("a", 2, v1alpha1.Initializing, ""), releaseOf("b", 2, v1alpha1.Initializing, "")
	second.Spec.WorkloadRef.Namespace = first.Namespace
	first.Spec.After = []v1alpha1.Predecessor{{Name: "b"}}
	report := Build([]v1alpha1.BatchRelease{first, second})
	g := NewWithT(t)
	g.Expect(report.Message).To(HavePrefix("b: "))
	g.Expect(report.Releases).To(HaveExactElements(HaveField("AwaitsRelease", true), HaveField("AwaitsRelease", false)))
}
