package unstable

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/object"
)

// Earlier makes one rendering for Keep out of manifests from several. Of each object it takes the version that has the most of the
// fields, and among those the first.
func Earlier(candidates []json.RawMessage, fields []Field) ([]json.RawMessage, error) {
	type version struct{ position, fields int }
	var chosen []json.RawMessage
	best := map[object.ID]version{}
	for _, raw := range candidates {
		id, values, err := valuesIn(raw, fields)
		if err != nil {
			return nil, err
		}
		switch known, seen := best[id]; {
		case !seen:
			best[id] = version{len(chosen), len(values)}
			chosen = append(chosen, raw)
		case len(values) > known.fields:
			best[id] = version{known.position, len(values)}
			chosen[known.position] = raw
		}
	}
	return chosen, nil
}

// Describe says of each field how its value in the current rendering compares with that in the earlier one.
func Describe(earlier, current []json.RawMessage, fields []Field) ([]v1alpha1.GeneratedField, error) {
	before, err := valuesInAll(earlier, fields)
	if err != nil {
		return nil, err
	}
	after, err := valuesInAll(current, fields)
	if err != nil {
		return nil, err
	}
	described := make([]v1alpha1.GeneratedField, len(fields))
	for i, field := range fields {
		described[i] = v1alpha1.GeneratedField{Object: field.Object.String(), Path: field.Path.String(), Value: v1alpha1.ValueFirst}
		switch old, had := before[i]; {
		case had && reflect.DeepEqual(old, after[i]):
			described[i].Value = v1alpha1.ValueKept
		case had && !field.keepsLines(old, after[i]), len(field.Path) == 0 && len(earlier) > 0:
			described[i].Value = v1alpha1.ValueChanged
		case had:
			described[i].Value = v1alpha1.ValueKept
		}
	}
	return described, nil
}

// keepsLines reports whether a file of settings has its made-up lines from an earlier one.
func (f Field) keepsLines(earlier, current any) bool {
	merged, err := f.withFirstLines(f.textOf(earlier), f.textOf(current))
	return len(f.Lines) > 0 && err == nil && merged == f.textOf(current)
}

// fieldValues are by the position of the field. They are of any type, as the objects are.
type fieldValues map[int]any

func valuesInAll(manifests []json.RawMessage, fields []Field) (fieldValues, error) {
	all := fieldValues{}
	for _, raw := range manifests {
		_, values, err := valuesIn(raw, fields)
		if err != nil {
			return nil, err
		}
		maps.Copy(all, values)
	}
	return all, nil
}

// valuesIn names a manifest, and returns the values of those fields that it has.
func valuesIn(raw json.RawMessage, fields []Field) (object.ID, fieldValues, error) {
	id, err := idOf(raw)
	if err != nil || !slices.ContainsFunc(fields, func(f Field) bool { return f.Object == id }) {
		return id, nil, err
	}
	parsed, _, err := parse([]json.RawMessage{raw})
	values := fieldValues{}
	for i, field := range fields {
		if value, found := field.Path.from(parsed[id]); found && field.Object == id {
			values[i] = value
		}
	}
	return id, values, err
}

func idOf(raw json.RawMessage) (object.ID, error) {
	var named struct {
		metav1.TypeMeta
		Metadata struct{ Namespace, Name string }
	}
	err := json.Unmarshal(raw, &named)
	group := named.GroupVersionKind().Group
	return object.ID{Group: group, Kind: named.Kind, Namespace: named.Metadata.Namespace, Name: named.Metadata.Name}, err
}
