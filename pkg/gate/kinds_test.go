package gate

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Two kinds of gate exist only here: an errand is run once after a batch, and a pulse is sampled throughout.
const (
	errandGate v1alpha1.GateType = "errand"
	pulseGate  v1alpha1.GateType = "pulse"
)

// probe is the settings of both. They read the same, so only the kind can tell two such gates apart.
type probe struct {
	Name    string
	Outcome v1alpha1.GateOutcome
}

func (p probe) preflight(context.Context, *Caller, Scope) error {
	if p.Outcome == "" {
		return errors.New(p.Name + " has no outcome")
	}
	return nil
}

//nolint:unparam // A Checker has this signature.
func (p probe) call(_ context.Context, c *Caller, _ *endpoint, call Call) (Reply, error) {
	return Reply{Outcome: p.Outcome, Message: "seen by " + c.Cluster + " for " + call.Scope.ID}, nil
}

type errand struct{ probe }

func newErrand(settings probe) Checker { return errand{settings} }

func (e errand) describe() description {
	return description{resultType: errandGate, name: e.Name, label: "errand " + e.Name, shortestPass: time.Second}
}

func (errand) weigh(b *Board, result *v1alpha1.GateStatus, call Call) Verdict {
	return b.once(result, call)
}

type pulse struct{ probe }

var pulseRule = sampling{interval: time.Minute, passAfter: 2, failAfter: 1}

func newPulse(settings probe) Checker { return pulse{settings} }

func (p pulse) describe() description {
	return description{resultType: pulseGate, name: p.Name, label: "pulse " + p.Name, shortestPass: pulseRule.shortestPass()}
}

func (pulse) weigh(b *Board, result *v1alpha1.GateStatus, call Call) Verdict {
	return b.repeatedly(result, call, pulseRule)
}

// trial lists both kinds for one test, and runs a board's calls through a real Runner and Caller.
type trial struct {
	Gomega
	t *testing.T
	// These stand for the API fields that real kinds have: errands in each batch and stage, pulses in each plan and stage.
	errands, pulses []probe

	scope   Scope
	board   Board
	results []v1alpha1.GateStatus
	runner  *Runner
	woken   chan types.NamespacedName
	// called has the name of each gate that was called, in order.
	called []string
}

var (
	oneBatch = v1alpha1.RolloutPlan{RolloutBatches: []v1alpha1.RolloutBatch{{}}}
	aStage   = &v1alpha1.FleetGates{}
)

func newTrial(t *testing.T) *trial {
	s := &trial{
		Gomega:  NewWithT(t),
		t:       t,
		errands: []probe{{Name: "migrate", Outcome: v1alpha1.GateGood}, {Name: "smoke", Outcome: v1alpha1.GateGood}},
		pulses:  []probe{{Name: "smoke", Outcome: v1alpha1.GateGood}},
		scope:   Scope{ID: "try"},
		woken:   make(chan types.NamespacedName, 16),
	}
	s.board = Board{Results: &s.results, Now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), Deadline: 10 * time.Minute}
	caller := &Caller{Cluster: "edge"}
	s.runner = NewRunner(caller.Do, func(owner types.NamespacedName) { s.woken <- owner })

	builtIn := kinds
	t.Cleanup(func() { kinds = builtIn })
	kinds = append(slices.Clone(builtIn), kind{
		moments: map[v1alpha1.GateType]moment{errandGate: afterBatch},
		inBatch: func(*v1alpha1.RolloutBatch) field { return fieldOf(&s.errands, newErrand) },
		inStage: func(*v1alpha1.FleetGates) field { return fieldOf(&s.errands, newErrand) },
	}, kind{
		moments: map[v1alpha1.GateType]moment{pulseGate: throughout},
		inPlan:  func(*v1alpha1.RolloutPlan) field { return fieldOf(&s.pulses, newPulse) },
		inStage: func(*v1alpha1.FleetGates) field { return fieldOf(&s.pulses, newPulse) },
	})
	return s
}

// settle goes on, as a controller would, until the gates pass or fail.
func (s *trial) settle(weigh func() Verdict) Verdict {
	owner := types.NamespacedName{Name: "web"}
	for range 1000 {
		s.board = Board{Results: &s.results, Replies: s.runner.Replies(owner), Now: s.board.Now, Deadline: s.board.Deadline}
		v := weigh()
		s.runner.Sync(s.t.Context(), owner, s.board.Calls)
		for _, call := range s.board.Calls {
			s.called = append(s.called, call.gates().Names()...)
			<-s.woken
		}
		if v.Passed || v.Failed {
			return v
		}
		if len(s.board.Calls) == 0 {
			s.board.Now = s.board.WakeAt
		}
	}
	s.t.Fatalf("the gates neither pass nor fail: %+v", s.results)
	return Verdict{}
}

// batch weighs gates as the agent does after a batch.
func (s *trial) batch() Verdict {
	gates := OfPlan(oneBatch, oneBatch.RolloutBatches...)
	if v := s.board.Sample(s.scope, gates); !v.Passed {
		return v
	}
	return s.board.InTurn(s.scope, gates.At(v1alpha1.PostBatchRolloutHook))
}

