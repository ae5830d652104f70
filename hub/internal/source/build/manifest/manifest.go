// Package manifest makes the list that a build gives, out of the documents of a chart or an artifact.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/fleetwave/fleetwave/hub/internal/document"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/object"
)

// NewReader returns a reader with the limits of a source. Those leave room for YAML that comes to source.MaxManifestBytes as JSON.
func NewReader() *document.Reader {
	return document.NewReader(document.Limits{Bytes: source.MaxUnpackedBytes, Values: 4_000_000, Depth: 100})
}

// compare orders kinds as Kustomize does, with what others need first and webhooks last.
func compare(id, other object.ID) int {
	switch a, b := (resid.Gvk{Group: id.Group, Kind: id.Kind}), (resid.Gvk{Group: other.Group, Kind: other.Kind}); {
	case a.IsLessThan(b):
		return -1
	case b.IsLessThan(a):
		return 1
	default:
		return cmp.Or(cmp.Compare(id.Namespace, other.Namespace), cmp.Compare(id.Name, other.Name))
	}
}

// List returns each object once, in an order that does not depend on the documents'. If secret is set a Fault names only files, since an
// object's name can be made from a value.
func List(documents []document.Document, secret bool) ([]json.RawMessage, error) {
	type entry struct {
		file string
		raw  []byte
	}
	entries, size := map[object.ID]entry{}, 0
	for _, d := range documents {
		id := object.IDOf(d.Unstructured)
		name := id.String()
		if secret {
			name = "an object"
		}
		raw, err := d.Manifest()
		if err != nil {
			return nil, source.Faultf(source.BuildFailed, "%s: %s cannot be written as JSON; correct it", d.File, name)
		}
		raw = bytes.TrimSpace(raw)
		switch first, seen := entries[id]; {
		case id.Name == "":
			return nil, source.Faultf(source.BuildFailed, "%s: an object has no metadata.name; give it a fixed name", d.File)
		case !seen:
			entries[id] = entry{d.File, raw}
			size += len(raw)
		case !bytes.Equal(first.raw, raw):
			return nil, source.Faultf(source.BuildFailed, "%s: %s is also in %s, with other content; keep one of them", d.File, name, first.file)
		}
		if size > source.MaxManifestBytes {
			return nil, source.Faultf(source.OverLimit, "with %s the manifests come to more than %d MiB; split the application",
				d.File, source.MaxManifestBytes>>20)
		}
	}
	var manifests []json.RawMessage
	for _, id := range slices.SortedFunc(maps.Keys(entries), compare) {
		manifests = append(manifests, entries[id].raw)
	}
	return manifests, nil
}
