package fleet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/action"
)

const (
	maxSkipped     = 1000
	abortedMessage = "aborted by the annotation " + v1alpha1.AbortAnnotation
)

// meant returns the ID that an operator's annotation has to name.
func (f Facts) meant() string {
	if f.restored() {
		// A retry that came back with the backup must not count.
		return f.furthest().ID
	}
	return f.Rollout.Status.Attempt.ID
}

// action returns what follows the ID in an annotation, if it is meant for this attempt.
func (f Facts) action(annotation string) (argument string, ok bool) {
	id, argument, _ := strings.Cut(f.Rollout.Annotations[annotation], "/")
	return argument, id != "" && id == f.meant()
}

// suggest lists an action in the status, and words it for a message.
func (p *planner) suggest(annotation, argument string) string {
	a := action.Of(annotation, p.meant(), argument)
	p.Status.SuggestedActions = append(p.Status.SuggestedActions, a)
	return action.CLI(p.Rollout.Reference(), a)
}

// takeActions copies the operators' orders into the status. Flux removes an annotation that kubectl has added.
func (p *planner) takeActions() {
	actions := &p.Status.Actions
	// If the hub was down for both, it cannot tell which came last, and pausing is the safer.
	for _, annotation := range []string{v1alpha1.ResumeAnnotation, v1alpha1.PauseAnnotation} {
		if _, ordered := p.action(annotation); ordered {
			actions.Paused, p.Spent = annotation == v1alpha1.PauseAnnotation, append(p.Spent, annotation)
		}
	}
	if _, ordered := p.action(v1alpha1.AbortAnnotation); ordered && p.Status.Completed == nil {
		actions.Aborted, p.Status.LastAborted = true, p.Status.Attempt
	} else if ordered && p.Status.Outcome == v1alpha1.OutcomeCompleted {
		p.remark("it was already complete when it was aborted, so nothing is rolled back; see fleetwave undo")
	}
	if names, ordered := p.action(v1alpha1.SkipAnnotation); ordered {
		for name := range strings.SplitSeq(names, ",") {
			if _, known := p.Clusters[name]; !known {
				p.remark(fmt.Sprintf("%s names %q, which is no cluster of this rollout", v1alpha1.SkipAnnotation, name))
			} else if i, found := slices.BinarySearch(actions.SkippedClusters, name); !found && len(actions.SkippedClusters) < maxSkipped {
				actions.SkippedClusters = slices.Insert(actions.SkippedClusters, i, name)
			} else if !found {
				p.remark(fmt.Sprintf("no more than %d clusters can be skipped", maxSkipped))
			}
		}
	}
	if _, ordered := p.action(v1alpha1.UndoAnnotation); ordered && p.undoTarget() == "" {
		p.remark(v1alpha1.UndoAnnotation + " needs the number of a stored revision, as ID/NUMBER")
	}
	if by := p.approver(func(a *v1alpha1.RolloutApproval) bool { return a.Spec.Expedite }); actions.ExpeditedBy == "" {
		actions.ExpeditedBy = by
	}
}

// approver returns who gave an approval for this attempt that passes a test, or "".
func (p *planner) approver(test func(*v1alpha1.RolloutApproval) bool) string {
	for i := range p.Approvals {
		if a := &p.Approvals[i]; a.Spec.AttemptID == p.Status.Attempt.ID && test(a) {
			return a.Spec.ApprovedBy
		}
	}
	return ""
}

func (p *planner) paused() bool { return p.Rollout.Spec.Paused || p.Status.Actions.Paused }

func (p *planner) expedited() bool { return p.Status.Actions.ExpeditedBy != "" }

func (f Facts) skips(cluster string) bool {
	names, ordered := f.action(v1alpha1.SkipAnnotation)
	_, stored := slices.BinarySearch(f.Rollout.Status.Actions.SkippedClusters, cluster)
	return stored || ordered && slices.Contains(strings.Split(names, ","), cluster)
}

// remark adds to the end of the rollout's message.
func (p *planner) remark(text string) {
	if !slices.Contains(p.remarks, text) {
		p.remarks = append(p.remarks, text)
	}
}

// unrenderable names the first cluster that is waited for, and that the attempt cannot be rendered for.
func (f Facts) unrenderable() (first string) {
	for name, c := range f.Clusters {
		if c.Unrenderable != "" && c.Reachable && !f.skips(name) && (first == "" || name < first) {
			first = name
		}
	}
	if first == "" {
		return ""
	}
	return first + ": " + f.Clusters[first].Unrenderable
}
