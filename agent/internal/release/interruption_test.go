package release_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (m *model) runUntil(reached func() bool) {
	for range 1000 {
		if reached() {
			return
		}
		m.carryOut(m.decide())
		m.start(m.size)
	}
	panic("it is stuck at " + m.message())
}

func TestAnAbortJustAfterTheRouteIsWrittenTakesItBack(t *testing.T) {
	m := tenPods().withGateway(0)
	m.submitWithRoute("v2", "web", "old")
	m.br.Spec.Route = &runtime.RawExtension{Raw: []byte("new")}
	m.submit("v3")
	m.runUntil(func() bool { return m.gateway.manifests["web"] == "new" })
	m.order(v1alpha1.AbortAnnotation)
	m.seconds(60)
	NewWithT(t).Expect(m.gateway.manifests).To(HaveKeyWithValue("web", "old"))
}

func TestTheAgentsAbsenceDoesNotUseUpTheDeadline(t *testing.T) {
	m := tenPods()
	m.submit("v2")
	m.runUntil(func() bool { return m.br.Status.BatchRollingState == v1alpha1.BatchInRolling })
	*m.now = m.now.Add(2 * deadline)
	facts := m.facts()
	facts.WasAway = true
	m.br.Status = release.Step(&m.br, facts, *m.now).Status
	m.settle()
	NewWithT(t).Expect(m.message()).To(HavePrefix("Succeeded"))
}

func TestACorrectionThatFailsCountsOnce(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.template = "edited"
	for try := range 10 {
		facts := m.facts()
		if try > 0 {
			facts.Refused = "an API error"
		}
		next := release.Step(&m.br, facts, *m.now)
		g.Expect(next.Action.Verb).To(Equal(workload.VerbHandBack))
		m.br.Status = next.Status
	}
	g.Expect(m.br.Status.Drift.Corrections).To(BeEquivalentTo(1))
}

func TestOnlyACorrectionNamesTheFieldsThatItUndoes(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.template = "edited"
	facts := m.facts()
	facts.Stable.Differences = []string{"spec.paused"}
	var undone []string
	for range 5 {
		next := release.Step(&m.br, facts, *m.now)
		undone = append(undone, next.Undoes(facts)...)
		m.br.Status = next.Status
	}
	g.Expect(undone).To(HaveExactElements("spec.paused", "spec.paused", "spec.paused"), "after three it gives up")
}

func TestARefusalDoesNotPartAReleaseFromASiblingThatHasFinished(t *testing.T) {
	g, web, api := NewWithT(t), tenPods(), tenPods()
	web.siblings = []*model{api}
	api.siblings = []*model{web}
	web.submit("v2")
	api.submit("v2")
	web.decide()
	api.decide()
	for !web.br.Status.GatesPassed || !api.br.Status.GatesPassed {
		for _, m := range []*model{web, api} {
			if !m.br.Status.GatesPassed {
				m.carryOut(m.decide())
				m.start(m.size)
			}
		}
	}
	waits := web
	if web.stable() == "v2" {
		waits = api
	}
	waits.invalid = "forbidden"
	waits.settle()
	g.Expect(waits.message()).To(HavePrefix("InvalidSpec: forbidden; every gate has passed"))
	waits.invalid = ""
	waits.settle()
	g.Expect([]string{web.stable(), api.stable()}).To(HaveEach("v2"))
}
