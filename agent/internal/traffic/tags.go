package traffic

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// tagRules returns a copy of each rule that a tag applies to. It wins over that rule, since it matches one header more.
func (r Rules) tagRules(split Split) (rules []gatewayv1.HTTPRouteRule) {
	if len(split.Tags) == 0 {
		return nil
	}
	copied := r.copied(split)
	for i, rule := range r.List {
		for _, tag := range split.Tags {
			if copied[i] {
				rules = append(rules, tagRule(rule, tag.Name, part(rule.BackendRefs[r.backendOf(rule, split.Service)], tag.Service, 1)))
			}
		}
	}
	return rules
}

func tagRule(rule gatewayv1.HTTPRouteRule, tag string, backend gatewayv1.HTTPBackendRef) gatewayv1.HTTPRouteRule {
	rule = *rule.DeepCopy()
	rule.Name = nil
	rule.Matches = matchesOf(rule)
	rule.BackendRefs = []gatewayv1.HTTPBackendRef{backend}
	header := gatewayv1.HTTPHeaderMatch{Type: ptr.To(gatewayv1.HeaderMatchExact), Name: v1alpha1.TagHeader, Value: tag}
	for i := range rule.Matches {
		rule.Matches[i].Headers = append(rule.Matches[i].Headers, header)
	}
	return rule
}

// Untagged returns the rules that send to the Service and get no copy for the tags: by name, or else by position from 1.
func (r Rules) Untagged(split Split) (rules []string) {
	if len(split.Tags) == 0 {
		return nil
	}
	copied := r.copied(split)
	for i, rule := range r.List {
		if !copied[i] && !isTagged(rule) && r.backendOf(rule, split.Service) >= 0 {
			rules = append(rules, string(ptr.Deref(rule.Name, gatewayv1.SectionName(fmt.Sprint(i+1)))))
		}
	}
	return rules
}

// copied says for each rule whether a tag copies it. Anyone can send the header, so it must take no request from under
// what guards it. A policy can be attached to a rule's name, which a copy cannot have. And a copy could win a request
// that belongs to another rule, unless that one is copied too.
func (r Rules) copied(split Split) []bool {
	copied := make([]bool, len(r.List))
	for i, rule := range r.List {
		allowed := rule.Name == nil || slices.Contains(split.TaggedRules, string(*rule.Name))
		copied[i] = allowed && !isTagged(rule) && r.backendOf(rule, split.Service) >= 0 && !r.overtakesRival(rule)
	}
	for settled := false; !settled; {
		settled = true
		for i := range r.List {
			for j, other := range r.List {
				if copied[i] && !copied[j] && !isTagged(other) && r.overtakes(i, j) {
					copied[i] = false
					settled = false
				}
			}
		}
	}
	return copied
}

// overtakes reports whether a copy of one rule might win a request that another rule wins now.
func (r Rules) overtakes(rule, other int) bool {
	for _, m := range matchesOf(r.List[rule]) {
		for _, n := range matchesOf(r.List[other]) {
			winsAnyway := includes(m, n) && (rule < other || !includes(n, m))
			if compete(m, n) && !winsAnyway && !staysAhead(n, m) {
				return true
			}
		}
	}
	return false
}

// overtakesRival is the same for a rule of another route. A tie is then no defence, since the older route wins it.
func (r Rules) overtakesRival(rule gatewayv1.HTTPRouteRule) bool {
	for _, rival := range r.Rivals {
		for _, m := range matchesOf(rule) {
			for _, n := range matchesOf(rival) {
				if !isTagged(rival) && compete(m, n) && (!includes(m, n) || includes(n, m)) {
					return true
				}
			}
		}
	}
	return false
}

// pathOf fills in the API server's defaults.
func pathOf(m gatewayv1.HTTPRouteMatch) (gatewayv1.PathMatchType, string) {
	path := ptr.Deref(m.Path, gatewayv1.HTTPPathMatch{})
	return ptr.Deref(path.Type, gatewayv1.PathMatchPathPrefix), ptr.Deref(path.Value, "/")
}

// compete is true if one request can meet both matches, and their paths do not decide which wins. How regular expressions
// rank is up to each gateway.
func compete(m, n gatewayv1.HTTPRouteMatch) bool {
	mType, mPath := pathOf(m)
	nType, nPath := pathOf(n)
	samePath := strings.TrimSuffix(mPath, "/") == strings.TrimSuffix(nPath, "/")
	sameMethod := m.Method == nil || n.Method == nil || *m.Method == *n.Method
	return sameMethod && mType == nType && (samePath || mType == gatewayv1.PathMatchRegularExpression)
}

// includes reports whether m has the path and every other condition of n.
func includes(m, n gatewayv1.HTTPRouteMatch) bool {
	mType, mPath := pathOf(m)
	nType, nPath := pathOf(n)
	return mType == nType && mPath == nPath && (n.Method == nil || ptr.Equal(m.Method, n.Method)) &&
		subset(n.Headers, m.Headers) && subset(n.QueryParams, m.QueryParams)
}

func subset[T gatewayv1.HTTPHeaderMatch | gatewayv1.HTTPQueryParamMatch](some, all []T) bool {
	return !slices.ContainsFunc(some, func(a T) bool {
		return !slices.ContainsFunc(all, func(b T) bool { return equality.Semantic.DeepEqual(a, b) })
	})
}

// staysAhead reports whether n at least ties with the copy of m, which comes later in the route. Gateway API ranks by
// method, headers and then query parameters. Envoy Gateway counts the method as a header, and prefers exact matches.
func staysAhead(n, m gatewayv1.HTTPRouteMatch) bool {
	headers, params := 0, 0
	for _, h := range n.Headers {
		if ptr.Deref(h.Type, gatewayv1.HeaderMatchExact) == gatewayv1.HeaderMatchExact {
			headers++
		}
	}
	for _, q := range n.QueryParams {
		if ptr.Deref(q.Type, gatewayv1.QueryParamMatchExact) == gatewayv1.QueryParamMatchExact {
			params++
		}
	}
	if n.Method != nil && m.Method == nil {
		headers++
	}
	return (n.Method != nil || m.Method == nil) && headers > len(m.Headers) && params >= len(m.QueryParams)
}

// matchesOf returns the API server's default for a rule that has none.
func matchesOf(rule gatewayv1.HTTPRouteRule) []gatewayv1.HTTPRouteMatch {
	if len(rule.Matches) > 0 {
		return rule.Matches
	}
	return []gatewayv1.HTTPRouteMatch{{Path: &gatewayv1.HTTPPathMatch{Type: ptr.To(gatewayv1.PathMatchPathPrefix), Value: ptr.To("/")}}}
}

// isTagged is true for a copy, and for a rule of the user's own that looks at the header.
func isTagged(rule gatewayv1.HTTPRouteRule) bool {
	return slices.ContainsFunc(rule.Matches, func(m gatewayv1.HTTPRouteMatch) bool {
		return slices.ContainsFunc(m.Headers, func(h gatewayv1.HTTPHeaderMatch) bool { return h.Name == v1alpha1.TagHeader })
	})
}
