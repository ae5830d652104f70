package release_test

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

var seeds = flag.Int("seeds", 400, "how many random releases each property test runs")

// chance is a seeded source of choices.
type chance struct {
	*rand.Rand
	t    *testing.T
	seed uint64
	// trace takes every decision of the models that it makes.
	trace io.Writer
}

func (c chance) oneIn(n int) bool { return c.IntN(n) == 0 }

func (c chance) pick(options ...string) string { return options[c.IntN(len(options))] }

func (c chance) model() *model {
	strategy := v1alpha1.RolloutStrategy(c.pick("IncreaseFirst", "DecreaseFirst"))
	m := newModel(c.Int32N(20), workload.Pace{Strategy: strategy, Step: 1 + c.Int32N(4)})
	m.trace = c.trace
	plan, style := m.plan(), c.pick("replicas", "upTo", "numBatches")
	plan.RolloutBatches = make([]v1alpha1.RolloutBatch, 1+c.IntN(4))
	for i := range plan.RolloutBatches {
		b := &plan.RolloutBatches[i]
		switch style {
		case "replicas":
			b.Replicas = ptr.To(intstr.Parse(c.pick("0", "1", "3", "10%", "50%")))
		case "upTo":
			b.UpTo = ptr.To(intstr.Parse(c.pick(fmt.Sprint(3*i), fmt.Sprint(30*i, "%"))))
		default:
			plan.NumBatches = ptr.To(int32(len(plan.RolloutBatches)))
		}
		b.MaxUnavailable = ptr.To(intstr.FromInt(c.IntN(2) * c.IntN(3)))
		b.InstanceInterval = c.Int32N(2) * c.Int32N(4)
		b.Pause = &metav1.Duration{Duration: time.Duration(c.IntN(5)) * time.Second}
	}
	if c.oneIn(2) {
		plan.RolloutWebhooks = everyHook()
		plan.CanaryMetric = []v1alpha1.CanaryMetric{{Name: "errors", Interval: &metav1.Duration{Duration: time.Second}}}
		m.answer = func(gate.Call) v1alpha1.GateOutcome {
			return v1alpha1.GateOutcome(c.pick("Good", "Good", "Good", "Error"))
		}
	}
	m.br.Spec.RollbackInBatches = c.oneIn(3)
	m.strides = c.seed%2 == 1
	return m
}

// step lets the agent run once, perhaps dying between the status and the action, and checks the first promise.
func (c chance) step(m *model) error {
	allBefore, readyBefore := m.count()
	updated := m.set(m.desired())
	before, isNew, was := *updated, m.desired() != m.stable(), m.br.Status
	sets, written := map[string]set{}, (*traffic.Split)(nil)
	for template, s := range m.sets {
		sets[template] = *s
	}
	if m.gateway != nil {
		written = m.gateway.lastWrite().split
	}
	if next := m.decide(); c.oneIn(5) {
		m.replies = map[string]gate.Reply{}
	} else {
		m.carryOut(next)
	}
	if m.gateway != nil {
		if wrong := m.checkRoute(sets, written); wrong != "" {
			return errors.New(wrong)
		}
	}
	all, ready := m.count()
	status, plan := m.br.Status, batch.Sizes(*m.plan(), m.size)
	index := min(int(status.CurrentBatch), len(plan)-1)
	floor, ceiling := m.size-max(plan[index].MaxUnavailable, plan[max(0, index-1)].MaxUnavailable), m.size+m.pace.Step
	if m.pace.Strategy == v1alpha1.DecreaseFirst {
		floor -= m.pace.Step
		ceiling = m.size
	}
	promoted := m.br.Annotations[v1alpha1.PromoteAnnotation] == status.RolloutID
	grew := isNew && updated.size > before.size
	opened := (was.BatchRollingState == v1alpha1.BatchInitializing || status.CurrentBatch > was.CurrentBatch) &&
		status.BatchRollingState == v1alpha1.BatchInRolling && index > 0 && !promoted
	switch {
	case ready < readyBefore && ready < floor:
		return fmt.Errorf("%d ready pods are left, below the floor of %d", ready, floor)
	case all > allBefore && all > ceiling:
		return fmt.Errorf("%d pods are above the ceiling of %d", all, ceiling)
	case grew && updated.size > plan[index].Total:
		return fmt.Errorf("%d new pods in a batch of %d", updated.size, plan[index].Total)
	case grew && (status.Failure != nil || m.plan().Paused):
		return fmt.Errorf("a pod was added to a release that has failed or is paused")
	case opened && isNew && m.gateway == nil && !plan[index-1].Passes(before.size, before.ready):
		return fmt.Errorf("batch %d began with %d ready pods", index+1, before.ready)
	case index > int(was.CurrentBatch) && !promoted && index > int(ptr.Deref(m.plan().BatchPartition, 99)):
		return fmt.Errorf("batch %d began, past the partition", index+1)
	}
	m.start(c.Int32N(3))
	return nil
}

