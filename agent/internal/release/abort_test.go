package release_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// The hub aborts by sending the stable manifest again or, where it cannot yet, by pausing.
func TestAnAbortNeverAddsAPodOfTheAbortedRevision(t *testing.T) {
	simulation{name: "aborts", stream: 7, seeds: *seeds}.run(t, func(c chance) {
		m := c.model()
		m.submit("v2")
		c.run(1+c.IntN(60), m)
		if m.stable() == "v2" {
			return
		}
		most, way := m.set("v2").size, c.pick("annotation", "stable manifest", "pause")
		switch way {
		case "annotation":
			m.order(v1alpha1.AbortAnnotation)
		case "stable manifest":
			m.submit("v1")
		default:
			m.plan().Paused = true
		}
		created := m.set("v2").created
		c.run(40, m)
		if m.set("v2").created > created {
			t.Fatalf("seed %d: after an abort by %s, %d pods were added", c.seed, way, m.set("v2").created-created)
		}
		m.scale(m.size + 5)
		c.run(100, m)
		if m.set("v2").size > most {
			t.Fatalf("seed %d: after an abort by %s and a scale-up, %d pods have become %d", c.seed, way, most, m.set("v2").size)
		}
	})
}

func TestARevertThatIsAbandonedForNothingGoesOn(t *testing.T) {
	for name, withdraw := range map[string]func(m *model, before v1alpha1.BatchReleaseSpec){
		"the spec is put back":     func(m *model, before v1alpha1.BatchReleaseSpec) { m.br.Spec = before },
		"the agent is uninstalled": func(m *model, _ v1alpha1.BatchReleaseSpec) { m.uninstalling = true },
	} {
		t.Run(name, func(t *testing.T) {
			g, m := NewWithT(t), tenPods()
			m.submit("broken")
			m.settle()
			*m.now = m.now.Add(deadline)
			g.Expect(m.decide().Status.RollingState).To(Equal(v1alpha1.RolloutFailing))
			before := *m.br.Spec.DeepCopy()
			m.submit("v3")
			g.Expect(m.decide().Status.RollingState).To(Equal(v1alpha1.RolloutAbandoning))

			withdraw(m, before)
			g.Expect(m.settle().Unfinished).To(BeFalse())
			g.Expect(m.pods()).To(Equal(pods{"v1": 10}))
			g.Expect(m.message()).To(And(HavePrefix(v1alpha1.ReasonProgressDeadlineExceeded), HaveSuffix("reverted to the stable revision")))
		})
	}
}

// rollBackTo is the hub's rollback of a cluster that has finished v1.
func (m *model) rollBackTo(baseline string) {
	metav1.SetMetaDataAnnotation(&m.br.ObjectMeta, v1alpha1.RollbackAnnotation, baseline)
	m.submit(baseline)
	m.settle()
}

func TestARollbackThatFailsAddsNoPodOfTheWithdrawnRevision(t *testing.T) {
	for strategy, left := range map[v1alpha1.RolloutStrategy]int32{v1alpha1.IncreaseFirst: 10, v1alpha1.DecreaseFirst: 9} {
		g, m := NewWithT(t), newModel(10, workload.Pace{Strategy: strategy, Step: 1})
		m.rollBackTo("broken")
		m.after(deadline)
		m.after(deadline)
		g.Expect(m.message()).To(And(HavePrefix(v1alpha1.ReasonProgressDeadlineExceeded), HaveSuffix("some of the withdrawn revision")))
		g.Expect(m.pods()).To(Equal(pods{"v1": left, "broken": 1}))
		g.Expect(m.set("v1").created).To(BeZero())
	}
}

func TestARollbackThatFailsRevertsRatherThanLeaveAnOutage(t *testing.T) {
	for name, m := range map[string]*model{
		"in one step": newModel(3, workload.Pace{Strategy: v1alpha1.Recreate}),
		"of one pod":  newModel(1, workload.Pace{Strategy: v1alpha1.DecreaseFirst, Step: 1}),
	} {
		m.rollBackTo("broken")
		m.after(deadline)
		NewWithT(t).Expect(m.pods()).To(Equal(pods{"v1": m.size}), name)
	}

	m := tenPods()
	m.plan().RolloutBatches[1].Pause = &metav1.Duration{Duration: time.Hour}
	m.rollBackTo("v0")
	m.set("v0").ready = 0
	for range 4 {
		m.decide()
		*m.now = m.now.Add(deadline)
	}
	m.settle()
	NewWithT(t).Expect(m.pods()).To(Equal(pods{"v1": 10}), "below the floor")
}

func TestAnAbortedFirstInstallIsNotCreated(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.br.Spec.Fleet = nil
	m.br.Status = v1alpha1.BatchReleaseStatus{}
	m.amend = func(f *release.Facts) { *f = release.Facts{Facts: workload.Facts{Missing: true}} }
	m.decide()
	g.Expect(m.decide().Action.Verb).To(Equal(workload.VerbCreate))

	m.order(v1alpha1.AbortAnnotation)
	for range 3 {
		g.Expect(m.decide().Action.Verb).To(Equal(workload.VerbNone))
	}
	g.Expect(m.message()).To(HavePrefix(v1alpha1.ReasonAborted))
}
