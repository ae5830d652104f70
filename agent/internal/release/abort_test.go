package release_test

import (
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/agent/internal/release"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// The hub aborts by sending the stable manifest again or, where it cannot yet, by pausing.
func TestAnAbortNeverAddsAPodOfTheAbortedRevision(t *testing.T) {
	for seed := range uint64(*seeds) {
		c := chance{rand.New(rand.NewPCG(seed, 7)), t, seed}
		m := c.model()
		m.submit("v2")
		c.run(1+c.IntN(60), m)
		if m.stable() == "v2" {
			continue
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
		if c.run(40, m); m.set("v2").created > created {
			t.Fatalf("seed %d: after an abort by %s, %d pods were added", seed, way, m.set("v2").created-created)
		}
		m.scale(m.size + 5)
		if c.run(100, m); m.set("v2").size > most {
			t.Fatalf("seed %d: after an abort by %s and a scale-up, %d pods have become %d", seed, way, most, m.set("v2").size)
		}
	}
}

func TestAnAbortedFirstInstallIsNotCreated(t *testing.T) {
	g, m := NewWithT(t), tenPods()
	m.br.Spec.Fleet, m.br.Status = nil, v1alpha1.BatchReleaseStatus{}
	m.amend = func(f *release.Facts) { *f = release.Facts{}; f.Missing = true }
	m.decide()
	g.Expect(m.decide().Action.Verb).To(Equal(release.Create))

	m.order(v1alpha1.AbortAnnotation)
	for range 3 {
		g.Expect(m.decide().Action.Verb).To(Equal(release.None))
	}
	g.Expect(m.message()).To(HavePrefix(v1alpha1.ReasonAborted))
}
