package part

import (
	"slices"
	"sync"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Goal is all that a cluster is to have. Clusters share it, and it is never changed.
type Goal struct {
	pieces   []*render.Piece
	position map[render.PieceKey]int
	option   *workv1.DeleteOption
	executor *workv1.ManifestWorkExecutor
	// small is true if one work would do.
	small    bool
	webhooks func() webhooks
}

// NewGoal takes the spec that a single work of any size would get, of which so many manifests from the first are leading.
func NewGoal(work render.Work, leading int) (*Goal, error) {
	pieces, err := work.Pieces(leading)
	if err != nil {
		return nil, err
	}
	return newGoal(pieces, Goal{option: work.Spec.DeleteOption, executor: work.Spec.Executor, small: work.FitsOneWork()}), nil
}

func newGoal(pieces []*render.Piece, g Goal) *Goal {
	g.pieces, g.position = nil, make(map[render.PieceKey]int, len(pieces))
	for _, piece := range pieces {
		// An object with no namespace can be written twice, with two that the API server drops.
		if !g.wants(piece.Key) {
			g.position[piece.Key] = len(g.pieces)
			g.pieces = append(g.pieces, piece)
		}
	}
	g.webhooks = sync.OnceValue(func() webhooks { return webhooksIn(g.pieces) })
	return &g
}

func (g *Goal) wants(key render.PieceKey) bool {
	_, found := g.position[key]
	return found
}

// Foundations returns the goal with only its CRDs and Namespaces, or nil if deleting the parts would delete none of those.
func (g *Goal) Foundations() *Goal {
	pieces := slices.DeleteFunc(slices.Clone(g.pieces), func(p *render.Piece) bool { return p.Tier != render.Foundations })
	if !slices.ContainsFunc(pieces, func(p *render.Piece) bool { return !p.Orphaned() }) {
		return nil
	}
	return newGoal(pieces, *g)
}

// Orphaned reports whether the cluster has put a goal's orphan rules into force in every part, so that objects may now leave them.
func Orphaned(set Set, goal *Goal) bool {
	for _, part := range set.Live() {
		if !proof.Orphaned(part.Work, min(part.Note.OrphansSince, part.Work.Generation)) {
			return false
		}
		for _, piece := range part.Contents.pieces {
			if i, wanted := goal.position[piece.Key]; wanted && !orphanedLike(piece, goal.pieces[i]) {
				return false
			}
		}
	}
	return true
}

// orphanedLike knows that ReadOnly leaves an object owned or orphaned, as it is.
func orphanedLike(piece, want *render.Piece) bool {
	if readOnly(piece) {
		return readOnly(want) || !piece.Orphaned() && !want.Orphaned()
	}
	return piece.Orphaned() == want.Orphaned()
}

func readOnly(piece *render.Piece) bool { return piece.Strategy == workv1.UpdateStrategyTypeReadOnly }

// writes reports whether OCM changes an object that exists for a piece.
func writes(piece *render.Piece) bool {
	return !readOnly(piece) && piece.Strategy != workv1.UpdateStrategyTypeCreateOnly
}
