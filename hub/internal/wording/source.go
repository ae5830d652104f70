package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Resolving says what a spec with references waits for.
func Resolving(spec *v1alpha1.FleetRolloutSpec, onlyConfig bool) string {
	switch source := spec.Source; {
	case onlyConfig:
		return "making a revision for a changed Secret or ConfigMap"
	case source == nil:
		return "reading spec.manifestsFrom"
	case source.Helm != nil:
		return fmt.Sprintf("fetching and rendering the chart %s %s", source.Helm.Chart, source.Helm.Version)
	default:
		return "fetching and building " + source.OCI.URL
	}
}

// Meanwhile puts what the source waits for ahead of how the last attempt stands.
func Meanwhile(source string, attempt Message) Message {
	return Message{Full: source + ". Meanwhile, " + attempt.Full, Headline: source + ". Meanwhile, " + attempt.Headline}
}

// GeneratedRemarks names the objects whose made-up values differ from those of the revision before.
func GeneratedRemarks(source *v1alpha1.SourceStatus) []Remark {
	const maxNamed = 3
	var objects []string
	for _, field := range source.Generated {
		if field.Value == v1alpha1.ValueChanged && !slices.Contains(objects, field.Object) && len(objects) < maxNamed {
			objects = append(objects, field.Object)
		}
	}
	if len(objects) == 0 {
		return nil
	}
	return []Remark{{Text: "the chart has made up new values in " + strings.Join(objects, ", ") + ", which status.source.generated lists"}}
}

// UnknownHeir says why a deletion waits for a rollout whose source is not resolved.
func UnknownHeir(heir v1alpha1.RolloutReference) string {
	return fmt.Sprintf("nothing is deleted yet: FleetRollout %s/%s may want the same objects, and its source is not resolved; "+
		"wait for it, mend it, or delete it", heir.Namespace, heir.Name)
}