// run steps the models in a random order, for a number of turns of a second each.
func (c chance) run(turns int, models ...*model) {
	c.t.Helper()
	for range turns {
		m := models[c.IntN(len(models))]
		if err := c.step(m); err != nil {
			c.t.Fatalf("seed %d: %v: %s", c.seed, err, m.message())
		}
		*m.now = m.now.Add(time.Second)
	}
}

// end runs until every model has the given state, and checks that it is then on its template, and handed back.
func (c chance) end(state v1alpha1.RollingState, template func(*model) string, models ...*model) {
	c.t.Helper()
	for range 300 {
		c.run(10*len(models), models...)
		if !slices.ContainsFunc(models, func(m *model) bool { return m.br.Status.RollingState != state }) {
			break
		}
	}
	for _, m := range models {
		want := pods{template(m): m.size}
		if m.size == 0 {
			clear(want)
		}
		if m.br.Status.RollingState != state || m.held || m.template != template(m) || !maps.Equal(m.pods(), want) {
			c.t.Fatalf("seed %d: want %s on %s, got %v, held %t: %s", c.seed, state, template(m), m.pods(), m.held, m.message())
		}
	}
}

// disturb lets one thing happen that an operator or the cluster might do.
func (c chance) disturb(m *model, revision int) {
	switch c.IntN(9) {
	case 0:
		m.submit(fmt.Sprint("v", revision, c.pick("", "-broken")))
	case 1:
		m.submit(m.stable())
	case 2, 3:
		m.scale(c.Int32N(20))
	case 4:
		s := m.set(c.pick(m.templates()...))
		s.ready = c.Int32N(s.ready + 1)
	case 5:
		m.plan().Paused = !m.plan().Paused
	case 6:
		m.plan().BatchPartition = ptr.To(c.Int32N(3))
	case 7:
		m.order(c.pick(v1alpha1.PromoteAnnotation, v1alpha1.AbortAnnotation))
	default:
		*m.now = m.now.Add(deadline)
	}
}

func TestRandomReleasesKeepTheFirstPromiseAndEnd(t *testing.T) {
	simulation{name: "releases", stream: 1, seeds: *seeds}.run(t, func(c chance) {
		m, disturbances := c.model(), c.IntN(2)*c.IntN(15)
		if disturbances > 0 {
			m.submit("v2")
		}
		for i := range disturbances {
			c.run(c.IntN(30), m)
			c.disturb(m, 3+i)
		}
		m.plan().Paused = false
		m.plan().BatchPartition = nil
		stable, last := m.stable(), c.pick("last", "last-broken")
		if strings.Contains(stable, "broken") {
			// It passed while the workload had no pods, so there is nothing good to go back to.
			last = "last"
		}
		m.submit(last)

		if last == "last-broken" && m.size > 0 {
			c.end(v1alpha1.RolloutFailed, func(*model) string { return stable }, m)
			return
		}
		c.end(v1alpha1.RolloutSucceed, (*model).desired, m)
		if created := m.set(last).created; created != m.size || disturbances == 0 && m.set("v1").created > 0 {
			t.Fatalf("seed %d: %d new and %d old pods were created for %d replicas", c.seed, created, m.set("v1").created, m.size)
		}
	})
}

func TestRandomSiblingsAllSucceedOrAllRevert(t *testing.T) {
	simulation{name: "siblings", stream: 2, seeds: *seeds / 3}.run(t, func(c chance) {
		web, api, db := c.model(), c.model(), c.model()
		web.siblings = []*model{api, db}
		api.siblings = []*model{web, db}
		db.siblings = []*model{web, api}
		api.now = web.now
		db.now = web.now
		web.submit("v2")
		api.submit("v2")
		db.submit(c.pick("v2", "v2-broken"))
		db.br.Spec.Fleet.Attempt = web.br.Spec.Fleet.Attempt
		c.run(10+c.IntN(300), web, api, db)
		if c.oneIn(3) {
			api.order(v1alpha1.AbortAnnotation)
			api.decide()
		}

		if api.br.Status.Failure == nil && (db.desired() == "v2" || db.size == 0) {
			c.end(v1alpha1.RolloutSucceed, (*model).desired, web, api, db)
		} else {
			c.end(v1alpha1.RolloutFailed, func(*model) string { return "v1" }, web, api, db)
		}
	})
}
