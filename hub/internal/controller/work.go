package controller

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"gomodules.xyz/jsonpatch/v2"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

const (
	recordAnnotation = "fleetwave.io/record"
	recordPointer    = "/metadata/annotations/fleetwave.io~1record"
)

// workState is the JSON in recordAnnotation: the cluster's record, and what the hub knows of the spec beside it.
type workState struct {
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
	// Ruled is true if the spec was sent with condition rules.
	Ruled bool `json:"ruled,omitempty"`
	// OrphansSince is the generation that last changed the deleteOption, or 0 if none has.
	OrphansSince int64 `json:"orphansSince,omitempty"`
}

func (s *workState) describe(spec composed) {
	s.Spec, s.Releases, s.Kept = spec.hash, spec.releases, spec.Kept
	s.Features, s.Bridged, s.Ruled = spec.features, spec.bridges.IDs, hasRules(spec.Spec)
}

func hasRules(spec workv1.ManifestWorkSpec) bool {
	return slices.ContainsFunc(spec.ManifestConfigs, func(c workv1.ManifestConfigOption) bool { return len(c.ConditionRules) > 0 })
}

// sentWork is one version of a ManifestWork of ours, and what has been worked out about it.
type sentWork struct {
	*workv1.ManifestWork
	state      workState
	unreadable error
	// judged is what it proves together with the version judgedWith of the report.
	judged     fleet.Cluster
	judgedWith string
	// arrived is true if that shows a bridged work to have only the pods that it asks for.
	arrived bool
	// hazard is that of checkedStep.
	checkedStep step
	hazard      error
	// satisfies is the last demand that needed no write.
	satisfies demand
}

func readWork(work *workv1.ManifestWork) *sentWork {
	w := &sentWork{ManifestWork: work}
	w.unreadable = json.Unmarshal([]byte(work.Annotations[recordAnnotation]), &w.state)
	if w.unreadable == nil && (w.state.Revision == "" || w.state.Kept < 0 || w.state.Dispatch <= 0) {
		w.unreadable = errors.New("it is incomplete")
	}
	return w
}

// edited reports whether someone else has changed the spec.
func (w *sentWork) edited() bool { return w.Generation > w.state.Generation }

// overcounted reports whether the record names a generation that the work has not reached, which would hide the next
// edit. A write that left the spec as it was does that, and so does a restore from a backup.
func (w *sentWork) overcounted() bool { return w.Generation < w.state.Generation }

// qualify takes back a verdict that the work's own state shows to be hasty.
func (w *sentWork) qualify(verdict proof.Verdict, report *v1alpha1.ClusterRolloutStatus) proof.Verdict {
	if w.state.Ruled && !hasRules(w.Spec) && !w.edited() && verdict.Outcome != proof.Failed {
		return proof.Verdict{Outcome: proof.Pending, Message: "this hub's OCM drops conditionRules, so no health can be proved; upgrade OCM"}
	}
	return w.acrossBridges(w.understood(verdict, report), report)
}

func (w *sentWork) rendered() render.Work { return render.Work{Spec: w.Spec, Kept: w.state.Kept} }

// orphansAs reports whether the cluster has put an option into force, so that objects may now leave the work.
func (w *sentWork) orphansAs(option *workv1.DeleteOption) bool {
	return equality.Semantic.DeepEqual(w.Spec.DeleteOption, option) && proof.Orphaned(w.ManifestWork, w.state.OrphansSince)
}

func (r *Reconciler) createWork(ctx context.Context, rollout v1alpha1.RolloutReference, order fleet.Order, next composed) error {
	first := workState{Record: order.Record, Generation: 1}
	first.describe(next)
	state, err := json.Marshal(first)
	if err != nil {
		return err
	}
	return r.client.Create(ctx, &workv1.ManifestWork{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: order.Cluster, Name: rollout.WorkName(), Labels: rollout.Labels(),
			Annotations: map[string]string{recordAnnotation: string(state)},
		},
		Spec: *next.Spec.DeepCopy(),
	})
}

// patchWork stores a record, and a spec unless next is nil. It fails if the work is not as it was observed, but unlike
// a resourceVersion it does not mind the work agent's status writes.
func (r *Reconciler) patchWork(ctx context.Context, work *sentWork, record fleet.Record, next *composed) error {
	patch := []jsonpatch.Operation{
		{Operation: "test", Path: "/metadata/generation", Value: work.Generation},
		{Operation: "test", Path: recordPointer, Value: work.Annotations[recordAnnotation]},
	}
	state := work.state
	state.Record = record
	state.Generation, state.OrphansSince = min(state.Generation, work.Generation), min(state.OrphansSince, work.Generation)
	if next != nil {
		state.Generation = work.Generation + 1
		state.describe(*next)
		if option := next.Spec.DeleteOption; option == nil || option.PropagationPolicy == workv1.DeletePropagationPolicyTypeForeground {
			state.OrphansSince = 0
		} else if !equality.Semantic.DeepEqual(option, work.Spec.DeleteOption) {
			state.OrphansSince = state.Generation
		}
		patch = append(patch, jsonpatch.Operation{Operation: "replace", Path: "/spec", Value: next.Spec})
	}
	annotation, err := json.Marshal(state)
	if err != nil {
		return err
	}
	raw, err := json.Marshal(append(patch, jsonpatch.Operation{Operation: "replace", Path: recordPointer, Value: string(annotation)}))
	if err != nil {
		return err
	}
	return r.client.Patch(ctx, work.stub(), client.RawPatch(types.JSONPatchType, raw))
}

func (r *Reconciler) deleteWork(ctx context.Context, work *sentWork) error {
	if err := r.client.Delete(ctx, work.stub(), client.Preconditions{UID: &work.UID}); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting ManifestWork %s/%s: %w", work.Namespace, work.Name, err)
	}
	return nil
}

// stub is for a reply to be written into, in place of the cache's object.
func (w *sentWork) stub() *workv1.ManifestWork {
	return &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name, UID: w.UID}}
}
