package part

import "github.com/fleetwave/fleetwave/hub/internal/render"

// maxNamed bounds what nameTheRest adds to an install.
const maxNamed = 200

// nameTheRest has a new first part read the objects that it lacks, pods first, until each is applied elsewhere. If the hub has lost its
// works, the cluster still has a list under that name, and OCM would delete whatever is on it and not in the new work.
func (p *planner) nameTheRest() {
	first := p.drafts[0]
	if first.was != nil && first.was.Note.Named == 0 {
		return
	}
	taken := first.load
	for _, tier := range []render.Tier{render.Pods, render.Foundations, render.Others} {
		for _, want := range p.goal.pieces {
			at := p.home(want.Key)
			if want.Tier != tier || want.Orphaned() || first.pieces[want.Key] != nil || at != nil && at.applied() || len(first.named) == maxNamed {
				continue
			}
			if named := want.NameOnly(); named != nil && taken.takes(loadOf(named), limit) {
				first.named = append(first.named, named)
				taken = taken.plus(loadOf(named))
			}
		}
	}
}
