package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

const defaultHistoryLimit = 10

// history is what becomes of the stored revisions.
type history struct {
	// obsolete are the oldest beyond the limit, and unused are those that someone has deleted. None is in use.
	obsolete, unused []string
	remarks          []wording.Remark
}

func trimHistory(facts Facts, a *attempt) history {
	kept := int(ptr.Deref(facts.Rollout.Spec.RevisionHistoryLimit, defaultHistoryLimit))
	newestFirst := slices.SortedFunc(maps.Keys(facts.Revisions), func(a, b string) int {
		return cmp.Compare(facts.Revisions[b].Number, facts.Revisions[a].Number)
	})
	var h history
	if len(newestFirst) <= kept+1 && !slices.ContainsFunc(newestFirst, func(name string) bool { return facts.Revisions[name].Deleting }) {
		return h
	}
	inUse := revisionsInUse(facts, a)
	for i, name := range newestFirst {
		switch revision := facts.Revisions[name]; {
		case revision.Deleting && inUse.Has(name):
			h.remarks = append(h.remarks, wording.Remark{Text: fmt.Sprintf("the deletion of revision %d waits while it is in use", revision.Number)})
		case revision.Deleting:
			h.unused = append(h.unused, name)
		case name == a.RevisionName:
		// The newest stays, so that its number is not given out again.
		case kept > 0 || i == 0 || inUse.Has(name):
			kept--
		default:
			h.obsolete = append(h.obsolete, name)
		}
	}
	return h
}

// revisionsInUse returns those that the rollout names, and those that a cluster runs or could return to.
func revisionsInUse(facts Facts, a *attempt) sets.Set[string] {
	inUse := sets.New(facts.Wanted, a.specRevision, a.RevisionName)
	if a.completed != nil {
		inUse.Insert(a.completed.RevisionName)
	}
	for _, c := range facts.Clusters {
		if c.Unusable != "" && !c.Deleting {
			// There is no telling what it needs.
			return sets.KeySet(facts.Revisions)
		}
		if r := c.Record; r != nil {
			inUse.Insert(r.Revision, r.Stable.Revision, r.Baseline.Revision, r.Previous.Revision, c.Verdict.Stable)
		}
	}
	return inUse
}
