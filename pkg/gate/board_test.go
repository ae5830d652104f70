package gate_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

const (
	good   = v1alpha1.GateGood
	breach = v1alpha1.GateBreach
	noData = v1alpha1.GateNoData
	failed = v1alpha1.GateError

	deadline = 10 * time.Minute
)

// bench weighs the same gates again and again. Nothing but JSON lasts from one time to the next, as over a restart.
type bench struct {
	Gomega
	weigh   func(*gate.Board) gate.Verdict
	results []v1alpha1.GateStatus
	now     time.Time
	board   gate.Board
}

func newBench(t *testing.T, weigh func(*gate.Board) gate.Verdict) *bench {
	return &bench{Gomega: NewWithT(t), weigh: weigh, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
}

func (s *bench) look(replies map[string]gate.Reply) gate.Verdict {
	stored, err := json.Marshal(s.results)
	s.Expect(err).NotTo(HaveOccurred())
	s.results = nil
	s.Expect(json.Unmarshal(stored, &s.results)).To(Succeed())
	s.board = gate.Board{Results: &s.results, Replies: replies, Now: s.now, Deadline: deadline}
	return s.weigh(&s.board)
}

// answer waits for each next call, and gives it an outcome. It returns the verdict after each.
func (s *bench) answer(outcomes ...v1alpha1.GateOutcome) (verdicts []gate.Verdict) {
	for _, outcome := range outcomes {
		s.look(nil)
		if len(s.board.Calls) == 0 {
			s.now = s.board.WakeAt
			s.look(nil)
		}
		s.Expect(s.board.Calls).To(HaveLen(1))
		replies := map[string]gate.Reply{s.board.Calls[0].ID: {Outcome: outcome, Value: string(outcome), Message: "because"}}
		verdicts = append(verdicts, s.look(replies))
		counted := slices.Clone(s.results)
		s.look(replies)
		s.Expect(s.results).To(BeComparableTo(counted), "a reply counts once")
	}
	return verdicts
}

func sampled(t *testing.T, metric v1alpha1.CanaryMetric) *bench {
	metric.Name = "errors"
	return newBench(t, func(b *gate.Board) gate.Verdict {
		return b.Metrics(gate.Scope{ID: "a"}, []v1alpha1.CanaryMetric{metric})
	})
}

func letter(v gate.Verdict) string {
	switch {
	case v.Passed && v.Failed:
		return "?"
	case v.Passed:
		return "p"
	case v.Failed:
		return "f"
	default:
		return "w"
	}
}

func TestSamplesDecideAMetric(t *testing.T) {
	type outcomes = []v1alpha1.GateOutcome
	for name, c := range map[string]struct {
		metric  v1alpha1.CanaryMetric
		samples outcomes
		// want has a letter for each sample: waiting, passed or failed.
		want string
	}{
		"three good samples pass":              {samples: outcomes{good, good, good}, want: "wwp"},
		"a breach starts the count again":      {samples: outcomes{good, good, breach, good, good, good}, want: "wwwwwp"},
		"two breaches fail, also after a pass": {samples: outcomes{good, good, good, breach, breach}, want: "wwpwf"},
		"an error withdraws a pass":            {samples: outcomes{good, good, good, failed, good}, want: "wwpwp"},
		"errors and breaches within limits only wait": {
			metric:  v1alpha1.CanaryMetric{PassAfter: 1, FailAfter: 3},
			samples: outcomes{failed, breach, failed, breach, failed},
			want:    "wwwww",
		},
		"no data and errors only wait": {
			metric:  v1alpha1.CanaryMetric{PassAfter: 1},
			samples: outcomes{noData, noData, failed, good},
			want:    "wwwp",
		},
		"no data and errors count as breaches, if asked for": {
			metric:  v1alpha1.CanaryMetric{OnInconclusive: v1alpha1.InconclusiveBreach},
			samples: outcomes{noData, failed},
			want:    "wf",
		},
	} {
		got := ""
		for _, v := range sampled(t, c.metric).answer(c.samples...) {
			got += letter(v)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOutcomesAreReportedApart(t *testing.T) {
	s := sampled(t, v1alpha1.CanaryMetric{})
	s.answer(good, noData, noData, failed, breach, good)
	s.Expect(s.results[0].GateResult).To(Equal(v1alpha1.GateResult{
		Type: v1alpha1.MetricGate, Name: "errors", LastOutcome: good, Message: "because", Good: 1, Breaches: 1, NoData: 2, Errors: 1,
		Values: []string{"NoData", "NoData", "Error", "Breach", "Good"},
	}))
}

func TestAMetricWithNoValueFailsAtTheDeadline(t *testing.T) {
	s := sampled(t, v1alpha1.CanaryMetric{})
	began := s.now
	s.Expect(s.look(nil).Passed).To(BeFalse())
	s.Expect(s.board.WakeAt).To(BeTemporally("==", began.Add(time.Minute)), "the first sample waits for a whole window")
	var v gate.Verdict
	for !v.Failed {
		v = s.answer(noData)[0]
	}
	s.Expect(s.now).To(BeTemporally("==", began.Add(time.Minute+deadline)))
	s.Expect(v.Message).To(Equal("metric errors: no value for 10m0s; last sample: NoData (because)"))
}

func TestAnOldSampleDoesNotPass(t *testing.T) {
	s := sampled(t, v1alpha1.CanaryMetric{PassAfter: 1})
	s.Expect(s.answer(good)[0].Passed).To(BeTrue())
	s.now = s.now.Add(time.Hour)
	s.Expect(s.look(nil).Passed).To(BeFalse())
	s.Expect(s.answer(good)[0].Passed).To(BeTrue())
}

func TestHooksRunInOrderAndOnlyUntilTheyPass(t *testing.T) {
	hooks := []v1alpha1.RolloutWebhook{
		{Type: v1alpha1.PreBatchRolloutHook, Name: "first"},
		{Type: v1alpha1.PreBatchRolloutHook, Name: "second"},
	}
	scope := gate.Scope{ID: "a"}
	s := newBench(t, func(b *gate.Board) gate.Verdict { return b.Hooks(scope, hooks) })
	s.look(nil)
	key := s.board.Calls[0].Key
	s.Expect(s.answer(failed)[0].Message).To(Equal("pre-batch-rollout hook first: because"))
	s.now = s.board.WakeAt
	s.look(nil)
	s.Expect(s.board.Calls).To(ConsistOf(HaveField("Key", key)))

	s.Expect(s.answer(good, failed, good)).To(HaveExactElements(
		HaveField("Message", HavePrefix("pre-batch-rollout hook second")), HaveField("Passed", false), HaveField("Passed", true)))
	s.Expect(s.board.Calls).To(BeEmpty())

	hooks[1].URL = "http://edited"
	s.Expect(s.look(nil).Passed).To(BeFalse())
	s.Expect(s.results).To(HaveLen(2))
	scope.ID = "b"
	s.Expect(s.look(nil).Message).To(ContainSubstring("first: no answer yet"), "no result counts for another attempt")

	s.now = s.now.Add(deadline)
	s.Expect(s.look(nil).Failed).To(BeFalse(), "no call was made, as when the agent is down")
	running := map[string]gate.Reply{s.board.Calls[0].ID: {Started: s.now}}
	s.Expect(s.look(running).Failed).To(BeFalse())
	s.now = s.now.Add(deadline)
	s.Expect(s.look(running).Failed).To(BeTrue())
}

// These are the keys that released versions have stored. With another, an upgrade would run a gate again that has passed.
func TestStoredKeysStayTheSame(t *testing.T) {
	scope := gate.Scope{ID: "a", Phase: "batchFinalizing", Batch: 2, Round: 1}
	hooks := []v1alpha1.RolloutWebhook{{Type: v1alpha1.PostBatchRolloutHook, Name: "smoke", URL: "http://smoke.shop"}}
	metrics := []v1alpha1.CanaryMetric{{Name: "errors", TemplateRef: v1alpha1.LocalReference{Name: "errors"}}}
	plan := v1alpha1.RolloutPlan{RolloutWebhooks: hooks, RolloutBatches: []v1alpha1.RolloutBatch{{CanaryMetric: metrics}}}
	gates := gate.OfPlan(plan, plan.RolloutBatches...)
	noMetrics := &v1alpha1.FleetGates{RolloutWebhooks: hooks}
	emptyMetrics := &v1alpha1.FleetGates{RolloutWebhooks: hooks, CanaryMetric: []v1alpha1.CanaryMetric{}}
	for key, weigh := range map[string]func(*gate.Board) gate.Verdict{
		"5c27b46d4105fe7a": func(b *gate.Board) gate.Verdict { return b.InTurn(scope, gates) },
		"3496f96ea02544dd": func(b *gate.Board) gate.Verdict { return b.Sample(scope, gates) },
		"f2d66caae5938ad8": func(b *gate.Board) gate.Verdict { return b.PreflightPlan(scope, plan) },
		"43a9a5052dfe2536": func(b *gate.Board) gate.Verdict { return b.PreflightStage(scope, noMetrics) },
		"fe520154158280a2": func(b *gate.Board) gate.Verdict { return b.PreflightStage(scope, emptyMetrics) },
	} {
		s := newBench(t, weigh)
		s.look(nil)
		s.Expect(s.results).To(ConsistOf(HaveField("Key", key)))
	}
}
