package work

import (
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// maxCompositions is how many are kept for one joined spec. The clusters that have it are at few different points.
const maxCompositions = 4

// lastingRecipe is all that a spec depends on in any pass, besides the rollout's own.
type lastingRecipe struct {
	recipe
	// present says which of the other variants can be rendered.
	present [4]bool
}

// composeLasting is compose for a work that may be joined.
func (c *composer) composeLasting(order fleet.Order, work *sent, leftovers render.Leftovers) (*composed, error) {
	if work.parts == nil || order.Record.Ownership.Inherits != "" {
		return c.compose(order, work, leftovers)
	}
	if err := work.parts.joined.Err; err != nil {
		return nil, err
	}
	key := lastingRecipe{recipe: c.recipeFor(&order, work, leftovers)}
	for i, variant := range []fleet.Variant{key.stable, key.baseline, key.secrets, key.earlier} {
		key.present[i] = key.source == fromRevision && c.content(variant) != nil
	}
	known := work.parts.shared
	if known.rollout != c.view.revisions.spec || len(known.compositions) > maxCompositions {
		known.rollout, known.compositions = c.view.revisions.spec, map[lastingRecipe]*composed{}
	}
	if known.compositions[key] == nil {
		spec, err := c.compose(order, work, leftovers)
		if err != nil {
			return nil, err
		}
		known.compositions[key] = spec
	}
	return known.compositions[key], nil
}
