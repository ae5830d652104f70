package work

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/part"
)

const annotationsPointer = "/metadata/annotations"

func pointerTo(annotation string) string {
	return annotationsPointer + "/" + strings.ReplaceAll(annotation, "/", "~1")
}

func (w Write) partAnnotations() (map[string]string, error) {
	note, err := json.Marshal(w.draft.Note)
	annotations := map[string]string{part.Annotation: string(note)}
	if err != nil || w.state == nil {
		return annotations, err
	}
	record, err := json.Marshal(w.state)
	annotations[recordAnnotation] = string(record)
	return annotations, err
}

func (w Write) partObject() (work *workv1.ManifestWork, err error) {
	work = w.Stub()
	work.Labels = w.rollout.Labels()
	spec := w.draft.Spec(w.Name)
	work.Spec = *spec.DeepCopy()
	work.Annotations, err = w.partAnnotations()
	return work, err
}

func (w Write) partPatch() ([]byte, error) {
	annotations, err := w.partAnnotations()
	if err != nil {
		return nil, err
	}
	patch := []jsonpatch.Operation{{Operation: "test", Path: "/metadata/generation", Value: w.was.Generation}}
	if len(w.was.Annotations) == 0 {
		patch = append(patch, jsonpatch.Operation{Operation: "add", Path: annotationsPointer, Value: map[string]string{}})
	}
	for _, name := range slices.Sorted(maps.Keys(annotations)) {
		if was, found := w.was.Annotations[name]; found {
			patch = append(patch, jsonpatch.Operation{Operation: "test", Path: pointerTo(name), Value: was})
		}
		patch = append(patch, jsonpatch.Operation{Operation: "add", Path: pointerTo(name), Value: annotations[name]})
	}
	if w.draft.Respec {
		patch = append(patch, jsonpatch.Operation{Operation: "replace", Path: "/spec", Value: w.draft.Spec(w.Name)})
	}
	return json.Marshal(patch)
}
