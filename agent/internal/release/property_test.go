package release_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

func randomModel(random *rand.Rand) *model {
	strategies := []v1alpha1.RolloutStrategy{v1alpha1.IncreaseFirst, v1alpha1.DecreaseFirst}
	m := newModel(random.Int32N(20), workload.Pace{Strategy: strategies[random.IntN(2)], Step: 1 + random.Int32N(4)})
	replicas := make([]string, random.IntN(4))
	for i := range replicas {
		replicas[i] = []string{"0", "1", "3", "10%", "50%"}[random.IntN(5)]
	}
	plan := batches(replicas...)
	for i := range plan {
		plan[i].MaxUnavailable = ptr.To(intstr.FromInt(random.IntN(2) * random.IntN(3)))
		plan[i].Pause = &metav1.Duration{Duration: time.Duration(random.IntN(5)) * time.Second}
	}
	m.br.Spec.RolloutPlan.RolloutBatches = plan
	return m
}

// checkedStep lets the agent run once, perhaps dying between the status and the action, and checks the first promise.
func checkedStep(m *model, random *rand.Rand) error {
	allBefore, readyBefore := m.count()
	target := m.set(m.desired())
	before, isNew := *target, m.desired() != m.stable()
	if action := m.decide().Action; random.IntN(5) > 0 {
		m.act(action)
	}
	all, ready := m.count()
	plan := batch.Sizes(m.br.Spec.RolloutPlan, m.size)
	index := m.br.Status.CurrentBatch
	floor, ceiling := m.size-plan[index].MaxUnavailable, m.size+m.pace.Step
	if m.pace.Strategy == v1alpha1.DecreaseFirst {
		floor, ceiling = floor-m.pace.Step, m.size
	}
	grew := isNew && target.size > before.size
	switch {
	case ready < readyBefore && ready < floor:
		return fmt.Errorf("%d ready pods are left, below the floor of %d", ready, floor)
	case all > allBefore && all > ceiling:
		return fmt.Errorf("%d pods are above the ceiling of %d", all, ceiling)
	case grew && target.size > plan[index].Total:
		return fmt.Errorf("%d new pods in a batch of %d", target.size, plan[index].Total)
	case grew && index > 0 && !plan[index-1].Passes(before.size, before.ready):
		return fmt.Errorf("batch %d began with %d ready pods", index+1, before.ready)
	}
	m.start(random.Int32N(3))
	return nil
}

// run steps the models in a random order, for a number of turns of a second each.
func run(t *testing.T, seed uint64, random *rand.Rand, turns int, models ...*model) {
	t.Helper()
	for range turns {
		m := models[random.IntN(len(models))]
		if err := checkedStep(m, random); err != nil {
			t.Fatalf("seed %d: %v: %s", seed, err, m.message())
		}
		*m.now = m.now.Add(time.Second)
	}
}

func expectEnd(t *testing.T, seed uint64, m *model, state v1alpha1.RollingState, template string) {
	t.Helper()
	want := map[string]int32{template: m.size}
	if m.size == 0 {
		clear(want)
	}
	if m.br.Status.RollingState != state || m.held || m.template != template || !maps.Equal(m.pods(), want) {
		t.Fatalf("seed %d: want %s on %s, got %v, held %t: %s", seed, state, template, m.pods(), m.held, m.message())
	}
}

func TestRandomReleasesKeepTheirBoundsAndEnd(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 1))
		m := randomModel(random)
		superseded := random.IntN(2) == 0
		if superseded {
			m.submit([]string{"v2", "v2-broken"}[random.IntN(2)])
			run(t, seed, random, random.IntN(40), m)
		}
		stable, last := m.stable(), []string{"v3", "v3-broken"}[random.IntN(2)]
		m.submit(last)
		run(t, seed, random, 1000, m)

		if strings.Contains(last, "broken") && m.size > 0 {
			expectEnd(t, seed, m, v1alpha1.RolloutFailed, stable)
			continue
		}
		expectEnd(t, seed, m, v1alpha1.RolloutSucceed, last)
		if created := m.set(last).created; created != m.size || !superseded && m.set("v1").created > 0 {
			t.Fatalf("seed %d: %d new and %d old pods were created for %d replicas", seed, created, m.set("v1").created, m.size)
		}
	}
}

func TestRandomSiblingsAllSucceedOrAllRevert(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 2))
		a, b, c := randomModel(random), randomModel(random), randomModel(random)
		a.siblings, b.siblings, c.siblings, b.now, c.now = []*model{b, c}, []*model{a, c}, []*model{a, b}, a.now, a.now
		last := []string{"v2", "v2-broken"}[random.IntN(2)]
		a.submit("v2")
		b.submit("v2")
		c.submit(last)
		c.br.Spec.Fleet.Attempt = a.br.Spec.Fleet.Attempt
		run(t, seed, random, 2000, a, b, c)

		for _, m := range []*model{a, b, c} {
			if last == "v2" || c.size == 0 {
				expectEnd(t, seed, m, v1alpha1.RolloutSucceed, m.desired())
			} else {
				expectEnd(t, seed, m, v1alpha1.RolloutFailed, "v1")
			}
		}
	}
}
