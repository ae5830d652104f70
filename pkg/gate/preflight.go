package gate

import (
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// PreflightPlan checks that the gates of a plan and of all its batches can be run: that their templates, variables and
// Secrets exist, and that their addresses are allowed. It sends them nothing.
func (b *Board) PreflightPlan(scope Scope, plan v1alpha1.RolloutPlan) Verdict {
	call := Call{Hooks: emptied(plan.RolloutWebhooks), Metrics: emptied(plan.CanaryMetric)}
	return b.preflight(scope, call.with(OfPlan(plan, plan.RolloutBatches...)...))
}

// PreflightStage does the same for a stage's gates. A nil stage has none.
func (b *Board) PreflightStage(scope Scope, stage *v1alpha1.FleetGates) Verdict {
	if stage == nil {
		return Verdict{Passed: true}
	}
	call := Call{Hooks: emptied(stage.RolloutWebhooks), Metrics: emptied(stage.CanaryMetric)}
	return b.preflight(scope, call.with(OfStage(stage)...))
}

// Preflight does the same for lists of hooks and metrics.
func (b *Board) Preflight(scope Scope, hooks []v1alpha1.RolloutWebhook, metrics []v1alpha1.CanaryMetric) Verdict {
	return b.preflight(scope, Call{Hooks: hooks, Metrics: metrics})
}

// emptied returns an empty list that is nil only if the given one is. A preflight's stored key tells the two apart.
func emptied[T any](list []T) []T {
	return slices.Clip(list[:0])
}

func (b *Board) preflight(scope Scope, call Call) Verdict {
	if len(call.gates()) == 0 {
		return Verdict{Passed: true}
	}
	call.Preflight = true
	// The key leaves out the rest of the scope, so that one preflight counts for the whole attempt.
	key := keyOf(Scope{ID: scope.ID, Stage: scope.Stage}, call)
	dropStale(b.Results, []string{key}, only(v1alpha1.PreflightGate))
	call.Scope = scope
	v := b.once(b.result(description{resultType: v1alpha1.PreflightGate}, key), call)
	if !v.Doubtful {
		v.Message = "checking the gates: " + v.Message
	}
	return v
}
