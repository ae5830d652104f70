package part

import (
	"cmp"
	"maps"
	"slices"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// An object moves only when it has outgrown its part, and always to one with a higher number, which tells the two apart:
//
//	part 2   part 5
//	old      -
//	old      old      until part 5 has applied it, and so is an owner too
//	-        old      until the cluster has seen part 2, and so no longer writes the old content
//	-        new
//
// If the cluster refuses the old content, or a recall cannot wait, part 2 only keeps the object until part 5 has applied the new.

// grow sends a piece that takes more room than it did.
func (p *planner) grow(want *render.Piece, at *place) {
	d := at.draft
	// It may have been outlined for another's sake.
	at.piece = d.pieces[want.Key]
	more := loadOf(want).minus(loadOf(at.piece))
	if len(d.pieces) == 1 || d.load.takes(more, limit) || p.outlineKept(d, want.Key, more) {
		d.put(want.Key, want)
		return
	}
	if want.Kept {
		// It could not be copied.
		d.put(want.Key, p.derive(want, (*render.Piece).Outlined))
		return
	}
	// Until the cluster has seen the part, it may write other content than a copy would have.
	if !p.pace.hurries() && (!at.part.seen() || d.load.minus(d.leaving).takes(more, limit)) {
		p.hold(want.Key, at, want, want)
		p.await(ForMove)
		return
	}
	d.leaving = d.leaving.plus(loadOf(at.piece))
	to := p.roomFor(want, d.number)
	if passive(at.piece) || p.pace.hurries() {
		p.retire(want, at)
		to.put(want.Key, want)
		return
	}
	p.hold(want.Key, at, want, want)
	copied := d.pieces[want.Key]
	if !to.load.takes(loadOf(copied), limit) {
		to = p.newDraft(d.number)
	}
	to.put(want.Key, copied)
	to.promised = to.promised.plus(more)
	p.await(ForMove)
}

// passive is true of a piece that cannot be copied, since the copy would not make its part an owner. It does not write the object.
func passive(piece *render.Piece) bool { return piece.Kept || readOnly(piece) }

// outlineKept cuts a part's kept objects down to their names, largest first, if that makes room for one to grow.
func (p *planner) outlineKept(d *draft, growing render.PieceKey, more load) bool {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(d.pieces)), func(key render.PieceKey) bool {
		i, wanted := p.goal.position[key]
		returns := wanted && !p.goal.pieces[i].Kept && p.home(key).draft == d
		return !d.pieces[key].Kept || key == growing || returns
	})
	slices.SortFunc(keys, func(a, b render.PieceKey) int {
		return cmp.Or(d.pieces[b].Size-d.pieces[a].Size, cmp.Compare(d.pieces[a].ID, d.pieces[b].ID))
	})
	outlines, left := map[render.PieceKey]*render.Piece{}, d.load
	for _, key := range keys {
		outlines[key] = p.derive(d.pieces[key], (*render.Piece).Outlined)
		left = left.minus(loadOf(d.pieces[key])).plus(loadOf(outlines[key]))
		if left.takes(more, limit) {
			for key, outline := range outlines {
				d.put(key, outline)
			}
			return true
		}
	}
	return false
}

// roomFor returns a part with a number above some other. The tiers keep to parts of their own, so that a change to a workload has OCM
// apply no CRD. Pods go in the first, where they change in the same write as the record.
func (p *planner) roomFor(piece *render.Piece, above int) *draft {
	for _, d := range p.drafts {
		suits := d.tiers[piece.Tier] > 0 || d.number == First && (piece.Tier == render.Pods || p.goal.small)
		bound := fill
		if p.goal.small || len(d.pieces) == 0 {
			bound = limit
		}
		if d.number > above && suits && (d.was == nil || !d.was.ignored()) && d.load.plus(d.promised).takes(loadOf(piece), bound) {
			return d
		}
	}
	return p.newDraft(above)
}

func (p *planner) newDraft(above int) *draft {
	number := max(above, First) + 1
	for slices.ContainsFunc(p.set, func(part *Part) bool { return part.Number == number }) ||
		slices.ContainsFunc(p.drafts, func(d *draft) bool { return d.number == number }) {
		number++
	}
	return p.addDraft(number, nil)
}

// moveOn takes the next step in each part that an object is leaving, and reports whether its new one must not change it yet.
func (p *planner) moveOn(want *render.Piece, to *place) (holds bool) {
	places := p.places[want.Key]
	for _, from := range places[:len(places)-1] {
		switch {
		case !p.pace.hurries() && handedOver(from, to, want):
			from.remove(want.Key)
			holds = true
			continue
		case passive(from.piece):
			p.retire(want, from)
		case p.pace.hurries(), to.refused(), from.piece.Sum != to.piece.Sum:
			p.retire(want, from)
			holds = holds || !p.pace.hurries()
		default:
			p.hold(want.Key, from, want, want)
			holds = true
		}
		if !readOnly(want) {
			from.draft.leaving = from.draft.leaving.plus(loadOf(from.piece))
		}
	}
	return holds
}

// handedOver reports whether OCM will leave an object alone when it leaves a part: the other owns it, or neither does.
func handedOver(from, to *place, want *render.Piece) bool {
	if !to.applied() || readOnly(to.piece) || to.piece.Orphaned() != want.Orphaned() {
		return false
	}
	return !want.Orphaned() || from.piece.Orphaned() && !readOnly(from.piece) && from.applied()
}

// retire has a part only keep an object that it is giving up.
func (p *planner) retire(want *render.Piece, from *place) {
	rules := want.Rules
	if readOnly(want) {
		rules = nil
	}
	if from.piece.Kept && from.piece.Orphaned() == (len(rules) > 0) {
		return
	}
	id := from.piece.Identifier()
	if from.status != nil && from.status.ResourceMeta.Resource != "" {
		m := from.status.ResourceMeta
		id = workv1.ResourceIdentifier{Group: m.Group, Resource: m.Resource, Namespace: m.Namespace, Name: m.Name}
	}
	from.draft.put(want.Key, p.derive(from.piece, func(piece *render.Piece) (*render.Piece, error) { return piece.OnlyKept(id, rules) }))
	if !passive(from.piece) {
		from.draft.gave = append(from.draft.gave, from.piece.ID)
	}
}
