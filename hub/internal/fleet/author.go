package fleet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// specPending reports whether the spec asks for something else than what a status has acted on.
func (f Facts) specPending(status *v1alpha1.FleetRolloutStatus) bool {
	return f.Wanted != status.SpecRevisionName || !f.OnlyConfig && sourceReason(f.Source) != ""
}

// specAuthor returns who last wrote the spec, if a status is about that spec. Otherwise it returns "".
func (f Facts) specAuthor(status *v1alpha1.FleetRolloutStatus) string {
	if !followsSpec(status) || f.specPending(status) {
		return ""
	}
	return f.Rollout.Annotations[v1alpha1.AuthorAnnotation]
}

// authorAtStart keeps the author for as long as the revision stays, so that another's edit of the spec does not let them approve it.
func (s Start) authorAtStart(facts Facts, status *v1alpha1.FleetRolloutStatus) string {
	old := &facts.Rollout.Status
	switch {
	case !followsSpec(status) && s.request != nil && s.request.Spec.Action == v1alpha1.ActionUndo:
		return s.request.Spec.RequestedBy
	case status.RevisionName == old.RevisionName:
		return cmp.Or(old.Author, facts.specAuthor(status))
	default:
		return facts.specAuthor(status)
	}
}

// Authors returns those who may not approve a rollout's attempt under approverNotAuthor, or nil if they are not known.
func Authors(rollout *v1alpha1.FleetRollout, specPending bool) []string {
	status := &rollout.Status
	names := []string{status.Author}
	if followsSpec(status) && !specPending {
		latest := rollout.Annotations[v1alpha1.AuthorAnnotation]
		if latest == "" {
			return nil
		}
		names = []string{cmp.Or(status.Author, latest), latest}
	}
	if names[0] == "" {
		return nil
	}
	return slices.Compact(names)
}

// authors returns those who may not approve the attempt, or else says what is waited for.
func (f Facts) authors(policies string) (names []string, lacking string) {
	status := &f.Rollout.Status
	const rule = "under %s the approver must not be the author"
	switch known := Authors(f.Rollout, f.specPending(status)); {
	case known != nil:
		return known, ""
	case followsSpec(status):
		return nil, fmt.Sprintf("the annotation %s, with the user name of whoever wrote the spec: "+rule, v1alpha1.AuthorAnnotation, policies)
	default:
		return nil, fmt.Sprintf("an undo with an author, such as fleetwave undo gives: "+rule, policies)
	}
}
