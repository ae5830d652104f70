package fleet

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/dependency"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// attempt is the current one at one moment, with what operators have asked of it. No step changes it.
type attempt struct {
	v1alpha1.RevisionAttempt
	now           time.Time
	specRevision  string
	rollbackCause v1alpha1.RollbackCause
	outcome       v1alpha1.AttemptOutcome
	completed     *v1alpha1.RevisionAttempt
	lastAborted   v1alpha1.Attempt
	// finishedDispatches is the stored list.
	finishedDispatches string
	// invalidSpec is the spec's mistake, or else the first cluster that the attempt cannot be rendered for.
	invalidSpec string

	wishes  wishes
	actions v1alpha1.AttemptActions
	remarks []wording.Remark
	paused  bool
	// resumedAt is when deadlines began afresh.
	resumedAt time.Time

	// classes has each cluster that a policy selects.
	classes map[string]*policy.Class
	// glass is nil unless it is broken. newGlass is true if actions has one that is yet to be stored.
	glass    *v1alpha1.BrokenGlass
	newGlass bool
	// sharesSlots is true if some policy of the hub has any.
	sharesSlots  bool
	planPaused   bool
	dependencies []dependency.Progress

	// stages have the strategies that this attempt follows, which a rollback, an expedite or a floor changes.
	stages    []Stage
	floors    []floor
	revisions map[string]Revision
}

func attemptOf(facts Facts, now time.Time) *attempt {
	status := &facts.Rollout.Status
	a := &attempt{
		RevisionAttempt:    status.RevisionAttempt,
		now:                now.UTC(),
		specRevision:       status.SpecRevisionName,
		rollbackCause:      status.RollbackCause,
		outcome:            status.Outcome,
		completed:          status.Completed.DeepCopy(),
		lastAborted:        status.LastAborted,
		finishedDispatches: status.FinishedDispatches,
		invalidSpec:        facts.InvalidSpec,
		wishes:             wishesOf(facts),
		classes:            classesOf(facts),
		glass:              BrokenGlass(facts.Rollout),
		sharesSlots:        facts.Slots != nil,
		planPaused:         facts.PlanPaused,
		dependencies:       facts.Dependencies,
		stages:             slices.Clone(facts.Stages),
		revisions:          facts.Revisions,
	}
	if a.invalidSpec == "" && !Withdraws(a.rollbackCause) {
		a.invalidSpec = facts.unrenderable(a.wishes)
	}
	a.actions, a.remarks = actionsAfter(facts, a.wishes)
	if a.actions.Aborted {
		a.lastAborted = a.Attempt
	}
	if glass := newGlass(facts.Rollout, facts.Exemptions); glass != nil {
		a.actions.BrokenGlass = glass
		a.newGlass = true
	}
	a.paused = facts.Rollout.Spec.Paused || a.actions.Paused
	a.resumedAt = a.now.Truncate(time.Second)
	if c := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionPaused); c != nil && c.Status == metav1.ConditionFalse {
		a.resumedAt = c.LastTransitionTime.Time
	}

	for i := range a.stages {
		stage := &a.stages[i]
		switch {
		case a.rollsBack():
			stage.Strategy = stage.Strategy.ForRollback()
			stage.After = nil
			stage.Approval = ""
			stage.Gates = nil
		case a.expedited():
			stage.Strategy.Soak = 0
			stage.Approval = ""
		}
	}
	a.floors = floorsOf(facts, a)
	for i := 0; i < len(a.stages) && !a.rollsBack(); i++ {
		a.floors[i].raise(&a.stages[i])
	}
	return a
}

// after returns the attempt as it stands once this pass's outcome is stored.
func (a *attempt) after(end end) *attempt {
	ended := *a
	ended.outcome = end.outcome
	ended.completed = end.completed
	return &ended
}

func (a *attempt) rollsBack() bool { return a.rollbackCause != "" && a.completed != nil }

func (a *attempt) expedited() bool { return a.actions.ExpeditedBy != "" }

// Withdraws reports whether an attempt with that cause names a revision that is being taken back, or has been.
func Withdraws(cause v1alpha1.RollbackCause) bool {
	return cause != "" && cause != v1alpha1.RollbackOnRequest
}

func (a *attempt) sentTo(m *member) bool { return m.record != nil && m.record.Attempt == a.Attempt }

func (a *attempt) passedOn(m *member) bool { return a.sentTo(m) && m.finished }

func (a *attempt) failedOn(m *member) bool { return a.sentTo(m) && m.record.Failure != "" }

// stageNamed returns an index, or -1.
func (a *attempt) stageNamed(name string) int {
	return slices.IndexFunc(a.stages, func(stage Stage) bool { return stage.Name == name })
}

func (a *attempt) suggest(action v1alpha1.Action, argument string) *v1alpha1.OperatorAction {
	return suggestion(action, a.Attempt.ID, argument)
}

// deadlineStart returns the time from which a cluster's deadline counts.
func (a *attempt) deadlineStart(m *member) time.Time {
	switch {
	case a.paused, m.stopped():
		return a.now
	case a.resumedAt.After(m.record.Since):
		return a.resumedAt
	default:
		return m.record.Since
	}
}

// stableAndBaseline brings a record's two variants up to date. The fleet may have completed the revision only before,
// with other inputs, and that does not count.
func (a *attempt) stableAndBaseline(m *member) (stable, baseline Variant) {
	stable = m.record.Stable
	if m.finished {
		stable = m.record.Variant
	}
	completedIn := a.revisions[stable.Revision].CompletedAttempt
	if a.completed != nil && a.completed.RevisionName == stable.Revision {
		completedIn = a.completed.Attempt.Number
	}
	if completedIn > 0 && completedIn >= stable.FirstSent {
		return stable, stable
	}
	return stable, m.record.Baseline
}

// unrenderable names the first cluster that is waited for, and that the attempt cannot be rendered for.
func (f Facts) unrenderable(w wishes) string {
	first := ""
	for name, c := range f.Clusters {
		stuck := c.Unrenderable != "" && c.Reachable && !c.Leaving
		if stuck && !w.skips(f.Rollout.Status.Actions, name) && (first == "" || name < first) {
			first = name
		}
	}
	if first == "" {
		return ""
	}
	return first + ": " + f.Clusters[first].Unrenderable
}
