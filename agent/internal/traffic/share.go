package traffic

import (
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Share returns a revision's percent in a group.
func Share(g Group, revision string) int32 {
	for _, r := range g.Revisions {
		if r.Name == revision {
			return r.Percent
		}
	}
	return 0
}

// Raise makes a revision the newest, with up to a given share. That comes from the next newest, and then older ones.
func Raise(g Group, revision string, percent int32) Group {
	raised := v1alpha1.RevisionShare{Name: revision, Percent: Share(g, revision)}
	others := slices.DeleteFunc(slices.Clone(g.Revisions), func(r v1alpha1.RevisionShare) bool { return r.Name == revision })
	for i := range slices.Backward(others) {
		taken := min(others[i].Percent, max(0, percent-raised.Percent))
		others[i].Percent -= taken
		raised.Percent += taken
	}
	g.Revisions = slices.Insert(others, len(others), raised)
	return tidy(g)
}

// Lower gives what a revision has above a share to an heir. One that had nothing becomes the oldest.
func Lower(g Group, revision string, percent int32, heir string) Group {
	excess := Share(g, revision) - percent
	if excess <= 0 || heir == "" || heir == revision {
		return g
	}
	g.Revisions = slices.Clone(g.Revisions)
	if Share(g, heir) == 0 {
		g.Revisions = slices.Insert(g.Revisions, 0, v1alpha1.RevisionShare{Name: heir})
	}
	for i, r := range g.Revisions {
		switch r.Name {
		case revision:
			g.Revisions[i].Percent -= excess
		case heir:
			g.Revisions[i].Percent += excess
		}
	}
	return tidy(g)
}

// tidy drops the revisions that have nothing, and the pace of a group that is done.
func tidy(g Group) Group {
	g.Revisions = slices.DeleteFunc(g.Revisions, func(r v1alpha1.RevisionShare) bool { return r.Percent == 0 })
	if len(g.Revisions) < 2 {
		return Group{Name: g.Name, Tag: g.Tag, Percent: g.Percent, Revisions: g.Revisions}
	}
	return g
}

// Largest returns the revision with the largest share, and of equals the oldest.
func Largest(g Group) (name string) {
	var most int32
	for _, r := range g.Revisions {
		if r.Percent > most {
			name = r.Name
			most = r.Percent
		}
	}
	return name
}

// Whole returns a group that sends everything to one revision.
func Whole(name, tag, revision string) Group {
	return Group{Name: name, Tag: tag, Percent: 100, Revisions: []v1alpha1.RevisionShare{{Name: revision, Percent: 100}}}
}
