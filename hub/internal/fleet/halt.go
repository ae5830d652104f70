package fleet

import (
	"fmt"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// halting stops every stage, since all carry the same revision. It does not stop an install, which is of a revision
// that the fleet has completed.
func halting(a *attempt, halt v1alpha1.Halt) hold {
	halt.Message = condition.Shorten(halt.Message, maxDetail)
	return hold{
		Hold:   v1alpha1.Hold{Kind: v1alpha1.HoldHalted, Cause: halt.Message, Lift: a.suggest(v1alpha1.ActionRetry, "")},
		stops:  turns,
		reason: v1alpha1.ReasonHalted,
		halt:   &halt,
	}
}

// withFailures adds the clusters that a halt is about, which must be sorted.
func withFailures(halt v1alpha1.Halt, failed []string) v1alpha1.Halt {
	halt.Failed = int32(len(failed))
	halt.Clusters = failed[:min(len(failed), maxDetails)]
	return halt
}

func overBudget(s situation) holds {
	var found holds
	for i, stage := range s.attempt.stages {
		breach := s.waves.stages[i].Breach
		if breach == nil {
			continue
		}
		h := halting(s.attempt, withFailures(v1alpha1.Halt{
			Cause:   v1alpha1.HaltOverBudget,
			Stage:   stage.Name,
			Message: fmt.Sprintf("stage %s: %s", stage.Name, breach),
			OutOf:   int32(breach.OutOf),
		}, breach.Failed))
		// Under All, a stage's own breach stops nothing, unless gates stand between its groups or all is to be taken back.
		// Under any other strategy, its wave has nothing to start.
		if s.facts.Rollout.Spec.OnFailure != v1alpha1.FailureRollback && stage.Gates == nil {
			h.spares = stage.Name
		}
		found = append(found, h)
	}
	return found
}

func aborted(s situation) holds {
	if !s.attempt.actions.Aborted {
		return nil
	}
	return holds{halting(s.attempt, v1alpha1.Halt{Cause: v1alpha1.HaltAborted, Message: wording.Aborted})}
}

func gateFailed(s situation) holds {
	for i, stage := range s.attempt.stages {
		if failure := s.gates.stages[i].failure; failure != "" {
			message := fmt.Sprintf("stage %s: %s", stage.Name, failure)
			return holds{halting(s.attempt, v1alpha1.Halt{Cause: v1alpha1.HaltGateFailed, Stage: stage.Name, Message: message})}
		}
	}
	return nil
}

// noneSucceeded is for one stage, or with "" for the whole fleet.
func noneSucceeded(a *attempt, members members, stage string) v1alpha1.Halt {
	halt := v1alpha1.Halt{Cause: v1alpha1.HaltNoneSucceeded, Stage: stage, Message: "succeeded on no cluster"}
	if stage != "" {
		halt.Message = fmt.Sprintf("stage %s succeeded on no cluster", stage)
	}
	var failed []string
	for _, m := range members {
		if a.failedOn(m) && !m.skipped && (stage == "" || a.stages[m.stage].Name == stage) {
			failed = append(failed, m.name)
		}
	}
	return withFailures(halt, failed)
}

// earlierHalt keeps the stored halt of an attempt that is no longer over budget only because clusters have come or gone.
// It takes a person to go on: by an edit to the spec, or a skip.
func earlierHalt(s situation) holds {
	stored := s.facts.Rollout.Status
	breached := slices.ContainsFunc(s.waves.stages, func(result wave.Result) bool { return result.Breach != nil })
	edited := stored.ObservedGeneration != s.facts.Rollout.Generation
	skipped := len(stored.Actions.SkippedClusters) != len(s.attempt.actions.SkippedClusters)
	if stored.Outcome != v1alpha1.OutcomeHalted || breached || edited || skipped {
		return nil
	}
	h := halting(s.attempt, storedHalt(stored))
	h.earlier = true
	return holds{h}
}

// storedHalt makes do with the failure's text for a halt that an older hub stored.
func storedHalt(status v1alpha1.FleetRolloutStatus) v1alpha1.Halt {
	if status.Halt != nil {
		return *status.Halt.DeepCopy()
	}
	var failed []string
	for _, c := range status.Clusters {
		if c.State == v1alpha1.ClusterFailed {
			failed = append(failed, c.Name)
		}
	}
	return withFailures(v1alpha1.Halt{Cause: v1alpha1.HaltOverBudget, Message: status.Failure}, failed)
}
