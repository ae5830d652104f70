package work

import (
	"encoding/json"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/owner"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

const (
	recordAnnotation = "fleetwave.io/record"
	recordPointer    = "/metadata/annotations/fleetwave.io~1record"
)

// state is the JSON in recordAnnotation: the cluster's record, and what the hub knows of the spec beside it.
type state struct {
	fleet.Record
	// Spec is the hash of the spec that was written, and Generation the one that it got.
	Spec       string `json:"spec"`
	Generation int64  `json:"generation"`
	// Releases and Kept count the BatchReleases, and the objects kept from earlier revisions.
	Releases int `json:"releases,omitempty"`
	Kept     int `json:"kept,omitempty"`
	// Features are those that the BatchReleases use.
	Features []string `json:"features,omitempty"`
	// Bridged lists the objects that are not yet sent as they are written, for the sake of pods that still serve.
	Bridged string `json:"bridged,omitempty"`
	// Progress is how far the cluster has come through the Jobs of its revision.
	Progress render.Progress `json:"progress,omitzero"`
	// Reserved is what that has yet to bring, which no other rollout may take meanwhile.
	Reserved owner.Reserved `json:"reserved,omitzero"`
	// Ruled is true if the spec was sent with condition rules.
	Ruled bool `json:"ruled,omitempty"`
	// OrphansSince is the generation that last changed the deleteOption, or 0 if none has.
	OrphansSince int64 `json:"orphansSince,omitempty"`
	// Parts is for a cluster with several works. Spec, Generation and OrphansSince are then of the first alone.
	Parts partsState `json:"parts,omitzero"`
}

func (s *state) describe(spec *composed) {
	s.Spec = spec.hash
	s.Releases = spec.releases
	s.Kept = spec.Kept
	s.Features = spec.features
	s.Bridged = spec.bridges.IDs
	s.Progress = spec.progress
	s.Reserved = spec.reserved
	s.Ruled = hasRules(spec.Spec)
}

func hasRules(spec workv1.ManifestWorkSpec) bool {
	return slices.ContainsFunc(spec.ManifestConfigs, func(c workv1.ManifestConfigOption) bool { return len(c.ConditionRules) > 0 })
}

// sent is one version of a ManifestWork of ours, or of a cluster's parts joined into one, and what has been worked out about it.
type sent struct {
	*workv1.ManifestWork
	state      state
	unreadable error
	// parts is nil for a work that stands alone.
	parts *split

	// evidence is by the version of the report.
	evidence lastAnswer[string, evidence]
	hazard   lastAnswer[step, error]
	// held is nil until a neighbour asks for it, and heldAs is the key of its claims.
	held   *owner.Holding
	heldAs claimsKey
	// satisfies is the last demand that needed no write.
	satisfies demand
}

func read(work *workv1.ManifestWork) *sent {
	w := &sent{ManifestWork: work}
	w.unreadable = json.Unmarshal([]byte(work.Annotations[recordAnnotation]), &w.state)
	counted := w.state.Kept >= 0 || w.state.Parts.Layout != ""
	if w.unreadable == nil && (w.state.Revision == "" || !counted || w.state.Dispatch <= 0) {
		w.unreadable = errors.New("it is incomplete")
	}
	return w
}

// edited reports whether someone else has changed the spec.
func (w *sent) edited() bool { return w.Generation > w.state.Generation }

// overcounted reports whether the record names a generation that the work has not reached, which would hide the next
// edit. A write that left the spec as it was does that, and so does a restore from a backup.
func (w *sent) overcounted() bool { return w.Generation < w.state.Generation }

func (w *sent) rendered() render.Work { return render.Work{Spec: w.Spec, Kept: w.state.Kept} }

// orphansAs reports whether the cluster has put an option into force, so that objects may now leave the work.
func (w *sent) orphansAs(option *workv1.DeleteOption) bool {
	return equality.Semantic.DeepEqual(w.Spec.DeleteOption, option) && proof.Orphaned(w.ManifestWork, w.state.OrphansSince)
}
