package work

import (
	"maps"
	"slices"
	"strings"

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

// hide takes a message, and the API server's answer if it quotes one. That goes whole, since it can have a value in any form.
func (d *discretion) hide(message, quote string) string {
	if d == nil {
		return message
	}
	if quote != "" {
		message = strings.Replace(message, quote, hiddenQuote, 1)
	}
	return d.replacer.Replace(message)
}
