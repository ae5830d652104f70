package gate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const (
	defaultInterval  = time.Minute
	defaultPassAfter = 3
	defaultFailAfter = 2

	queryTimeout = 15 * time.Second
	// resample is the longest wait after a sample that showed nothing, so that a long interval leaves the deadline
	// room for more tries.
	resample = 30 * time.Second
)

func intervalOf(metric v1alpha1.CanaryMetric) time.Duration {
	if metric.Interval == nil {
		return defaultInterval
	}
	return metric.Interval.Duration
}

// ShortestPass returns how long metrics take if every sample is good.
func ShortestPass(metrics []v1alpha1.CanaryMetric) (longest time.Duration) {
	for _, metric := range metrics {
		longest = max(longest, intervalOf(metric)*time.Duration(cmp.Or(metric.PassAfter, defaultPassAfter)))
	}
	return longest
}

// Metrics samples metrics side by side, for as long as it is called. The first sample comes one interval after the
// first call, so that the query's window holds nothing older.
func (b *Board) Metrics(scope Scope, metrics []v1alpha1.CanaryMetric) Verdict {
	keys := make([]string, len(metrics))
	for i, metric := range metrics {
		keys[i] = keyOf(scope, metric)
	}
	b.keepOnly(v1alpha1.MetricGate, keys)
	worst := Verdict{Passed: true}
	for i, metric := range metrics {
		v := b.metric(b.result(v1alpha1.MetricGate, metric.Name, keys[i], intervalOf(metric)), Call{Scope: scope, Metrics: metrics[i : i+1]})
		v.Message = "metric " + metric.Name + ": " + v.Message
		if v.Failed {
			return v
		}
		if !v.Passed && (worst.Passed || v.Doubtful && !worst.Doubtful) {
			worst = v
		}
	}
	return worst
}

// Doubtful reports whether the last sample of some metric was not good.
func (b *Board) Doubtful() bool {
	return slices.ContainsFunc(*b.Results, func(r v1alpha1.GateStatus) bool {
		return r.Type == v1alpha1.MetricGate && r.LastOutcome != "" && r.LastOutcome != v1alpha1.GateGood
	})
}

// Discount keeps the good samples so far from counting toward a pass.
func (b *Board) Discount() {
	for i, r := range *b.Results {
		if r.Type == v1alpha1.MetricGate {
			(*b.Results)[i].Good = 0
		}
	}
}

func (b *Board) metric(r *v1alpha1.GateStatus, call Call) Verdict {
	metric := call.Metrics[0]
	strict := metric.OnInconclusive == v1alpha1.InconclusiveBreach
	if r.NextCallTime == nil {
		r.NextCallTime = b.after(intervalOf(metric))
	}
	answered := b.take(r)
	if answered {
		r.NextCallTime = b.after(intervalOf(metric))
		switch {
		case r.LastOutcome == v1alpha1.GateGood:
			r.WaitingSince = nil
		case r.LastOutcome == v1alpha1.GateBreach || strict:
			r.WaitingSince, r.Good = nil, 0
		default:
			r.NextCallTime = b.after(min(intervalOf(metric), resample))
		}
	}
	breaches := r.Breaches
	if strict {
		breaches += r.NoData + r.Errors
	}

	passAfter, failAfter := cmp.Or(metric.PassAfter, defaultPassAfter), cmp.Or(metric.FailAfter, defaultFailAfter)
	last := ""
	if r.LastOutcome != "" {
		last = fmt.Sprintf("; last sample: %s (%s)", r.LastOutcome, r.Message)
	}
	switch {
	case int32(breaches) >= failAfter:
		return Verdict{Failed: true, Message: fmt.Sprintf("%d samples were bad, and failAfter is %d%s", breaches, failAfter, last)}
	case b.ask(r, call, answered):
		return Verdict{Failed: true, Message: fmt.Sprintf("no value for %s%s", b.Deadline, last)}
	}
	// After a pause or an outage, the last sample is too old to go by.
	fresh := b.Now.Before(r.NextCallTime.Add(queryTimeout))
	return Verdict{
		Passed:   int32(r.Good) >= passAfter && r.LastOutcome == v1alpha1.GateGood && fresh,
		Doubtful: r.LastOutcome != "" && r.LastOutcome != v1alpha1.GateGood,
		Message:  fmt.Sprintf("%d of %d good samples%s", min(int32(r.Good), passAfter), passAfter, last),
	}
}
