package part

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// Generation is that of every joined work. What a part's status says of the part's own generation, the joined one says of this, and
// what it says of an earlier one, of the one before.
const Generation = 2

// Joined is the spec of a set, as one work would have it. It serves every set with the same Key, and is never changed.
type Joined struct {
	render.Work
	// Err is why a part is left out, if one cannot be read.
	Err error

	pieces []*render.Piece
	from   []position
}

// position is a piece's place among the live parts.
type position struct{ part, piece int }

// Join has an object that is changing parts as its new one does, which has the higher number.
func Join(set Set) *Joined { return join(set.Live()) }

// Remains returns all that a set may still have in its cluster, with the objects of the parts that are being deleted.
func Remains(set Set) render.Work { return join(set).Work }

func join(parts Set) *Joined {
	j := &Joined{}
	taken := map[render.PieceKey]bool{}
	for i, part := range slices.Backward(parts) {
		j.Err = cmp.Or(part.Contents.Err, j.Err)
		for k, piece := range slices.Backward(part.Contents.pieces) {
			if !taken[piece.Key] {
				taken[piece.Key] = true
				j.from = append(j.from, position{i, k})
			}
		}
	}
	slices.Reverse(j.from)
	at := func(p position) *render.Piece { return parts[p.part].Contents.pieces[p.piece] }
	slices.SortStableFunc(j.from, func(a, b position) int { return rank(at(a)) - rank(at(b)) })
	for _, p := range j.from {
		j.pieces = append(j.pieces, at(p))
	}
	if len(parts) > 0 {
		first := &parts[0].Work.Spec
		j.Work = assemble(j.pieces, optionFor(j.pieces, first.DeleteOption), first.Executor)
	}
	return j
}

// StatusKey is equal for two sets with the same Key and the same Manifests, for as long as either is in memory. The hub's cache
// holds equal statuses once, so most clusters have the same.
func (s Set) StatusKey() string {
	var key strings.Builder
	for _, part := range s.Live() {
		fmt.Fprintf(&key, "%p %d %t ", part.Work.Status.ResourceStatus.Manifests, part.Work.Generation, part.seen())
	}
	return key.String()
}

// Manifests returns what the parts' statuses say of each object, under its joined ordinal.
func (j *Joined) Manifests(set Set) []workv1.ManifestCondition {
	live := set.Live()
	statuses := make([][]*workv1.ManifestCondition, len(live))
	for i, part := range live {
		statuses[i] = part.statuses()
	}
	manifests := make([]workv1.ManifestCondition, 0, len(j.from))
	for ordinal, p := range j.from {
		status, part := statuses[p.part][p.piece], live[p.part]
		if status == nil {
			continue
		}
		m := *status
		m.ResourceMeta.Ordinal = int32(ordinal)
		// Only the results of rules are judged by their generation.
		if slices.ContainsFunc(j.pieces[ordinal].Configs, func(c workv1.ManifestConfigOption) bool { return len(c.ConditionRules) > 0 }) {
			m.Conditions = slices.Clone(m.Conditions)
			for i := range m.Conditions {
				m.Conditions[i].ObservedGeneration = joinedGeneration(part.seen() && m.Conditions[i].ObservedGeneration == part.Work.Generation)
			}
		}
		manifests = append(manifests, m)
	}
	return manifests
}

func joinedGeneration(current bool) int64 {
	if current {
		return Generation
	}
	return Generation - 1
}

// Conditions returns those of the joined work. It is seen as it stands only if every part is, and the set is whole.
func (s Set) Conditions(whole bool) (conditions []metav1.Condition) {
	live := s.Live()
	if slices.ContainsFunc(live, func(p *Part) bool { return proof.Seen(p.Work, 1) }) {
		current := whole && !slices.ContainsFunc(live, func(p *Part) bool { return !p.seen() })
		conditions = append(conditions, metav1.Condition{
			Type: workv1.WorkApplied, Status: metav1.ConditionUnknown, ObservedGeneration: joinedGeneration(current),
		})
	}
	if s.Ignored() != nil {
		conditions = append(conditions, metav1.Condition{Type: workv1.WorkComplete, Status: metav1.ConditionTrue})
	}
	return conditions
}

// Ignored returns the first part whose changes OCM ignores because it is Complete, or nil.
func (s Set) Ignored() *Part {
	for _, part := range s.Live() {
		if part.ignored() {
			return part
		}
	}
	return nil
}

// Refusal names one of the objects that are waited for and that the cluster has refused, with the answer. Both are "" if there is none.
func (j *Joined) Refusal(set Set, manifests []workv1.ManifestCondition, wait Wait) (object string, answer proof.Quote) {
	last, known := map[Wait]render.Tier{ForFoundations: render.Foundations, ForObjects: render.Others, ForPods: render.Pods}[wait]
	live := set.Live()
	for _, m := range manifests {
		piece, part := j.pieces[m.ResourceMeta.Ordinal], live[j.from[m.ResourceMeta.Ordinal].part]
		awaited := known && piece.Tier <= last && !piece.Kept && (piece.Leading || !j.pieces[0].Leading)
		if awaited && part.seen() && meta.IsStatusConditionFalse(m.Conditions, workv1.ManifestApplied) {
			return piece.Key.String(), proof.QuoteOf(m.ResourceMeta, meta.FindStatusCondition(m.Conditions, workv1.ManifestApplied).Message)
		}
	}
	return "", proof.Quote{}
}
