// Package input reads the files that the CLI is given, and checks them as an API server would.
package input

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/fleetwave/fleetwave/hub/internal/document"
)

// MaxBytes is for what one command reads. A hub stores no object of a fifth of that.
const MaxBytes = 8 << 20

// maxTemplateBytes is about what etcd takes of one object, 1.5 MiB.
const maxTemplateBytes = 1_500_000

// CheckTemplateSize refuses manifests that no hub could store within a FleetRollout.
func CheckTemplateSize(bytes int) error {
	if bytes > maxTemplateBytes {
		return fmt.Errorf("the manifests come to %d bytes, and a FleetRollout holds about %d; "+
			"upload them with fleetwave push, and refer to them with fleetwave create --artifact", bytes, maxTemplateBytes)
	}
	return nil
}

// The depth leaves room for the schemas of CRDs, which nest deepest.
var limits = document.Limits{Bytes: MaxBytes, Values: 250_000, Depth: 100, BuildMemory: 128 << 20}

// Read takes files, folders with all that is below them, and "-" for stdin. A List gives its items, and a Kustomize
// folder what it builds.
func Read(paths []string, stdin io.Reader) ([]document.Document, error) {
	reader := document.NewReader(limits)
	for _, path := range paths {
		if err := readPath(reader, path, stdin); err != nil {
			return nil, withAdvice(err)
		}
	}
	if len(reader.Documents()) == 0 {
		return nil, fmt.Errorf("%s: there is no Kubernetes object in it", strings.Join(paths, ", "))
	}
	return reader.Documents(), nil
}

func readPath(reader *document.Reader, path string, stdin io.Reader) error {
	if path == "-" {
		return reader.Read("stdin", stdin)
	}
	return reader.ReadPath(document.Disk(), path)
}

func withAdvice(err error) error {
	switch _, remote := errors.AsType[document.RemoteError](err); {
	case remote:
		return fmt.Errorf("%w; pipe the output of kubectl kustomize to -f -", err)
	case errors.Is(err, document.ErrHelmCharts):
		return fmt.Errorf("%w; pipe the output of kubectl kustomize --enable-helm to -f -", err)
	case errors.Is(err, document.ErrKustomizationBelow):
		return fmt.Errorf("%w; give -f each folder that is to be built", err)
	case errors.Is(err, document.ErrStrayKustomization):
		return fmt.Errorf("%w; give -f that folder", err)
	default:
		return err
	}
}
