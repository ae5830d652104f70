package render

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// ManifestError is a mistake in one manifest of the template.
type ManifestError struct {
	// Index is the manifest's position.
	Index int
	// Err is what follows the manifest's path. If it is about one field, it is a *field.Error with a path within the manifest.
	Err error
}

func (e ManifestError) Error() string {
	if _, inField := errors.AsType[*field.Error](e.Err); inField {
		return fmt.Sprintf("%s.%s", manifestsPath.Index(e.Index), e.Err)
	}
	return fmt.Sprintf("%s: %s", manifestsPath.Index(e.Index), e.Err)
}

func (e ManifestError) Unwrap() error { return e.Err }

// invalidManifest and duplicateManifest are about a whole manifest, so they name no field.
func invalidManifest(detail string) error {
	return errors.New(field.Invalid(nil, field.OmitValueType{}, detail).ErrorBody())
}

func duplicateManifest(o object) error {
	return errors.New(field.Duplicate(nil, o.String()).ErrorBody())
}
