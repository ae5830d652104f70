package part

import (
	"cmp"
	"slices"

	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// mayChange reports whether a piece is to be sent now. If it is not, it sees to what the parts have instead.
func (p *planner) mayChange(want *render.Piece, at *place) bool {
	var wait Wait
	switch {
	case p.doomed.Has(want.Key) && (at == nil || !p.pace.hurries()):
		wait = ForDeletion
	case p.given.Has(want.ID) && !p.pace.hurries():
		wait = ForMove
	}
	switch {
	case wait != "" && at == nil:
	case wait != "":
		// Not even whether it is orphaned may change, or the part that is letting go could find itself the last owner.
		for _, place := range p.places[want.Key] {
			p.hold(want.Key, place, place.piece, want)
		}
		if at.is(want) && at.piece.Orphaned() == want.Orphaned() && at.piece.Leading == want.Leading {
			return false
		}
	case at == nil:
		wait = p.gate(want, nil)
	case p.moveOn(want, at):
		p.hold(want.Key, at, want, want)
		if at.is(want) {
			return false
		}
		wait = ForMove
		at.draft.promised = at.draft.promised.plus(loadOf(want).minus(loadOf(at.piece)))
	case at.is(want):
		p.hold(want.Key, at, want, want)
		return false
	default:
		wait = p.gate(want, at)
		if wait != "" {
			p.hold(want.Key, at, want, want)
		}
	}
	p.await(wait)
	return wait == ""
}

// hold leaves an object's content as it is, but orphaned and leading like another piece. A release that is to be replaced, or to go
// since want is nil, is paused unless it has ended.
func (p *planner) hold(key render.PieceKey, at *place, like, want *render.Piece) {
	held := at.piece
	if held.Kept == like.Kept && at.is(like) || !held.Kept {
		if held.Leading != like.Leading || !slices.Equal(held.Rules, like.Rules) {
			held = new(*held)
			held.Leading, held.Rules = like.Leading, like.Rules
		}
	}
	if sent := held.Release; sent != nil && !sent.Paused {
		replaced := want == nil || want.Release == nil || want.Release.Attempt != sent.Attempt
		if replaced && !sent.Rollback && (p.pace.Superseded || p.pace.Back) || want != nil && want.Release != nil && want.Release.Paused {
			held = p.derive(held, (*render.Piece).Paused)
		}
	}
	at.draft.put(key, held)
}

// derive returns the piece as it is if the change fails, which fails the step.
func (p *planner) derive(piece *render.Piece, change func(*render.Piece) (*render.Piece, error)) *render.Piece {
	changed, err := change(piece)
	if err != nil {
		p.err = cmp.Or(p.err, err)
		return piece
	}
	return changed
}

// dropUnwanted takes out the objects that the goal lacks. CRDs and Namespaces go once all else has. What has pods goes when the others
// are sent, so a Job is there to name its next run after.
func (p *planner) dropUnwanted() {
	var unwanted []render.PieceKey
	othersGone := p.set.Quiet()
	for key := range p.places {
		if !p.goal.wants(key) {
			unwanted = append(unwanted, key)
			othersGone = othersGone && p.home(key).piece.Tier == render.Foundations
		}
	}
	for _, key := range unwanted {
		piece := p.home(key).piece
		stays := piece.Kept && piece.Tier == render.Foundations && !othersGone || piece.Tier == render.Pods && p.podsWait()
		for _, at := range p.places[key] {
			if stays {
				p.hold(key, at, at.piece, nil)
			} else {
				at.remove(key)
			}
		}
	}
}

func (p *planner) podsWait() bool { return p.owed != "" && p.open < render.Pods || p.owed == ForResume }
