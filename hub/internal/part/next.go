package part

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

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
