package resolve

import (
	"encoding/json"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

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
		if raw, err := yaml.YAMLToJSON(layer.Data); err == nil && layer.Secret {
			hidden = append(hidden, textsIn(raw)...)
		}
	}
	slices.Sort(hidden)
	return slices.Compact(hidden)
}

func textsIn(value json.RawMessage) (texts []string) {
	var fields map[string]json.RawMessage
	var items []json.RawMessage
	text := string(value)
	switch value[0] {
	case '{':
		_ = json.Unmarshal(value, &fields)
		items = slices.Collect(maps.Values(fields))
		text = ""
	case '[':
		_ = json.Unmarshal(value, &items)
		text = ""
	case '"':
		_ = json.Unmarshal(value, &text)
	}
	if len(text) >= minHidden && len(text) <= maxHidden {
		texts = append(texts, text)
	}
	for _, item := range items {
		texts = append(texts, textsIn(item)...)
	}
	return texts
}
