package work

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
)

const (
	hiddenValue = "(hidden)"
	hiddenQuote = "OCM could not apply it; its ManifestWork has the reason, which may quote a secret value"
)

// discretion keeps the values that Secrets gave to a chart out of what the clusters say. It is nil for a rollout that has had none.
type discretion struct{ replacer *strings.Replacer }

type discretionKey struct{ supply *Supply }

func discretionFor(supply *Supply, memo *Memo) *discretion {
	if len(supply.Bundles) == 0 && supply.Wanted == nil {
		return nil
	}
	return remember(memo, discretionKey{supply}, func() *discretion {
		var hidden []string
		needed := false
		for _, b := range append(slices.Collect(maps.Values(supply.Bundles)), cmp.Or(supply.Wanted, &bundle.Bundle{})) {
			needed = needed || b.SecretValues
			hidden = append(hidden, b.Hidden...)
		}
		if !needed {
			return nil
		}
		// One may begin with another.
		slices.SortFunc(hidden, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
		var pairs []string
		for _, text := range slices.Compact(hidden) {
			pairs = append(pairs, text, hiddenValue)
		}
		return &discretion{replacer: strings.NewReplacer(pairs...)}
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
