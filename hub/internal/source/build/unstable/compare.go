// Package unstable finds what a chart makes up anew at each rendering, such as passwords and certificates, and keeps the first values.
package unstable

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/fleetwave/fleetwave/hub/internal/source/build/object"
)

// Field is a place in an object. It holds no value.
type Field struct {
	Object object.ID
	// Path is empty if the object as a whole is unstable, as when its name is made up.
	Path Path
	// Lines are those that differ, from 0, if the value is a file of settings.
	Lines []int
}

func (f Field) String() string {
	if len(f.Path) == 0 {
		return f.Object.String()
	}
	return f.Object.String() + ": " + f.Path.String()
}

// Compare returns the fields of the first rendering that differ in the second, in the order of its objects.
func Compare(first, second []json.RawMessage) ([]Field, error) {
	first, second = without(first, second), without(second, first)
	ours, ids, err := parse(first)
	if err != nil {
		return nil, err
	}
	theirs, theirIDs, err := parse(second)
	if err != nil {
		return nil, err
	}
	var fields []Field
	for _, id := range ids {
		for _, path := range differences(ours[id], theirs[id], nil) {
			field := Field{Object: id, Path: path}
			a, _ := path.from(ours[id])
			b, _ := path.from(theirs[id])
			field.Lines = madeUpLines(field.textOf(a), field.textOf(b))
			fields = append(fields, field)
		}
	}
	for _, id := range theirIDs {
		// An object with a made-up name has been listed under the name that the first rendering gave it.
		renamed := slices.ContainsFunc(ids, func(our object.ID) bool { return theirs[our] == nil && our.Kind == id.Kind })
		if ours[id] == nil && !renamed {
			fields = append(fields, Field{Object: id})
		}
	}
	return fields, nil
}

// without saves parsing the manifests that are the same, which are nearly all.
func without(manifests, others []json.RawMessage) []json.RawMessage {
	return slices.DeleteFunc(slices.Clone(manifests), func(m json.RawMessage) bool { return has(others, m) })
}

func has(manifests []json.RawMessage, wanted json.RawMessage) bool {
	return slices.ContainsFunc(manifests, func(m json.RawMessage) bool { return bytes.Equal(m, wanted) })
}

// objects are of any kind, so they have no type.
type objects map[object.ID]map[string]any

func parse(manifests []json.RawMessage) (objects, []object.ID, error) {
	parsed := objects{}
	var ids []object.ID
	for _, raw := range manifests {
		d := &unstructured.Unstructured{}
		if err := utiljson.Unmarshal(raw, &d.Object); err != nil {
			return nil, nil, err
		}
		id := object.IDOf(d)
		parsed[id] = d.Object
		ids = append(ids, id)
	}
	return parsed, ids, nil
}

// differences goes down only while both sides have the same keys or items, since a key that differs is itself a made-up value.
func differences(a, b any, at Path) (paths []Path) {
	if reflect.DeepEqual(a, b) {
		return nil
	}
	steps := stepsInto(a)
	if len(steps) == 0 || !slices.Equal(steps, stepsInto(b)) {
		return []Path{at}
	}
	for _, step := range steps {
		ours, _ := step.from(a)
		theirs, _ := step.from(b)
		paths = append(paths, differences(ours, theirs, slices.Concat(at, Path{step}))...)
	}
	return paths
}

func stepsInto(value any) (steps []Step) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			steps = append(steps, Step{Key: key})
		}
	case []any:
		named := map[string]int{}
		for _, item := range value {
			named[nameOf(item)]++
		}
		for i, item := range value {
			if name := nameOf(item); name != "" && named[name] == 1 {
				steps = append(steps, Step{Name: name})
			} else {
				steps = append(steps, Step{Index: i, Of: len(value)})
			}
		}
	}
	return steps
}
