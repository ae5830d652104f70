package part

import (
	"encoding/json"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

const (
	// Annotation holds a part's Note. A work that stands alone has none.
	Annotation = "fleetwave.io/part"
	// First is the number of the part that has the cluster's record.
	First = 1
)

// Note is what the hub knows of a part's spec. It changes in the same write, and later builds must read it.
type Note struct {
	// Spec is the hash of what was written, and Generation the one that it got.
	Spec       string `json:"spec"`
	Generation int64  `json:"generation"`
	// Leading and Kept count the first and the last of the manifests.
	Leading int `json:"leading,omitempty"`
	Kept    int `json:"kept,omitempty"`
	// Named counts the last of the kept, which only stand for objects that have yet to be applied in their own place.
	Named int `json:"named,omitempty"`
	// OrphansSince is the generation that last changed the deleteOption, or 0 if none has.
	OrphansSince int64 `json:"orphansSince,omitempty"`
	// Sums has that of each piece as it was rendered. The API server adds defaults, so what is read back may have another.
	Sums string `json:"sums,omitempty"`
	// Gave lists the objects that this generation no longer writes. Until the cluster has seen it, no other part may change them.
	Gave render.IDs `json:"gave,omitempty"`
}

// NoteOf returns the zero value if a work has none that can be read. The part then counts as edited.
func NoteOf(work *workv1.ManifestWork) (note Note) {
	if json.Unmarshal([]byte(work.Annotations[Annotation]), &note) != nil || note.Named < 0 || note.Kept < note.Named {
		return Note{}
	}
	return note
}

// Part is one version of one of a cluster's works.
type Part struct {
	Number int
	Work   *workv1.ManifestWork
	Note   Note
	// Contents is for the caller to set, from ReadContents.
	Contents *Contents
}

// Edited reports whether someone else has changed the spec.
func (p *Part) Edited() bool { return p.Work.Generation > p.Note.Generation }

func (p *Part) deleting() bool { return p.Work.DeletionTimestamp != nil }

func (p *Part) seen() bool { return proof.Seen(p.Work, p.Work.Generation) }

// ignored reports whether OCM will never look at the part as it is.
func (p *Part) ignored() bool {
	return !p.seen() && meta.IsStatusConditionTrue(p.Work.Status.Conditions, workv1.WorkComplete)
}

// ContentsKey is equal for two parts with the same contents.
func (p *Part) ContentsKey() string {
	if p.Edited() {
		return fmt.Sprintln(p.Work.Namespace, p.Work.Name, p.Work.UID, p.Work.Generation, p.Note.Leading, p.Note.Kept)
	}
	return fmt.Sprintln(p.Note.Spec, p.Note.Leading, p.Note.Kept)
}

// Contents is a part's spec, piece by piece. It is never changed.
type Contents struct {
	// pieces have the sums of the note, and asRead those of the spec as the API server has it.
	pieces []*render.Piece
	asRead []string
	// Err is why there are none, if a manifest cannot be read.
	Err error
}

// ReadContents takes as long as the part is large.
func (p *Part) ReadContents() *Contents {
	pieces, err := render.Work{Spec: p.Work.Spec, Kept: p.Note.Kept}.Pieces(p.Note.Leading)
	if err != nil {
		return &Contents{Err: fmt.Errorf("ManifestWork %s: %w", p.Work.Name, err)}
	}
	pieces = pieces[:max(0, len(pieces)-p.Note.Named)]
	if len(pieces) == 1 && pieces[0].Key == placeholder(p.Work.Name).Key {
		return &Contents{}
	}
	contents := &Contents{pieces: pieces}
	sums := strings.Fields(p.Note.Sums)
	for i, piece := range pieces {
		contents.asRead = append(contents.asRead, piece.Sum)
		if len(sums) == len(pieces) && !p.Edited() {
			piece.Sum = sums[i]
		}
	}
	return contents
}

// statuses returns what the cluster last said of each piece, or nil for one that it has not mentioned.
func (p *Part) statuses() []*workv1.ManifestCondition {
	reported := p.Work.Status.ResourceStatus.Manifests
	byKey := make(map[render.PieceKey]*workv1.ManifestCondition, len(reported))
	for i := range reported {
		m := &reported[i].ResourceMeta
		byKey[render.PieceKey{Group: m.Group, Kind: m.Kind, Namespace: m.Namespace, Name: m.Name}] = &reported[i]
	}
	statuses, seen := make([]*workv1.ManifestCondition, len(p.Contents.pieces)), p.seen()
	for i, piece := range p.Contents.pieces {
		switch {
		case seen && i < len(reported) && int(reported[i].ResourceMeta.Ordinal) == i:
			statuses[i] = &reported[i]
		case byKey[piece.Key] != nil:
			statuses[i] = byKey[piece.Key]
		default:
			statuses[i] = byKey[unscoped(piece.Key)]
		}
	}
	return statuses
}

func unscoped(key render.PieceKey) render.PieceKey {
	key.Namespace = ""
	return key
}
