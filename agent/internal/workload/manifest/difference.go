package manifest

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
)

var pointerToPath = strings.NewReplacer("/", ".", "~1", "/", "~0", "~")

// differences names the fields in which two objects differ, as in spec.template.spec.containers.0.image. It gives no value,
// since one may be a secret.
func differences[T any](a, b T) ([]string, error) {
	rawA, errA := json.Marshal(a)
	rawB, errB := json.Marshal(b)
	if err := errors.Join(errA, errB); err != nil {
		return nil, err
	}
	patch, err := jsonpatch.CreatePatch(rawA, rawB)
	fields := make([]string, len(patch))
	for i, operation := range patch {
		fields[i] = pointerToPath.Replace(strings.TrimPrefix(operation.Path, "/"))
	}
	slices.Sort(fields)
	return slices.Compact(fields), err
}
