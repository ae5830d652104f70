package part

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// load is how much some pieces take of a work: of what OCM's webhook allows, and of what etcd does.
type load struct{ size, weight int }

var (
	// limit is what a part may grow to. Its weight leaves a fifth of etcd's 1.5 MiB for annotations and long messages.
	limit = load{size: render.MaxManifestBytes, weight: 1_250_000}
	// fill is what a part takes new objects up to, so that those which it has can grow where they are.
	fill = load{size: 400_000, weight: 1_000_000}
)

func loadOf(piece *render.Piece) load {
	if piece == nil {
		return load{}
	}
	return load{piece.Size, piece.Weight}
}

func (l load) plus(other load) load  { return load{l.size + other.size, l.weight + other.weight} }
func (l load) minus(other load) load { return load{l.size - other.size, l.weight - other.weight} }

// takes reports whether some more stays within a bound. What does not add to a load always does.
func (l load) takes(more, bound load) bool {
	return (more.size <= 0 || l.size+more.size <= bound.size) && (more.weight <= 0 || l.weight+more.weight <= bound.weight)
}

// draft is a part while a step is planned.
type draft struct {
	number int
	// was is nil for a new part.
	was    *Part
	pieces map[render.PieceKey]*render.Piece
	tiers  [render.Pods + 1]int
	load   load
	// promised is what the objects that are moving in have yet to grow by, and leaving what those that are moving out will free.
	promised, leaving load
	gave              []string
	named             []*render.Piece
}

// put takes nil to remove the piece.
func (d *draft) put(key render.PieceKey, piece *render.Piece) {
	if old := d.pieces[key]; old != nil {
		d.tiers[old.Tier]--
		d.load = d.load.minus(loadOf(old))
		delete(d.pieces, key)
	}
	if piece != nil {
		d.tiers[piece.Tier]++
		d.load = d.load.plus(loadOf(piece))
		d.pieces[key] = piece
	}
}

// Draft is a part as a step leaves it.
type Draft struct {
	Number int
	// Was is nil for a part that is to be made.
	Was  *Part
	Note Note
	// Respec is true if the spec is to be written, and not only the note.
	Respec bool

	pieces, named []*render.Piece
	option        *workv1.DeleteOption
	executor      *workv1.ManifestWorkExecutor
}

// Changed reports whether there is anything to write.
func (d *Draft) Changed() bool { return d.Respec || d.Note != d.Was.Note }

// Spec takes the name of the work. The result shares its memory with the goal.
func (d *Draft) Spec(name string) workv1.ManifestWorkSpec {
	pieces := slices.Concat(d.pieces, d.named)
	if len(pieces) == 0 {
		pieces = append(pieces, placeholder(name))
	}
	return assemble(pieces, d.option, d.executor).Spec
}

// finish puts the pieces in the goal's order, and works out what is to be written.
func (d *draft) finish(goal *Goal) *Draft {
	pieces := slices.SortedFunc(maps.Values(d.pieces), func(a, b *render.Piece) int {
		if order := cmp.Or(rank(a)-rank(b), goal.position[a.Key]-goal.position[b.Key]); order != 0 {
			return order
		}
		return cmp.Compare(a.ID, b.ID)
	})
	next := &Draft{Number: d.number, Was: d.was, pieces: pieces, named: d.named, executor: goal.executor}
	next.option = optionFor(pieces, goal.option)
	note := &next.Note
	sums := make([]string, len(pieces))
	for i, piece := range pieces {
		sums[i] = piece.Sum
		switch {
		case piece.Kept:
			note.Kept++
		case piece.Leading:
			note.Leading++
		}
	}
	note.Sums = strings.Join(sums, " ")
	// It has only strings, numbers and lists.
	rest, _ := json.Marshal(workv1.ManifestWorkSpec{DeleteOption: next.option, Executor: next.executor})
	contents := []string{note.Sums, string(rest)}
	for _, piece := range d.named {
		contents = append(contents, piece.Sum)
	}
	note.Spec, note.Named, note.Kept = digest(contents), len(d.named), note.Kept+len(d.named)
	next.Respec = d.was == nil || d.was.Edited() || note.Spec != d.was.Note.Spec
	if d.was == nil {
		note.Generation = 1
		return next
	}

	// A write that left the spec as it was has noted a generation that was never reached, and so has a restore from a backup.
	was := d.was.Work
	note.Generation, note.OrphansSince, note.Gave = was.Generation, min(d.was.Note.OrphansSince, was.Generation), d.was.Note.Gave
	if !next.Respec {
		return next
	}
	note.Generation++
	if d.was.seen() {
		note.Gave = ""
	}
	note.Gave = render.ListIDs(slices.Concat(note.Gave.All(), d.gave))
	switch {
	case next.option == nil || next.option.PropagationPolicy == workv1.DeletePropagationPolicyTypeForeground:
		note.OrphansSince = 0
	case !equality.Semantic.DeepEqual(next.option, was.Spec.DeleteOption):
		note.OrphansSince = note.Generation
	}
	return next
}
