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
		// Under All, a stage's own breach stops nothing, unless all is to be taken back, or something makes its clusters go at
		// different times. Under any other strategy, its wave has nothing to start.
		staggered := stage.Gates != nil || len(s.attempt.classes) > 0 || len(s.attempt.dependencies) > 0
		if s.facts.Rollout.Spec.OnFailure != v1alpha1.FailureRollback && !staggered {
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

// earlierHalt keeps a stored halt whose cause no longer shows, because clusters have come or gone. Within its attempt, it
// ends only if failed clusters are skipped or maxFailures is raised, by enough to have allowed the failures at the time.
func earlierHalt(s situation) holds {
	stored := s.facts.Rollout.Status
	if stored.Outcome != v1alpha1.OutcomeHalted {
		return nil
	}
	halt := storedHalt(stored)
	stage := s.attempt.stageNamed(halt.Stage)
	forgiven := newlySkipped(s, halt)
	halt.Failed = max(0, halt.Failed-int32(len(forgiven)))
	halt.Clusters = slices.DeleteFunc(halt.Clusters, func(name string) bool { return slices.Contains(forgiven, name) })

	if halt.Cause == v1alpha1.HaltOverBudget && showsAgain(s, halt) {
		return nil
	}

	var ended bool
	switch halt.Cause {
	case v1alpha1.HaltOverBudget:
		allowed := 0
		if stage >= 0 && halt.OutOf > 0 {
			allowed = s.attempt.stages[stage].Strategy.Budget(int(halt.OutOf))
		}
		ended = int(halt.Failed) <= allowed && (halt.Failed > 0 || len(forgiven) > 0)
	case v1alpha1.HaltNoneSucceeded:
		// A skipped cluster counts as one that has passed.
		ended = len(forgiven) > 0
	}
	if ended {
		return nil
	}
	h := halting(s.attempt, halt)
	// A breach that shows now could be mended, and must not take this halt's place in the status.
	h.earlier = !slices.ContainsFunc(s.waves.stages, func(result wave.Result) bool { return result.Breach != nil })
	return holds{h}
}

// showsAgain reports whether a stage is over budget now with every cluster that a stored halt names, and so speaks for it.
func showsAgain(s situation, halt v1alpha1.Halt) bool {
	for i, result := range s.waves.stages {
		if result.Breach == nil || halt.Stage != "" && halt.Stage != s.attempt.stages[i].Name {
			continue
		}
		forgotten := func(name string) bool { return !slices.Contains(result.Breach.Failed, name) }
		// An older hub has not said which stage it was.
		return halt.Stage == "" || !slices.ContainsFunc(halt.Clusters, forgotten)
	}
	return false
}

// newlySkipped lists the clusters that a halt still counts, though they are skipped.
func newlySkipped(s situation, halt v1alpha1.Halt) []string {
	var names []string
	for _, name := range s.attempt.actions.SkippedClusters {
		counted := slices.Contains(halt.Clusters, name)
		isNew := !isSkipped(s.facts.Rollout.Status.Actions, name)
		if !counted && isNew && int(halt.Failed) > len(halt.Clusters) && s.members.has(name) {
			// There were too many to name.
			m := s.members.named(name)
			counted = s.attempt.failedOn(m) && (halt.Stage == "" || s.attempt.stages[m.stage].Name == halt.Stage)
		}
		if counted {
			names = append(names, name)
		}
	}
	return names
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
