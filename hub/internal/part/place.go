package part

import (
	"k8s.io/apimachinery/pkg/api/meta"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// place is a piece as one part was observed to have it.
type place struct {
	part   *Part
	draft  *draft
	piece  *render.Piece
	asRead string
	// status is nil if the cluster has not mentioned the object.
	status *workv1.ManifestCondition
}

// is overlooks whether the object is orphaned or leading.
func (at *place) is(want *render.Piece) bool {
	return at.piece.Kept == want.Kept && (at.piece.Sum == want.Sum || at.asRead == want.Sum)
}

func (at *place) applied() bool {
	return at.status != nil && at.part.seen() && meta.IsStatusConditionTrue(at.status.Conditions, workv1.ManifestApplied)
}

func (at *place) refused() bool { return at.part.seen() && at.wasRefused() }

// wasRefused goes by the last version of the part that the cluster has seen.
func (at *place) wasRefused() bool {
	return at.status != nil && meta.IsStatusConditionFalse(at.status.Conditions, workv1.ManifestApplied)
}

func (p *planner) addPlaces(part *Part) {
	d := p.addDraft(part.Number, part)
	for i, status := range part.statuses() {
		piece := part.Contents.pieces[i]
		key := p.keyOf(piece, status)
		d.put(key, piece)
		p.places[key] = append(p.places[key], &place{part: part, draft: d, piece: piece, asRead: part.Contents.asRead[i], status: status})
	}
}

// keyOf returns that under which the goal has an object. Only the cluster knows that a kind takes no namespace, so that two manifests
// which give different ones are of the same object.
func (p *planner) keyOf(piece *render.Piece, status *workv1.ManifestCondition) render.PieceKey {
	if p.goal.wants(piece.Key) || status == nil || status.ResourceMeta.Resource == "" || status.ResourceMeta.Namespace != "" {
		return piece.Key
	}
	for _, want := range p.goal.pieces {
		if unscoped(want.Key) == unscoped(piece.Key) {
			return want.Key
		}
	}
	return piece.Key
}

// home returns the place that an object has or is moving to, or nil.
func (p *planner) home(key render.PieceKey) *place {
	if places := p.places[key]; len(places) > 0 {
		return places[len(places)-1]
	}
	return nil
}

func (at *place) remove(key render.PieceKey) {
	at.draft.put(key, nil)
	at.draft.gave = append(at.draft.gave, at.piece.ID)
}
