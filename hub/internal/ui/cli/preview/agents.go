package preview

import (
	"maps"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/hub/internal/addon"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// checkAgents names the clusters whose agent would drop a field, which the hub therefore sends nothing.
func (p *Plan) checkAgents(clusters map[string]*cluster, completed *render.Content) error {
	used, err := p.content.Features(p.revision.Spec.Releases, completed)
	if err != nil {
		return err
	}
	byShortfall := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		c := clusters[name]
		if shortfall := addon.Shortfall(used, c.features); shortfall != "" && c.staged && c.hasAgent {
			byShortfall[shortfall] = append(byShortfall[shortfall], name)
		}
	}
	for _, shortfall := range slices.Sorted(maps.Keys(byShortfall)) {
		p.warn("%s would block: %s", strings.Join(byShortfall[shortfall], ", "), shortfall)
	}
	return nil
}
