package fleet

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

const defaultHistoryLimit = 10

// trimHistory lists the oldest revisions beyond the limit, but none that a cluster runs or could return to.
func (p *planner) trimHistory() {
	kept := int(ptr.Deref(p.Rollout.Spec.RevisionHistoryLimit, defaultHistoryLimit))
	if len(p.Revisions) <= kept+1 {
		return
	}
	needed := sets.New(p.Wanted, p.Status.SpecRevisionName)
	if completed := p.Status.Completed; completed != nil {
		needed.Insert(completed.RevisionName)
	}
	for _, c := range p.Clusters {
		if c.Unusable != "" {
			// There is no telling what it needs.
			return
		} else if r := c.Record; r != nil {
			needed.Insert(r.Revision, r.Stable.Revision, r.Baseline.Revision, r.Previous.Revision, c.Verdict.Stable)
		}
	}
	newestFirst := slices.SortedFunc(maps.Keys(p.Revisions), func(a, b string) int { return cmp.Compare(p.Revisions[b].Number, p.Revisions[a].Number) })
	// The newest stays, so that its number is not given out again.
	needed.Insert(newestFirst[0])
	for _, name := range slices.DeleteFunc(newestFirst, func(name string) bool { return name == p.Status.RevisionName }) {
		if kept--; kept < 0 && !needed.Has(name) {
			p.Obsolete = append(p.Obsolete, name)
		}
	}
}
