package part

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Set is the parts of one cluster, by number. It has those that are being deleted too.
type Set []*Part

// Live leaves out those that are being deleted.
func (s Set) Live() Set { return slices.DeleteFunc(slices.Clone(s), (*Part).deleting) }

// Edited returns the first that someone else has changed, or nil.
func (s Set) Edited() *Part {
	for _, part := range s {
		if part.Edited() && !part.deleting() {
			return part
		}
	}
	return nil
}

// Quiet reports whether the cluster has acted on every write and every deletion.
func (s Set) Quiet() bool {
	return !slices.ContainsFunc(s, func(p *Part) bool { return p.deleting() || !p.seen() && !p.ignored() })
}

// Behind reports whether the cluster may yet apply an earlier version of a part.
func (s Set) Behind() bool {
	return slices.ContainsFunc(s.Live(), func(p *Part) bool { return p.Work.Generation > 1 && !p.seen() })
}

// Layout is a digest of what the hub has written. It equals a Step's once all of that step's writes are made, and until a part is lost.
func (s Set) Layout() string {
	var notes []string
	for _, part := range s.Live() {
		notes = append(notes, layoutOf(part.Number, part.Note))
	}
	return digest(notes)
}

func layoutOf(number int, note Note) string {
	return fmt.Sprintln(number, note.Spec, note.Leading, note.Kept)
}

// Key is equal for two sets that join to the same spec.
func (s Set) Key() string {
	var keys []string
	for _, part := range s.Live() {
		keys = append(keys, part.ContentsKey())
	}
	return digest(keys)
}

func digest(lines []string) string {
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return fmt.Sprintf("%x", sum[:8])
}
