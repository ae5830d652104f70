package work

import (
	"maps"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
)

const hiddenQuote = "OCM could not apply it; its ManifestWork has the reason, which may quote a secret value"

// discretion keeps the values that Secrets gave to a chart out of what the clusters say. It is nil for a rollout that has had none.
type discretion struct{ replacer *strings.Replacer }

type discretionKey struct{ supply *Supply }

func discretionFor(supply *Supply, memo *Memo) *discretion {
	if len(supply.Bundles) == 0 && supply.Wanted == nil {
		return nil
	}
	return remember(memo, discretionKey{supply}, func() *discretion {
		replacer := bundle.Hider(append(slices.Collect(maps.Values(supply.Bundles)), supply.Wanted)...)
		if replacer == nil {
			return nil
		}
		return &discretion{replacer: replacer}
	})
}

// hideQuoting takes a cluster's message. An answer that it quotes goes whole, since that can have a value in any form. A Secret's values
// are no secret if they are in the FleetRollout.
func (v *View) hideQuoting(message string, quote proof.Quote) string {
	mayHaveValue := v.discretion != nil || quote.AboutSecret && v.revisions.supply != noSupply
	if quote.Text != "" && mayHaveValue {
		message = strings.Replace(message, quote.Text, hiddenQuote, 1)
	}
	return v.discretion.hide(message)
}

func (d *discretion) hide(message string) string {
	if d == nil {
		return message
	}
	return d.replacer.Replace(message)
}
