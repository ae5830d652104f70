package fleet

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/deadlock"
)

// CheckStages refuses an `after` that could never be met.
func CheckStages(stages []v1alpha1.Stage) error {
	path := field.NewPath("spec", "placementRefs")
	waitsFor := make([][]int, len(stages))
	for i, stage := range stages {
		for j, name := range stage.After {
			other := slices.IndexFunc(stages, func(s v1alpha1.Stage) bool { return s.Name == name })
			if other < 0 {
				return field.Invalid(path.Index(i).Child("after").Index(j), name, "spec.placementRefs has no such stage")
			}
			waitsFor[i] = append(waitsFor[i], other)
		}
	}
	if i := deadlock.Find(waitsFor); i >= 0 {
		return field.Invalid(path.Index(i).Child("after"), stages[i].After, "stage "+stages[i].Name+" would wait for itself")
	}
	return nil
}

func stageHold(kind v1alpha1.HoldKind, stage, reason, cause string) *hold {
	return &hold{Hold: v1alpha1.Hold{Kind: kind, Stage: stage, Cause: cause}, stops: turns, reason: reason}
}

// progress is how far a stage has come, as those after it see it.
type progress int

const (
	stageOpen progress = iota
	stagePassed
	// stageLost has ended with failures and no success.
	stageLost
	// stageEmpty has no reachable cluster, and so has stagePassedOver, which allowEmpty lets others go past.
	stageEmpty
	stagePassedOver
)

func progressOf(s situation, stage int) progress {
	if s.waves.stages[stage].Unfinished || s.gates.stages[stage].hold != nil {
		return stageOpen
	}
	failed := false
	for _, m := range s.members {
		switch {
		case m.stage != stage:
		case m.skipped, s.attempt.passedOn(m):
			return stagePassed
		case s.attempt.failedOn(m):
			failed = true
		}
	}
	switch {
	case failed:
		return stageLost
	case s.attempt.stages[stage].AllowEmpty:
		return stagePassedOver
	default:
		return stageEmpty
	}
}

// predecessor is a stage that another comes after, directly or not.
type predecessor struct {
	name     string
	progress progress
}

// predecessorsOf follows each name in a stage's `after`, up to the first stage on that way which keeps it from starting.
// An empty one no longer does once the stage has begun.
func predecessorsOf(s situation, waiting Stage) (blocking, passed []predecessor) {
	if len(waiting.After) == 0 {
		return nil, nil
	}
	begun := slices.ContainsFunc(s.members, func(m *member) bool { return s.attempt.sentTo(m) && m.record.Stage == waiting.Name })
	for _, first := range waiting.After {
		seen := make([]bool, len(s.attempt.stages))
		for names := []string{first}; len(names) > 0; names = names[1:] {
			i := s.attempt.stageNamed(names[0])
			if i < 0 || seen[i] {
				continue
			}
			seen[i] = true
			p := predecessor{name: names[0], progress: progressOf(s, i)}
			if p.progress == stageOpen || p.progress == stageLost || p.progress == stageEmpty && !begun {
				blocking = append(blocking, p)
				break
			}
			passed = append(passed, p)
			names = append(names, s.attempt.stages[i].After...)
		}
	}
	return slices.Compact(blocking), passed
}

// awaitsEarlierStages also halts a rollout in which a stage waits for one that can no longer succeed.
func awaitsEarlierStages(s situation) holds {
	var found holds
	for i, stage := range s.attempt.stages {
		blocking, _ := predecessorsOf(s, stage)
		for _, earlier := range blocking {
			if earlier.progress == stageLost {
				found = append(found, halting(s.attempt, noneSucceeded(s.attempt, s.members, earlier.name)))
			}
			switch {
			case !s.waves.stages[i].Unfinished:
			case earlier.progress == stageEmpty:
				cause := fmt.Sprintf("stage %s, which has no reachable cluster; check its Placement, or set allowEmpty", earlier.name)
				found = append(found, *stageHold(v1alpha1.HoldEmptyStage, stage.Name, v1alpha1.ReasonBlocked, cause))
			default:
				found = append(found, *stageHold(v1alpha1.HoldEarlierStage, stage.Name, "", "stage "+earlier.name))
			}
		}
	}
	return found
}

// passedOver lists the empty stages that a later one has gone past.
func passedOver(s situation) []string {
	var names []string
	for _, stage := range s.attempt.stages {
		_, passed := predecessorsOf(s, stage)
		for _, earlier := range passed {
			if earlier.progress == stagePassedOver {
				names = append(names, earlier.name)
			}
		}
	}
	return names
}

// storedStage returns a copy of a stage's status, which is empty for a new one.
func (f Facts) storedStage(name string) v1alpha1.StageStatus {
	for _, stage := range f.Rollout.Status.Stages {
		if stage.Name == name {
			return *stage.DeepCopy()
		}
	}
	return v1alpha1.StageStatus{}
}
