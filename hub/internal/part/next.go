package part

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Step is the writes that are safe now.
type Step struct {
	// Drafts has every part that is to be there, by number. The first is always among them.
	Drafts []*Draft
	// Emptied are to be deleted.
	Emptied []*Part
	// Layout is what the set's will be.
	Layout string
	// Owed is "" if the parts will have all of the goal. They may also have objects that are still to go.
	Owed Wait
	// PodsWait is true if that leaves the pods as they were.
	PodsWait bool
	// Lenient is for the next Pace.
	Lenient bool
}

// Changed reports whether there is anything to write.
func (s *Step) Changed() bool {
	return len(s.Emptied) > 0 || slices.ContainsFunc(s.Drafts, (*Draft).Changed)
}

// Sent returns claims with no content for the objects that the parts will have.
func (s *Step) Sent() render.Claims {
	claims := render.Claims{}
	for _, draft := range s.Drafts {
		for _, piece := range draft.pieces {
			claims[piece.ID] = render.Claim{}
		}
	}
	return claims
}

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

// planner is the work of one call of Next.
type planner struct {
	set    Set
	goal   *Goal
	pace   Pace
	drafts []*draft
	// places are in the order of their parts. An object has several while it moves.
	places map[render.PieceKey][]*place
	// doomed has the objects of the parts that are being deleted, and given the IDs of those that a part may still be writing or deleting.
	doomed sets.Set[render.PieceKey]
	given  sets.Set[string]
	// open is the last tier that may be sent.
	open render.Tier
	owed Wait
	err  error
}

// Next returns the step that takes a set, which may be empty, as far towards a goal as is safe.
func Next(set Set, goal *Goal, pace Pace) (*Step, error) {
	p := newPlanner(set, goal, pace)
	p.open = p.findOpenTier()
	var growing, added []*render.Piece
	for _, want := range goal.pieces {
		switch at := p.home(want.Key); {
		case !p.mayChange(want, at):
		case at == nil:
			added = append(added, want)
		case want.Size <= at.piece.Size && (passive(want) || want.Weight <= at.piece.Weight):
			at.draft.put(want.Key, want)
		default:
			growing = append(growing, want)
		}
	}
	p.dropUnwanted()
	for _, want := range growing {
		p.grow(want, p.home(want.Key))
	}
	for _, want := range added {
		p.roomFor(want, 0).put(want.Key, want)
	}
	p.nameTheRest()
	return p.step(), p.err
}

// Count returns how many works a cluster gets when it is installed with a spec.
func Count(work render.Work) (int, error) {
	if work.FitsOneWork() {
		return 1, nil
	}
	goal, err := NewGoal(work, 0)
	if err != nil {
		return 0, err
	}
	// A recall places every object in one step.
	step, err := Next(nil, goal, Pace{Back: true, Unreachable: true})
	return len(step.Drafts), err
}

func newPlanner(set Set, goal *Goal, pace Pace) *planner {
	p := &planner{
		set: set, goal: goal, pace: pace, places: make(map[render.PieceKey][]*place, len(goal.pieces)),
		doomed: sets.New[render.PieceKey](), given: sets.New[string](),
	}
	if len(set) == 0 || set[0].Number != First {
		p.addDraft(First, nil)
	}
	for _, part := range set {
		p.err = cmp.Or(p.err, part.Contents.Err)
		if part.deleting() || !part.seen() && !part.ignored() {
			p.given.Insert(part.Note.Gave.All()...)
		}
		if !part.deleting() {
			p.addPlaces(part)
			continue
		}
		for _, piece := range part.Contents.pieces {
			p.doomed.Insert(piece.Key)
		}
	}
	return p
}

func (p *planner) addDraft(number int, was *Part) *draft {
	d := &draft{number: number, was: was, pieces: map[render.PieceKey]*render.Piece{}}
	i, _ := slices.BinarySearchFunc(p.drafts, number, func(other *draft, number int) int { return other.number - number })
	p.drafts = slices.Insert(p.drafts, i, d)
	return d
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

func (at *place) remove(key render.PieceKey) {
	at.draft.put(key, nil)
	at.draft.gave = append(at.draft.gave, at.piece.ID)
}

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

func (p *planner) step() *Step {
	step := &Step{Owed: p.owed, PodsWait: p.podsWait(), Lenient: p.pace.Lenient}
	var notes []string
	for _, d := range p.drafts {
		if len(d.pieces) == 0 && d.number != First {
			step.Emptied = append(step.Emptied, d.was)
			continue
		}
		next := d.finish(p.goal)
		step.Drafts = append(step.Drafts, next)
		notes = append(notes, layoutOf(next.Number, next.Note))
	}
	step.Layout = digest(notes)
	return step
}