// group weighs gates as the hub does after a group.
func (s *trial) group() Verdict {
	gates := OfStage(aStage)
	if v := s.board.Sample(s.scope, gates); !v.Passed {
		return v
	}
	return s.board.InTurn(s.scope, gates)
}

func (s *trial) shown() []v1alpha1.GateResult {
	var results []v1alpha1.GateResult
	for _, r := range s.results {
		results = append(results, r.GateResult)
	}
	return results
}

func TestANewKindIsRunAndStoredAfterABatchAndAfterAGroup(t *testing.T) {
	for name, weigh := range map[string]func(*trial) Verdict{"batch": (*trial).batch, "group": (*trial).group} {
		t.Run(name, func(t *testing.T) {
			s := newTrial(t)
			s.Expect(weigh(s).Message).To(Equal("pulse smoke: 0 of 2 good samples"))
			s.Expect(s.settle(func() Verdict { return weigh(s) }).Passed).To(BeTrue())
			s.Expect(s.called).To(Equal([]string{"smoke", "smoke", "migrate", "smoke"}))
			const message = "seen by edge for try"
			s.Expect(s.shown()).To(Equal([]v1alpha1.GateResult{
				{Type: pulseGate, Name: "smoke", LastOutcome: v1alpha1.GateGood, Message: message, Good: 2},
				{Type: errandGate, Name: "migrate", LastOutcome: v1alpha1.GateGood, Message: message, Good: 1},
				{Type: errandGate, Name: "smoke", LastOutcome: v1alpha1.GateGood, Message: message, Good: 1},
			}))
		})
	}
}

func TestANewKindCanFail(t *testing.T) {
	s := newTrial(t)
	s.pulses[0].Outcome = v1alpha1.GateBreach
	s.Expect(s.settle(s.batch)).To(Equal(Verdict{
		Failed:  true,
		Message: "pulse smoke: 1 samples were bad, and failAfter is 1; last sample: Breach (seen by edge for try)",
	}))
	s.Expect(s.board.Doubtful()).To(BeTrue())

	s.pulses = nil
	s.errands[0].Outcome = v1alpha1.GateError
	s.Expect(s.settle(s.batch).Message).To(Equal("errand migrate: seen by edge for try; given up after 10m0s"))
	s.Expect(s.shown()).To(ConsistOf(HaveField("Name", "migrate")), "the removed gate's result is gone, and the next was not run")
}

func TestANewKindIsInThePreflight(t *testing.T) {
	for name, preflight := range map[string]func(*trial) Verdict{
		"plan":  func(s *trial) Verdict { return s.board.PreflightPlan(s.scope, oneBatch) },
		"stage": func(s *trial) Verdict { return s.board.PreflightStage(s.scope, aStage) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newTrial(t)
			weigh := func() Verdict { return preflight(s) }
			s.Expect(s.settle(weigh).Passed).To(BeTrue())
			s.errands[0].Outcome = ""
			s.Expect(s.settle(weigh).Message).To(Equal("migrate has no outcome; given up after 10m0s"), "an edit is checked again")
			s.Expect(s.shown()).To(ConsistOf(HaveField("Type", v1alpha1.PreflightGate)))
		})
	}
}

func TestABatchThatGrowsMustPassANewKindAgain(t *testing.T) {
	s := newTrial(t)
	s.Expect(s.settle(s.batch).Passed).To(BeTrue())
	s.board.Reopen()
	s.Expect(s.shown()).To(ConsistOf(And(HaveField("Type", pulseGate), HaveField("Good", BeZero()))))
}

func TestANewKindIsPreviewedAndRemoved(t *testing.T) {
	s := newTrial(t)
	plan := v1alpha1.RolloutPlan{
		RolloutWebhooks: []v1alpha1.RolloutWebhook{{Type: v1alpha1.PreBatchRolloutHook, Name: "warn"}},
		CanaryMetric:    []v1alpha1.CanaryMetric{{Name: "errors", PassAfter: 1}},
		RolloutBatches: []v1alpha1.RolloutBatch{{
			BatchRolloutWebhooks: []v1alpha1.RolloutWebhook{{Type: v1alpha1.PostBatchRolloutHook, Name: "load"}},
			CanaryMetric:         []v1alpha1.CanaryMetric{{Name: "latency", PassAfter: 1}},
		}},
	}
	gates := OfPlan(plan, plan.RolloutBatches...)
	s.Expect(gates.At(v1alpha1.PreBatchRolloutHook).Names()).To(Equal([]string{"warn"}))
	s.Expect(gates.At(v1alpha1.PostBatchRolloutHook).Names()).To(Equal([]string{"load", "migrate", "smoke"}))
	s.Expect(gates.Sampled().Names()).To(Equal([]string{"errors", "latency", "smoke"}))
	s.Expect(gates.ShortestPass()).To(Equal(2*time.Minute + 2*time.Second))
	s.Expect(OfBatch(plan.RolloutBatches[0]).Names()).To(Equal([]string{"load", "latency", "migrate", "smoke"}))
	s.Expect(OfStage(nil)).To(BeEmpty())

	RemoveAll(&plan)
	s.Expect(plan).To(Equal(oneBatch))
	s.Expect(OfPlan(plan, plan.RolloutBatches...)).To(BeEmpty())
}
