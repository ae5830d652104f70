package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// breach says why no cluster may start, for a failure or an abort, or returns "".
func (p *planner) breach() string {
	if i := slices.IndexFunc(p.waves, breached); i >= 0 {
		return fmt.Sprintf("stage %s: %s", p.Stages[i].Name, p.waves[i].Breach)
	} else if p.Status.Actions.Aborted {
		return abortedMessage
	}
	return cmp.Or(p.gateFailure(), p.stranded, p.earlierHalt())
}

// earlierHalt returns the stored failure of an attempt that is no longer over budget only because clusters have come or
// gone. It takes a person to go on: by an edit to the spec, or a skip.
func (p *planner) earlierHalt() string {
	stored := p.Rollout.Status
	if stored.Outcome != v1alpha1.OutcomeHalted || stored.ObservedGeneration != p.Rollout.Generation || slices.ContainsFunc(p.waves, breached) ||
		len(stored.Actions.SkippedClusters) != len(p.Status.Actions.SkippedClusters) {
		return ""
	}
	why, _, _ := strings.Cut(stored.Failure, ". ")
	return why
}

// noteOutcome records how the attempt has ended, and reports whether it is complete now. A latecomer makes a completed
// one incomplete for a while, but does not change its outcome.
func (p *planner) noteOutcome() (complete bool) {
	status := &p.Status
	if p.rollsBack() {
		p.noteRollbackOutcome()
		return false
	}
	over := p.membershipKnown() && p.wavesDone() && !slices.ContainsFunc(p.holds, func(h hold) bool { return h.message != "" })
	passed := slices.ContainsFunc(p.members, func(m *member) bool { return p.onAttempt(m) && m.finished })
	tried := slices.ContainsFunc(p.members, func(m *member) bool { return p.onAttempt(m) || m.skipped })
	if status.Failure = p.breach(); status.Failure == "" && over && tried && !passed {
		status.Failure = "succeeded on no cluster"
	}
	if complete = over && passed && status.Failure == ""; complete {
		status.Completed = status.RevisionAttempt.DeepCopy()
	}
	switch {
	case status.Completed != nil && status.Completed.Attempt == status.Attempt:
		status.Outcome = v1alpha1.OutcomeCompleted
	case status.Failure != "":
		status.Outcome = v1alpha1.OutcomeHalted
	default:
		status.Outcome = ""
	}
	return complete
}

// noteCompletion is not Ready yet, so that whoever waits for that finds the works at rest.
func (p *planner) noteCompletion() {
	if ptr.Equal(p.Status.Completed, p.Rollout.Status.Completed) {
		return
	}
	p.Completion = p.Status.DeepCopy()
	message := fmt.Sprintf("revision %d: %s; making it their baseline", p.Status.Revision, wording.Tally(p.Status.Summary))
	condition.Set(&p.Completion.Conditions, p.Rollout.Generation, v1alpha1.ConditionReconciling, v1alpha1.ReasonProgressing, message)
}

func (p *planner) retrying() string {
	return "change the template, or try again with: " + p.suggest(v1alpha1.RetryAnnotation, "")
}

func (p *planner) resuming() string {
	if p.Rollout.Spec.Paused {
		return "set spec.paused to false to go on"
	}
	return "to go on: " + p.suggest(v1alpha1.ResumeAnnotation, "")
}

// held words the first stage that is held for a reason, or returns "".
func (p *planner) held(reason string) string {
	if i := slices.IndexFunc(p.holds, func(h hold) bool { return h.reason == reason }); i >= 0 {
		return fmt.Sprintf("stage %s waits for %s", p.Stages[i].Name, p.holds[i].message)
	}
	return ""
}

// conclude returns the condition that is True.
func (p *planner) conclude(complete bool, first firsts) (state, reason, message string) {
	status := &p.Status
	if p.rollsBack() && (status.Outcome == "" || p.InvalidSpec == "") {
		return p.concludeRollback(first)
	}
	halted := fmt.Sprintf("revision %d halted (%s)", status.Revision, status.Failure)
	if m := p.byName[first[failed].Name]; m != nil && status.Failure != "" && !p.rollsBack() {
		halted += ". " + first[failed].text()
		// A rollback quotes this when it is over, so it says nothing of how the cluster is doing now.
		status.Failure += fmt.Sprintf(". %s: %s", m.name, cmp.Or(m.Verdict.Cause, m.record.Failure))
	}
	tally := fmt.Sprintf("revision %d: %s", status.Revision, wording.Tally(status.Summary))
	switch {
	case p.rollsBackByItself(*status):
		return v1alpha1.ConditionReconciling, v1alpha1.ReasonRollingBack, halted + "; rolling back"
	case p.InvalidSpec != "":
		return v1alpha1.ConditionStalled, v1alpha1.ReasonInvalidSpec, p.InvalidSpec
	case status.Failure != "":
		return v1alpha1.ConditionStalled, v1alpha1.ReasonHalted, halted + ". To go on, " + p.retrying()
	case p.invalid != "":
		return v1alpha1.ConditionStalled, v1alpha1.ReasonInvalidPlacement, p.invalid + "; no cluster starts or is removed"
	case p.uncertain != "":
		return v1alpha1.ConditionReconciling, v1alpha1.ReasonMembershipUncertain, "membership is uncertain, so no cluster starts or is removed: " + p.uncertain
	case complete:
		return v1alpha1.ConditionReady, v1alpha1.ReasonSucceeded, tally
	case p.paused():
		return v1alpha1.ConditionReconciling, v1alpha1.ReasonPaused, tally + "; " + p.resuming()
	case p.held(v1alpha1.ReasonInvalidSpec) != "":
		return v1alpha1.ConditionStalled, v1alpha1.ReasonInvalidSpec, p.held(v1alpha1.ReasonInvalidSpec)
	}
	if name := first[blocking].Name; name != "" {
		p.suggest(v1alpha1.SkipAnnotation, name)
	}
	for _, wait := range []struct{ reason, message string }{
		{v1alpha1.ReasonAwaitingApproval, p.held(v1alpha1.ReasonAwaitingApproval)},
		{v1alpha1.ReasonBlocked, cmp.Or(p.held(v1alpha1.ReasonBlocked), first[blocking].text())},
		{v1alpha1.ReasonProgressing, cmp.Or(first[moving].text(), p.held(v1alpha1.ReasonProgressing))},
	} {
		if wait.message != "" {
			return v1alpha1.ConditionReconciling, wait.reason, tally + "; " + wait.message
		}
	}
	return v1alpha1.ConditionReconciling, v1alpha1.ReasonNoClusters,
		"the Placements select no reachable cluster; check their predicates, and that a ManagedClusterSetBinding exists in " + p.Rollout.Namespace
}
