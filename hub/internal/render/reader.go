package render

import (
	"bytes"
	"fmt"

	workv1 "open-cluster-management.io/api/work/v1"
)

// Reader reads a manifest once, however many works have the same bytes in memory. It keeps all that it has read, so it should last no
// longer than a pass. A nil one keeps nothing. It is not for concurrent use.
type Reader struct {
	objects map[*byte]object
	heads   map[*byte]head
}

// NewReader returns one that has read nothing.
func NewReader() *Reader { return &Reader{objects: map[*byte]object{}, heads: map[*byte]head{}} }

// readOnce keeps nothing in a nil map.
func readOnce[T any](known map[*byte]T, raw []byte, read func([]byte) (T, error)) (T, error) {
	if known == nil || len(raw) == 0 {
		return read(raw)
	}
	if value, found := known[&raw[0]]; found {
		return value, nil
	}
	value, err := read(raw)
	if err == nil {
		known[&raw[0]] = value
	}
	return value, err
}

func (r *Reader) parseAll(manifests []workv1.Manifest) ([]object, error) {
	if r == nil {
		r = &Reader{}
	}
	objects := make([]object, len(manifests))
	for i, manifest := range manifests {
		var err error
		objects[i], err = readOnce(r.objects, manifest.Raw, parseSent)
		if err != nil {
			return nil, fmt.Errorf("manifest %d of the ManifestWork: %w", i, err)
		}
	}
	return objects, nil
}

// parseSent goes on with the work's own bytes, which the clusters share.
func parseSent(raw []byte) (object, error) {
	o, err := parse(raw)
	if bytes.Equal(o.raw, raw) {
		o.raw = raw
	}
	return o, err
}

// objects returns one for each manifest.
func (w Work) objects() ([]object, error) { return w.Reader.parseAll(w.Spec.Workload.Manifests) }
