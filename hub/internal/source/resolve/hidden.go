package resolve

import (
	"bufio"
	"bytes"
	"fmt"
	"slices"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
)

// A shorter text is in too many messages by chance, and striking it there would give it away. A longer one fits no message whole.
const (
	minHidden = 6
	maxHidden = 512
)

// hiddenIn returns the texts among the values that Secrets gave. Values that cannot be read fail the build.
func hiddenIn(layers []bundle.Values) (hidden []string) {
	for _, layer := range layers {
		// Helm merges the documents of one file.
		documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(layer.Data)))
		for document, err := documents.Read(); err == nil && layer.Secret; document, err = documents.Read() {
			var values any
			if utilyaml.Unmarshal(document, &values) == nil {
				hidden = appendTexts(hidden, values)
			}
		}
	}
	slices.Sort(hidden)
	return slices.Compact(hidden)
}

// appendTexts takes values of any type, as a chart does.
func appendTexts(texts []string, value any) []string {
	switch value := value.(type) {
	case map[string]any:
		for _, item := range value {
			texts = appendTexts(texts, item)
		}
	case []any:
		for _, item := range value {
			texts = appendTexts(texts, item)
		}
	default:
		if text := fmt.Sprint(value); len(text) >= minHidden && len(text) <= maxHidden {
			texts = append(texts, text)
		}
	}
	return texts
}
