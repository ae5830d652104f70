package unstable

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/hub/internal/source/build/object"
)

// minTwinLength is the shortest text that two fields do not share by chance.
const minTwinLength = 8

// Kept is a rendering with the first values in it. It is the earlier rendering of the next call of Keep.
type Kept struct {
	Manifests []json.RawMessage
	// Fresh are the unstable fields that have their new value.
	Fresh []Field
}

// Keep gives the unstable fields of the current rendering the values that they had in the earlier one. The fields must be those that
// Compare gave for the current rendering. Each is kept whole, even if only a part of it is made up, except for these:
//
//   - In a file of settings, only the made-up lines are kept.
//   - A new field with the same value as a kept one gets that one's first value, so a new webhook trusts the kept CA.
//   - An annotation of a pod template is taken for a checksum. It is fresh if the data of a Secret or a ConfigMap changes, so that the
//     pods are replaced.
//   - An object with a made-up name is fresh, as is each field that has that name in it.
//
// It gives a Fault if the certificates that it would keep do not fit the current rendering.
func Keep(earlier, current []json.RawMessage, fields []Field) (Kept, error) {
	before, _, err := parse(without(earlier, current))
	if err != nil {
		return Kept{}, err
	}
	after, ids, err := parse(without(current, earlier))
	if err != nil {
		return Kept{}, err
	}
	choices, err := choose(before, after, fields)
	if err != nil {
		return Kept{}, err
	}
	if err := checkCertificates(choices); err != nil {
		return Kept{}, err
	}
	var kept Kept
	for _, c := range choices {
		if c.keep && !c.isChecksum() {
			c.Path.replace(after[c.Object], c.first)
		}
	}
	newConfig := slices.ContainsFunc(ids, func(id object.ID) bool { return isConfig(id) && !sameData(before[id], after[id]) })
	for _, c := range choices {
		switch {
		case !c.keep, c.isChecksum() && newConfig:
			kept.Fresh = append(kept.Fresh, c.Field)
		case c.isChecksum():
			c.Path.replace(after[c.Object], c.first)
		}
	}
	kept.Manifests, err = rewritten(current, earlier, after, ids)
	return kept, err
}

// choice is an unstable field with its values. It has a first one only if keep is set.
type choice struct {
	Field
	first, current any
	keep           bool
}

func choose(before, after objects, fields []Field) (choices []choice, err error) {
	twins := map[string]string{}
	for _, field := range fields {
		current, found := field.Path.from(after[field.Object])
		if !found || after[field.Object] == nil {
			continue
		}
		first, had := field.Path.from(before[field.Object])
		c := choice{Field: field, first: first, current: current, keep: had && len(field.Path) > 0 && !namesMadeUpObject(current, fields)}
		if c.keep && len(c.Lines) > 0 {
			merged, err := c.withFirstLines(c.textOf(first), c.textOf(current))
			if err != nil {
				return nil, err
			}
			c.first = c.valueOf(merged)
		}
		if old, text := c.textOf(c.first), c.textOf(current); c.keep && old != "" && len(text) >= minTwinLength {
			twins[text] = old
		}
		choices = append(choices, c)
	}
	for i := range choices {
		c := &choices[i]
		if old, isTwin := twins[c.textOf(c.current)]; isTwin && !c.keep {
			c.first, c.keep = c.valueOf(old), true
		}
	}
	return choices, nil
}

func namesMadeUpObject(value any, fields []Field) bool {
	text, _ := value.(string)
	return slices.ContainsFunc(fields, func(f Field) bool { return len(f.Path) == 0 && strings.Contains(text, f.Object.Name) })
}

// isEncoded reports whether Kubernetes wants base64 in a field.
func (f Field) isEncoded() bool {
	return len(f.Path) > 0 && (f.Object.Kind == "Secret" && f.Path[0].Key == "data" || f.Path[len(f.Path)-1].Key == "caBundle")
}

// textOf returns the text that a field's value stands for, or none.
func (f Field) textOf(value any) string {
	text, _ := value.(string)
	if !f.isEncoded() {
		return text
	}
	decoded, _ := base64.StdEncoding.DecodeString(text)
	return string(decoded)
}

func (f Field) valueOf(text string) string {
	if f.isEncoded() {
		return base64.StdEncoding.EncodeToString([]byte(text))
	}
	return text
}

func (f Field) isChecksum() bool {
	last := len(f.Path) - 1
	return last >= 3 && slices.Equal(f.Path[last-3:last], Path{{Key: "template"}, {Key: "metadata"}, {Key: "annotations"}})
}

func isConfig(id object.ID) bool {
	return id.Group == "" && (id.Kind == "Secret" || id.Kind == "ConfigMap")
}

func sameData(a, b map[string]any) bool {
	a, b = maps.Clone(a), maps.Clone(b)
	delete(a, "metadata")
	delete(b, "metadata")
	return reflect.DeepEqual(a, b)
}

// rewritten returns current, with the changed objects in the places of the manifests that earlier lacks.
func rewritten(current, earlier []json.RawMessage, changed objects, ids []object.ID) ([]json.RawMessage, error) {
	manifests := slices.Clone(current)
	for i, raw := range current {
		if has(earlier, raw) {
			continue
		}
		written, err := json.Marshal(changed[ids[0]])
		if err != nil {
			return nil, err
		}
		manifests[i], ids = written, ids[1:]
	}
	return manifests, nil
}
