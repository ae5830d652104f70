package work

import (
	"cmp"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/part"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// keptInParts stands for the count of kept objects in the record of a cluster with several works. A hub that knows only one takes such a
// record for incomplete, and so leaves the cluster alone.
const keptInParts = -1

// partsState is what the record says of a cluster's parts. It is the zero value for a work that stands alone.
type partsState struct {
	// Layout and Owed are those of the last step.
	Layout string    `json:"layout"`
	Owed   part.Wait `json:"owed,omitempty"`
	// BeforePods is true while the cluster has not been sent any workload of its attempt.
	BeforePods bool `json:"beforePods,omitempty"`
	// Lenient is as in part.Pace.
	Lenient bool `json:"lenient,omitempty"`
	// Rerun lists the Jobs that had failed when the cluster's step began. Their next runs may be sent only later.
	Rerun string `json:"rerun,omitempty"`
}

// split is what a joined work was made from.
type split struct {
	part.Set
	// first is that work as it is, or nil if it is gone.
	first *sent
	// torn is true if a part is lost, or the hub has not made all of a step's writes.
	torn bool
	*shared
	// status is kept for the next version, and for other clusters.
	status    *joinedStatus
	statusKey joinedStatusKey
}

// shared is what all clusters have whose parts join to the same spec.
type shared struct {
	key    joinedKey
	joined *part.Joined
	// compositions outlast the pass. A status changes far more often than a spec, and each would otherwise have megabytes parsed.
	compositions map[lastingRecipe]*composed
	rollout      rolloutKey
}

type joinedStatus struct {
	manifests []workv1.ManifestCondition
	// of keeps the memory that the key names.
	of part.Set
}

type (
	partsKey        struct{ cluster, resourceVersions string }
	contentsKey     string
	joinedKey       string
	joinedStatusKey struct {
		joinedKey
		status string
	}
)

// readParts returns a cluster's works as one. first is nil if that one is gone, and the others are in any order.
func readParts(first *sent, others part.Set, memo *Memo) *sent {
	slices.SortFunc(others, func(a, b *part.Part) int { return a.Number - b.Number })
	var key partsKey
	if first != nil {
		key = partsKey{first.Namespace, first.ResourceVersion}
	}
	for _, other := range others {
		key = partsKey{other.Work.Namespace, key.resourceVersions + " " + other.Work.ResourceVersion}
	}
	w := remember(memo, key, func() *sent { return join(first, others, memo) })
	// That keeps them for the next version.
	for _, p := range w.parts.Set {
		remember(memo, contentsKey(p.ContentsKey()), func() *part.Contents { return p.Contents })
	}
	remember(memo, w.parts.key, func() *shared { return w.parts.shared })
	remember(memo, w.parts.statusKey, func() *joinedStatus { return w.parts.status })
	return w
}

// asPart is also for a work that stands alone, and is about to be the first of several.
func (w *sent) asPart() *part.Part {
	p := &part.Part{Number: part.First, Work: w.ManifestWork, Note: part.NoteOf(w.ManifestWork)}
	if s := &w.state; s.Parts.Layout == "" && w.unreadable == nil {
		p.Note = part.Note{Spec: s.Spec, Generation: s.Generation, Leading: s.Progress.Leading, Kept: s.Kept, OrphansSince: s.OrphansSince}
	}
	return p
}

func withContents(p *part.Part, memo *Memo) *part.Part {
	p.Contents = remember(memo, contentsKey(p.ContentsKey()), p.ReadContents)
	return p
}

func join(first *sent, others part.Set, memo *Memo) *sent {
	s := &split{first: first}
	w := &sent{ManifestWork: &workv1.ManifestWork{}, parts: s, unreadable: errors.New("the work that had it is gone")}
	if first != nil {
		w.state, w.unreadable = first.state, first.unreadable
		s.Set = part.Set{withContents(first.asPart(), memo)}
	}
	for _, other := range others {
		// A pointer into the list would keep all of it.
		work := new(*other.Work)
		s.Set = append(s.Set, withContents(&part.Part{Number: other.Number, Work: work, Note: part.NoteOf(work)}, memo))
	}
	key := joinedKey(s.Key())
	s.shared = remember(memo, key, func() *shared { return &shared{key: key, joined: part.Join(s.Set)} })
	s.statusKey = joinedStatusKey{key, s.StatusKey()}
	s.status = remember(memo, s.statusKey, func() *joinedStatus { return &joinedStatus{manifests: s.joined.Manifests(s.Set), of: s.Set} })
	s.torn = s.Layout() != w.state.Parts.Layout

	w.ObjectMeta = s.Set[0].Work.ObjectMeta
	// A message names the part that is in trouble.
	w.Name = cmp.Or(s.Ignored(), s.Edited(), s.Set[0]).Work.Name
	if first == nil && len(s.Live()) > 0 {
		w.DeletionTimestamp = nil
	}
	w.Generation, w.Spec = part.Generation, s.joined.Spec
	w.Status.Conditions = s.Conditions(!w.unsettled())
	w.Status.ResourceStatus.Manifests = s.status.manifests
	w.state.Spec, w.state.Kept, w.state.Generation = string(key), s.joined.Kept, part.Generation
	if s.Edited() != nil {
		w.state.Generation--
	}
	return w
}

// unsettled reports whether a cluster's parts lack some of what its record says that it is sent. The work may be nil.
func (w *sent) unsettled() bool {
	return w != nil && w.parts != nil && (w.parts.torn || w.state.Parts.Owed != "")
}

// beforePods reports whether the workloads of a cluster's attempt have all yet to be sent.
func (w *sent) beforePods() bool {
	return w.state.Progress.Phase == render.BeforePods || w.state.Parts.BeforePods
}

var waitsFor = map[part.Wait]string{
	part.ForDeletion:    "waiting for one of its ManifestWorks to be deleted, before the objects of that are sent again",
	part.ForMove:        "moving an object from one of its ManifestWorks to another",
	part.ForFoundations: "waiting for OCM's work agent to apply its CRDs and Namespaces",
	part.ForObjects:     "waiting for OCM's work agent to apply its other objects, before any pod changes",
	part.ForPods:        "waiting for OCM's work agent to apply its workloads, before their webhooks are configured",
	part.ForResume:      "its pods are not sent while it is paused or has failed",
}

// lack says why a work is unsettled.
func (w *sent) lack() string {
	if why := waitsFor[w.state.Parts.Owed]; why != "" && !w.parts.torn {
		return why
	}
	return "its ManifestWorks have only part of its revision"
}

// inParts corrects the evidence of an unsettled work. It counts as not seen, so only a release's report can have proved anything.
func (w *sent) inParts(e evidence) evidence {
	verdict := &e.cluster.Verdict
	if !w.unsettled() || verdict.Outcome == proof.Failed || w.parts.Ignored() != nil {
		return e
	}
	*verdict = proof.Verdict{Outcome: proof.Pending, Message: w.lack(), Partial: true, Released: verdict.Released}
	verdict.AwaitsHub = !w.parts.torn && w.parts.Quiet()
	if object, answer := w.parts.joined.Refusal(w.parts.Set, w.parts.status.manifests, w.state.Parts.Owed); object != "" {
		verdict.Message, verdict.NotApplied, verdict.Quote = object+": "+answer.Text, true, answer
	}
	return e
}

// partsDetours goes by each object's own part. One that waits to leave its detour would otherwise seem not to have been there.
func (w *sent) partsDetours() render.Detours {
	seen := *w.ManifestWork
	seen.Status.Conditions = []metav1.Condition{{Type: workv1.WorkApplied, ObservedGeneration: seen.Generation}}
	return render.DetoursIn(&seen)
}
