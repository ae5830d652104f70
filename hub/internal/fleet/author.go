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

// authors returns those who may not approve the attempt, or else says what is waited for.
func (f Facts) authors(policies string) (names []string, lacking string) {
	status := &f.Rollout.Status
	latest := f.specAuthor(status)
	const rule = "under %s the approver must not be the author"
	switch {
	case !followsSpec(status) && status.Author == "":
		return nil, fmt.Sprintf("an undo with an author, such as fleetwave undo gives: "+rule, policies)
	case followsSpec(status) && latest == "" && (status.Author == "" || !f.specPending(status)):
		return nil, fmt.Sprintf("the annotation %s, with the user name of whoever wrote the spec: "+rule, v1alpha1.AuthorAnnotation, policies)
	}
	names = slices.DeleteFunc([]string{status.Author, latest}, func(name string) bool { return name == "" })
	return slices.Compact(names), ""
}
