// Package gate runs webhooks and metric checks.
//
// A Board is the pure part: from the stored results, the replies so far and the time, it says whether gates have passed
// and which calls are due. A Runner makes those calls in the background through a Caller, so that no gate blocks a
// reconcile. A call that a restart cuts short is made again.
package gate

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// Scope is what gates are run for.
type Scope struct {
	// ID names the attempt. No result counts for another.
	ID string
	// Namespace holds the templates and Secrets. Name is the release's.
	Namespace, Name, Workload string
	RevisionName              string
	AttemptNumber             int64
	// Phase is the state in which a gate is run. Batch counts from 1, and is 0 outside the batches.
	Phase                   string
	Batch                   int32
	UpdatedPods, StablePods []string

	// Stage is set for the hub's gates. Name and Workload are then the rollout's, and Group is a decision group's index.
	Stage                          string
	Group                          int32
	UpdatedClusters, GroupClusters []string
	// Round tells apart the times that one group, or one batch, is judged.
	Round int
}

// Call is one webhook request, one sample, or one preflight of several gates.
type Call struct {
	// ID is new for each try. Key stays the same.
	ID, Key   string
	Scope     Scope
	Preflight bool
	Hooks     []v1alpha1.RolloutWebhook
	Metrics   []v1alpha1.CanaryMetric
}

// Reply is the outcome of a call.
type Reply struct {
	// Outcome is empty for a call that is under way, which began at Started.
	Outcome v1alpha1.GateOutcome
	Started time.Time
	// Value is a sample's, if it has one.
	Value, Message string
}

// Verdict is where some gates stand. If it is neither passed nor failed, they are still waited for.
type Verdict struct {
	Passed, Failed bool
	// Doubtful is true if the last try of the gate that is waited for gave an error, no data or a breach.
	Doubtful bool
	// Message names that gate, and says why.
	Message string
}

// Board weighs gates at one moment.
type Board struct {
	// Results are updated in place. Clear them for each batch.
	Results *[]v1alpha1.GateStatus
	// Replies are by call ID.
	Replies map[string]Reply
	Now     time.Time
	// Deadline is how long a gate may go without an answer that counts.
	Deadline time.Duration

	// Calls are those that should be under way. WakeAt is when a timer runs out, or zero if none runs.
	Calls  []Call
	WakeAt time.Time
}

// Suspend stops the gates' deadlines, which start afresh with their next calls.
func (b *Board) Suspend() {
	for i := range *b.Results {
		(*b.Results)[i].WaitingSince = nil
	}
}

// Reopen withdraws what post-batch hooks and metrics have passed, for a batch that has grown. Breaches stay.
func (b *Board) Reopen() {
	b.keepOnly(v1alpha1.GateType(v1alpha1.PostBatchRolloutHook), nil)
	for i, r := range *b.Results {
		if r.Type == v1alpha1.MetricGate {
			(*b.Results)[i].Good, (*b.Results)[i].NextCallTime = 0, nil
		}
	}
}

// keyOf identifies a gate's settings and its place.
func keyOf[T any](scope Scope, settings T) string {
	// No API type fails to marshal.
	raw, _ := json.Marshal(settings)
	sum := sha256.Sum256(fmt.Appendf(raw, " %s %s %d %s %d", scope.ID, scope.Phase, scope.Batch, scope.Stage, scope.Round))
	return fmt.Sprintf("%x", sum[:8])
}

// keepOnly drops the results of a type's gates that were edited or removed.
func (b *Board) keepOnly(gateType v1alpha1.GateType, keys []string) {
	*b.Results = slices.DeleteFunc(*b.Results, func(r v1alpha1.GateStatus) bool { return r.Type == gateType && !slices.Contains(keys, r.Key) })
}

// result returns a gate's entry. A new one has its first call after a delay.
func (b *Board) result(gateType v1alpha1.GateType, name, key string, delay time.Duration) *v1alpha1.GateStatus {
	i := slices.IndexFunc(*b.Results, func(r v1alpha1.GateStatus) bool { return r.Key == key })
	if i < 0 {
		i = len(*b.Results)
		*b.Results = append(*b.Results, v1alpha1.GateStatus{GateResult: v1alpha1.GateResult{Type: gateType, Name: name}, Key: key, NextCallTime: b.after(delay)})
	}
	return &(*b.Results)[i]
}

func callID(r *v1alpha1.GateStatus) string { return fmt.Sprintf("%s-%d", r.Key, r.Calls) }

// take counts the reply to a gate's latest call, if it has come.
func (b *Board) take(r *v1alpha1.GateStatus) bool {
	const maxMessage, maxValues = 256, 5
	reply := b.Replies[callID(r)]
	if reply.Outcome == "" {
		return false
	}
	r.Calls++
	r.LastOutcome, r.Message = reply.Outcome, condition.Shorten(reply.Message, maxMessage)
	switch reply.Outcome {
	case v1alpha1.GateGood:
		r.Good++
	case v1alpha1.GateBreach:
		r.Breaches++
	case v1alpha1.GateNoData:
		r.NoData++
	default:
		r.Errors++
	}
	if reply.Value != "" {
		r.Values = append(r.Values[max(0, len(r.Values)-maxValues+1):], reply.Value)
	}
	return true
}

// ask wants a gate's next call once it is due, and reports whether the gate is past its deadline. Only a call that was
// really made can show that, so that an agent which was down does not blame the gate.
func (b *Board) ask(r *v1alpha1.GateStatus, call Call, justAnswered bool) (overdue bool) {
	late := r.WaitingSince != nil && b.reached(r.WaitingSince.Add(b.Deadline))
	if running, ok := b.Replies[callID(r)]; late && (justAnswered || ok && b.reached(running.Started.Add(b.Deadline))) {
		return true
	}
	if late || r.NextCallTime == nil || b.reached(r.NextCallTime.Time) {
		call.ID, call.Key = callID(r), r.Key
		b.Calls = append(b.Calls, call)
		if r.WaitingSince == nil {
			r.WaitingSince = b.after(0)
			b.reached(r.WaitingSince.Add(b.Deadline))
		}
	}
	return false
}

func (b *Board) reached(t time.Time) bool {
	if t.After(b.Now) && (b.WakeAt.IsZero() || t.Before(b.WakeAt)) {
		b.WakeAt = t
	}
	return !t.After(b.Now)
}

func (b *Board) after(d time.Duration) *metav1.MicroTime {
	return &metav1.MicroTime{Time: b.Now.Add(d).Truncate(time.Microsecond)}
}
