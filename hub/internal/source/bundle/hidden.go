package bundle

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// HiddenValue stands in a message for a secret value.
const HiddenValue = "(hidden)"

// Hider strikes from a text the values that Secrets gave to the bundles' charts. It is nil if none had any. A bundle may be nil.
func Hider(bundles ...*Bundle) *strings.Replacer {
	masks, needed := map[string]string{}, false
	for _, b := range bundles {
		if b == nil {
			continue
		}
		needed = needed || b.SecretValues
		for _, text := range b.Hidden {
			masks[text] = HiddenValue
		}
	}
	if !needed {
		return nil
	}
	return Masking(masks)
}

// Masking replaces each text with its mask. One may begin with another, so the longer wins.
func Masking(masks map[string]string) *strings.Replacer {
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) }
	var pairs []string
	for _, text := range slices.SortedFunc(maps.Keys(masks), longestFirst) {
		pairs = append(pairs, text, masks[text])
	}
	return strings.NewReplacer(pairs...)
}
