package input

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/fleetwave/fleetwave/hub/internal/document"
)

// Values merges files, or "-" for stdin, and then settings, as Helm does its --values and --set. It returns nil if they give none.
func Values(paths, settings []string, stdin io.Reader, warn func(error)) (*apiextensionsv1.JSON, error) {
	reader := document.NewReader(limits)
	merged := map[string]any{}
	for _, path := range paths {
		values, err := readValues(reader, path, stdin)
		if err != nil {
			return nil, fmt.Errorf("--values %s: %w", path, err)
		}
		if len(values) == 0 {
			warn(fmt.Errorf("--values %s: it has no values", path))
		}
		merged = loader.MergeMaps(merged, values)
	}
	for _, setting := range settings {
		if err := strvals.ParseInto(setting, merged); err != nil {
			return nil, fmt.Errorf("--set: %w; write it as KEY=VALUE", err)
		}
	}
	if len(merged) == 0 {
		return nil, nil
	}
	raw, err := json.Marshal(merged)
	return &apiextensionsv1.JSON{Raw: raw}, err
}

func readValues(reader *document.Reader, path string, from io.Reader) (map[string]any, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	}
	text, err := reader.Text(from)
	if err != nil {
		return nil, err
	}
	return loader.LoadValues(bytes.NewReader(text))
}
