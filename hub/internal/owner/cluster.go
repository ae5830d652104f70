package owner

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Holding is one rollout's work in one cluster. It is never changed once it is made.
type Holding struct {
	Rollout v1alpha1.RolloutReference
	Created time.Time
	Marks   Marks
	Work    render.Work
	// Hash is equal for two works with the same spec.
	Hash   string
	Claims render.Claims
	// Reserved is empty unless the work has only part of its revision.
	Reserved Reserved
	// AllOf is the attempt that it was sent, unless it may lack an object of that.
	AllOf v1alpha1.Attempt
	// Deleting is true if the work is.
	Deleting bool
	// Behind is true if the cluster may yet apply an earlier version of it.
	Behind bool
	// Applied is by a claim's position. It is empty until the work agent has seen the work as it is.
	Applied []bool
}

// Neighbour is another rollout that has, or has had, an object in common with this one.
type Neighbour struct {
	Rollout v1alpha1.RolloutReference
	// Holdings are by cluster.
	Holdings map[string]*Holding
	// Deleting is true if the rollout is being deleted. It then takes nothing over.
	Deleting bool
	// Wants has the IDs of what its spec or its attempt has.
	Wants sets.Set[string]
	// OnlyFor is its attempt, if that has completed and Wants has just its objects. A chart may give each cluster only some of them.
	OnlyFor *v1alpha1.Attempt
	// Selected has the clusters of its decisions. Undecided is true if those may be about to list any other.
	Selected  sets.Set[string]
	Undecided bool
	// SamePlacement is true if both rollouts name one, which then selects an unreachable cluster for both or for neither.
	SamePlacement bool
}

// Cluster is one as a rollout sees it.
type Cluster struct {
	Name      string
	Reachable bool
	// Own is nil if the rollout has no work there.
	Own        *Holding
	Neighbours []Neighbour

	others []*Holding
}

// In returns a cluster with the neighbours' works in it.
func In(name string, reachable bool, own *Holding, neighbours []Neighbour) Cluster {
	c := Cluster{Name: name, Reachable: reachable, Own: own, Neighbours: neighbours}
	for i := range neighbours {
		if holding := neighbours[i].Holdings[name]; holding != nil {
			c.others = append(c.others, holding)
		}
	}
	return c
}

// Alone reports whether no neighbour has a work there.
func (c Cluster) Alone() bool { return len(c.others) == 0 }

// role is how a work has an object. The first has the best right to it.
type role int

const (
	writes role = iota
	// keeps is for an object that the revision has dropped, and that a rollback would need again.
	keeps
	follows
	// lacks is also for an object that is let go, and for a neutral claim.
	lacks
)

func (h *Holding) role(id string) role {
	if h == nil {
		return lacks
	}
	switch claim, found := h.Claims[id]; {
	case !found, h.hasLetGo(id):
		return lacks
	case claim.Neutral && h.Behind:
		// The Namespace may not have been bare in that version.
		return keeps
	case claim.Neutral:
		return lacks
	case h.Marks.Follows.Has(id):
		return follows
	case claim.Kept:
		return keeps
	default:
		return writes
	}
}

func (h *Holding) hasLetGo(id string) bool { return h.Claims[id].Kept && h.Marks.LetGo.Has(id) }

// seniority puts the older work first.
func seniority(a, b *Holding) int {
	return cmp.Or(
		a.Created.Compare(b.Created),
		cmp.Compare(a.Rollout.Namespace, b.Rollout.Namespace),
		cmp.Compare(a.Rollout.Name, b.Rollout.Name),
	)
}

// strongest returns the other work with the best right to an object, or nil.
func (c Cluster) strongest(id string) (best *Holding) {
	bestRole := lacks
	for _, other := range c.others {
		if r := other.role(id); r < bestRole || r == bestRole && r != lacks && seniority(other, best) < 0 {
			best = other
			bestRole = r
		}
	}
	return best
}

// ownerOf returns the other work to which this rollout must leave an object, or nil if it may write that itself.
func (c Cluster) ownerOf(id string) *Holding {
	other := c.strongest(id)
	own, theirs := c.Own.role(id), other.role(id)
	switch {
	case theirs == lacks, own < theirs:
		return nil
	case theirs < own:
		return other
	case own == follows:
		// Nobody writes it, and the first to notice takes it.
		return nil
	case c.Own.Claims[id].Released && other.Claims[id].Released:
		// Only the cluster knows which release has the workload, and its agent refuses the other.
		return nil
	case seniority(other, c.Own) < 0:
		return other
	default:
		return nil
	}
}

// giverOf returns the newest other work that has let go of an object which it wrote, or nil.
func (c Cluster) giverOf(id string) (giver *Holding) {
	for _, other := range c.others {
		gives := other.hasLetGo(id) && !other.Marks.Follows.Has(id) && !other.Claims[id].Neutral
		if gives && (giver == nil || seniority(giver, other) < 0) {
			giver = other
		}
	}
	return giver
}

// Overlap is one object that two rollouts have for one cluster.
type Overlap struct {
	Rollout v1alpha1.RolloutReference
	State   v1alpha1.OverlapState
	Object  string
}

func inOrder(overlaps []Overlap) []Overlap {
	slices.SortFunc(overlaps, func(a, b Overlap) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Rollout.Namespace, b.Rollout.Namespace),
			cmp.Compare(a.Rollout.Name, b.Rollout.Name))
	})
	return overlaps
}

func idsWhere(claims render.Claims, test func(id string, claim render.Claim) bool) render.IDs {
	return render.ListIDs(slices.DeleteFunc(slices.Collect(maps.Keys(claims)), func(id string) bool { return !test(id, claims[id]) }))
}
