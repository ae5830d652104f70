package traffic

import (
	"fmt"
	"slices"

	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// Gateway API allows a route so many rules and matches, a rule so many backends, and a match so many headers.
const (
	maxRules    = 16
	maxMatches  = 128
	maxBackends = 16
	maxHeaders  = 16
)

// Excess says which of Gateway API's limits the whole of a split would pass, or is "" if it fits.
func (r Rules) Excess(split Split) string {
	rules := slices.Clone(r.List)
	for i := range rules {
		rules[i].BackendRefs = r.divided(rules[i].BackendRefs, split)
	}
	return excess(slices.Concat(rules, r.tagRules(split)))
}

func excess(rules []gatewayv1.HTTPRouteRule) string {
	var matches, backends, headers int
	for _, rule := range rules {
		matches += len(matchesOf(rule))
		backends = max(backends, len(rule.BackendRefs))
		for _, match := range rule.Matches {
			headers = max(headers, len(match.Headers))
		}
	}
	switch {
	case backends > maxBackends:
		return fmt.Sprintf("%d backends in a rule, and may have %d", backends, maxBackends)
	case len(rules) > maxRules:
		return fmt.Sprintf("%d rules for the tags, and may have %d", len(rules), maxRules)
	case matches > maxMatches:
		return fmt.Sprintf("%d matches for the tags, and may have %d", matches, maxMatches)
	case headers > maxHeaders:
		return fmt.Sprintf("%d headers in a match for the tags, and may have %d", headers, maxHeaders)
	default:
		return ""
	}
}
