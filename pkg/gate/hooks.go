package gate

import (
	"cmp"
	"fmt"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// A call that fails is tried again after firstRetry, and then after twice as long each time, up to lastRetry.
const firstRetry, lastRetry = 500 * time.Millisecond, 5 * time.Second

// Hooks calls hooks of one type one at a time, in order. One that has passed is not called again.
func (b *Board) Hooks(scope Scope, hooks []v1alpha1.RolloutWebhook) Verdict {
	keys := make([]string, len(hooks))
	for i, hook := range hooks {
		keys[i] = keyOf(scope, hook)
	}
	for i, hook := range hooks {
		gateType := v1alpha1.GateType(hook.Type)
		b.keepOnly(gateType, keys)
		if v := b.once(b.result(gateType, hook.Name, keys[i], 0), Call{Scope: scope, Hooks: hooks[i : i+1]}); !v.Passed {
			v.Message = fmt.Sprintf("%s hook %s: %s", hook.Type, hook.Name, v.Message)
			return v
		}
	}
	return Verdict{Passed: true}
}

// Notices returns calls for hooks whose replies nobody waits for.
func Notices(scope Scope, hooks []v1alpha1.RolloutWebhook) []Call {
	calls := make([]Call, len(hooks))
	for i, hook := range hooks {
		calls[i] = Call{Key: keyOf(scope, hook), Scope: scope, Hooks: hooks[i : i+1]}
	}
	return calls
}

// Preflight checks that gates can be run: that their templates, variables and Secrets exist, and that their addresses
// are allowed. It sends them nothing.
func (b *Board) Preflight(scope Scope, hooks []v1alpha1.RolloutWebhook, metrics []v1alpha1.CanaryMetric) Verdict {
	if len(hooks)+len(metrics) == 0 {
		return Verdict{Passed: true}
	}
	call := Call{Preflight: true, Hooks: hooks, Metrics: metrics}
	key := keyOf(Scope{ID: scope.ID, Stage: scope.Stage}, call)
	b.keepOnly(v1alpha1.PreflightGate, []string{key})
	call.Scope = scope
	v := b.once(b.result(v1alpha1.PreflightGate, "", key, 0), call)
	if !v.Doubtful {
		v.Message = "checking the gates: " + v.Message
	}
	return v
}

// once repeats a call until it is good.
func (b *Board) once(r *v1alpha1.GateStatus, call Call) Verdict {
	answered := r.Good == 0 && b.take(r)
	if answered {
		r.NextCallTime = b.after(min(lastRetry, firstRetry<<min(r.Calls-1, 8)))
	}
	if r.Good > 0 {
		r.NextCallTime, r.WaitingSince = nil, nil
		return Verdict{Passed: true}
	}
	v := Verdict{Failed: b.ask(r, call, answered), Doubtful: r.Errors > 0, Message: cmp.Or(r.Message, "no answer yet")}
	if v.Failed {
		v.Message += fmt.Sprintf("; given up after %s", b.Deadline)
	}
	return v
}
