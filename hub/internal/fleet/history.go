package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

const defaultHistoryLimit = 10

// trimHistory lists the oldest revisions beyond the limit, and those that someone has deleted, but none that is in use.
func (p *planner) trimHistory() {
	kept := int(ptr.Deref(p.Rollout.Spec.RevisionHistoryLimit, defaultHistoryLimit))
	newestFirst := slices.SortedFunc(maps.Keys(p.Revisions), func(a, b string) int {
		return cmp.Compare(p.Revisions[b].Number, p.Revisions[a].Number)
	})
	if len(newestFirst) <= kept+1 && !slices.ContainsFunc(newestFirst, func(name string) bool { return p.Revisions[name].Deleting }) {
		return
	}
	inUse := p.revisionsInUse()
	for i, name := range newestFirst {
		switch revision := p.Revisions[name]; {
		case revision.Deleting && inUse.Has(name):
			p.remark(fmt.Sprintf("the deletion of revision %d waits while it is in use", revision.Number))
		case revision.Deleting:
			p.Unused = append(p.Unused, name)
		case name == p.Status.RevisionName:
		// The newest stays, so that its number is not given out again.
		case kept > 0 || i == 0 || inUse.Has(name):
			kept--
		default:
			p.Obsolete = append(p.Obsolete, name)
		}
	}
}

// revisionsInUse returns those that the rollout names, and those that a cluster runs or could return to.
func (p *planner) revisionsInUse() sets.Set[string] {
	inUse := sets.New(p.Wanted, p.Status.SpecRevisionName, p.Status.RevisionName)
	if completed := p.Status.Completed; completed != nil {
		inUse.Insert(completed.RevisionName)
	}
	for _, c := range p.Clusters {
		if c.Unusable != "" && !c.Deleting {
			// There is no telling what it needs.
			return sets.KeySet(p.Revisions)
		} else if r := c.Record; r != nil {
			inUse.Insert(r.Revision, r.Stable.Revision, r.Baseline.Revision, r.Previous.Revision, c.Verdict.Stable)
		}
	}
	return inUse
}
