package work

import (
	"encoding/json"

	"gomodules.xyz/jsonpatch/v2"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/part"
)

// Verb is what a write does.
type Verb string

// The verbs of the API server.
const (
	Create Verb = "create"
	Patch  Verb = "patch"
	Delete Verb = "delete"
)

// Write is one request about one ManifestWork. Its body is made when it is asked for, since the writes of a pass mostly
// share one spec, and would be large if each had its own copy.
type Write struct {
	Verb          Verb
	Cluster, Name string

	rollout v1alpha1.RolloutReference
	// was is nil for Create, and spec if only the record changes.
	was    *sent
	record fleet.Record
	spec   *composed
	// draft takes the place of those two for one of several parts. state is nil unless that is the first.
	draft *part.Draft
	state *state
}

// Stub returns an object that only names the work, for a reply to be written into. Unless the verb is Create, it has the UID.
func (w Write) Stub() *workv1.ManifestWork {
	stub := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: w.Cluster, Name: w.Name}}
	if w.was != nil {
		stub.UID = w.was.UID
	}
	return stub
}

// Object returns the work to Create.
func (w Write) Object() (*workv1.ManifestWork, error) {
	if w.draft != nil {
		return w.partObject()
	}
	first := state{Record: w.record, Generation: 1}
	first.describe(w.spec)
	annotation, err := json.Marshal(first)
	if err != nil {
		return nil, err
	}
	work := w.Stub()
	work.Labels = w.rollout.Labels()
	work.Annotations = map[string]string{recordAnnotation: string(annotation)}
	work.Spec = *w.spec.Spec.DeepCopy()
	return work, nil
}

// JSONPatch returns the body of a Patch. It fails if the work is not as it was observed, but unlike a resourceVersion it
// does not mind the work agent's status writes.
func (w Write) JSONPatch() ([]byte, error) {
	if w.draft != nil {
		return w.partPatch()
	}
	annotation, err := json.Marshal(w.patchedState())
	if err != nil {
		return nil, err
	}
	patch := []jsonpatch.Operation{
		{Operation: "test", Path: "/metadata/generation", Value: w.was.Generation},
		{Operation: "test", Path: recordPointer, Value: w.was.Annotations[recordAnnotation]},
	}
	if w.spec != nil {
		patch = append(patch, jsonpatch.Operation{Operation: "replace", Path: "/spec", Value: w.spec.Spec})
		if _, wasPart := w.was.Annotations[part.Annotation]; wasPart {
			patch = append(patch, jsonpatch.Operation{Operation: "remove", Path: pointerTo(part.Annotation)})
		}
	}
	return json.Marshal(append(patch, jsonpatch.Operation{Operation: "replace", Path: recordPointer, Value: string(annotation)}))
}

func (w Write) patchedState() state {
	next := w.was.state
	next.Record = w.record
	next.Generation = min(next.Generation, w.was.Generation)
	next.OrphansSince = min(next.OrphansSince, w.was.Generation)
	if w.spec == nil {
		return next
	}
	next.Generation = w.was.Generation + 1
	next.describe(w.spec)
	next.Parts = partsState{}
	switch option := w.spec.Spec.DeleteOption; {
	case option == nil || option.PropagationPolicy == workv1.DeletePropagationPolicyTypeForeground:
		next.OrphansSince = 0
	case !equality.Semantic.DeepEqual(option, w.was.Spec.DeleteOption):
		next.OrphansSince = next.Generation
	}
	return next
}
