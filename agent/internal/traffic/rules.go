package traffic

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// A backend that is alone in its rule has its weight multiplied by scale, so that a weight of 1 can be split. It stays
// in front of its parts with a weight of 0, which is how Join knows. Beside others it keeps its weight, and so do they.
const (
	scale     = 100
	maxWeight = 1_000_000
)

// MaxRules is how many Gateway API allows in a route.
const MaxRules = 16

// Rules are those of a route in a namespace. Its methods leave them as they are.
type Rules struct {
	Namespace string
	List      []gatewayv1.HTTPRouteRule
}

func (r Rules) service(b gatewayv1.HTTPBackendRef) string {
	if ptr.Deref(b.Group, "") != "" || ptr.Deref(b.Kind, "Service") != "Service" || b.Namespace != nil && string(*b.Namespace) != r.Namespace {
		return ""
	}
	return string(b.Name)
}

func weight(b gatewayv1.HTTPBackendRef) int32 { return ptr.Deref(b.Weight, 1) }

func part(of gatewayv1.HTTPBackendRef, service string, weight int32) gatewayv1.HTTPBackendRef {
	b := *of.DeepCopy()
	b.Name, b.Weight = gatewayv1.ObjectName(service), &weight
	return b
}

// Naming returns how many rules have the Service as a backend.
func (r Rules) Naming(service string) (n int) {
	for _, rule := range r.List {
		if slices.ContainsFunc(rule.BackendRefs, func(b gatewayv1.HTTPBackendRef) bool { return r.service(b) == service }) {
			n++
		}
	}
	return n
}

// Apply divides each backend of the split's Service, and adds a rule for each tag and each rule that has one. Any other
// backend is pinned: it keeps its weight, whichever pods it reaches.
func (r Rules) Apply(split Split) Rules {
	var rules, tagged []gatewayv1.HTTPRouteRule
	for _, rule := range r.List {
		backends := rule.BackendRefs
		if i := slices.IndexFunc(backends, func(b gatewayv1.HTTPBackendRef) bool { return r.service(b) == split.Service }); i >= 0 {
			for _, tag := range split.Tags {
				tagged = append(tagged, tagRule(rule, tag.Name, part(backends[i], tag.Service, 1)))
			}
		}
		rule.BackendRefs = nil
		for _, b := range backends {
			switch total := weight(b); {
			case r.service(b) != split.Service || total == 0:
				rule.BackendRefs = append(rule.BackendRefs, b)
			case len(backends) == 1 && total <= maxWeight/scale:
				rule.BackendRefs = slices.Insert(divide(b, total*scale, split.Backends), 0, part(b, split.Service, 0))
			default:
				rule.BackendRefs = append(rule.BackendRefs, divide(b, total, split.Backends)...)
			}
		}
		rules = append(rules, rule)
	}
	if len(rules)+len(tagged) > MaxRules {
		// The API server would refuse the whole write, and the weights could no longer fall.
		tagged = nil
	}
	return Rules{Namespace: r.Namespace, List: append(rules, tagged...)}
}

// divide gives what rounding leaves to the largest share, whose pods can best bear it.
func divide(b gatewayv1.HTTPBackendRef, total int32, backends []Backend) (parts []gatewayv1.HTTPBackendRef) {
	weights, largest, rest := make([]int32, len(backends)), 0, total
	for i, backend := range backends {
		weights[i] = int32(int64(total) * int64(backend.Percent) / 100)
		if rest -= weights[i]; backend.Percent > backends[largest].Percent {
			largest = i
		}
	}
	for i, w := range weights {
		if i == largest {
			w += rest
		}
		if w > 0 {
			parts = append(parts, part(b, backends[i].Service, w))
		}
	}
	return parts
}

// tagRule wins over the rule that it copies, since it matches one header more.
func tagRule(rule gatewayv1.HTTPRouteRule, tag string, backend gatewayv1.HTTPBackendRef) gatewayv1.HTTPRouteRule {
	rule = *rule.DeepCopy()
	rule.Name, rule.BackendRefs = nil, []gatewayv1.HTTPBackendRef{backend}
	if len(rule.Matches) == 0 {
		rule.Matches = []gatewayv1.HTTPRouteMatch{{Path: &gatewayv1.HTTPPathMatch{Type: ptr.To(gatewayv1.PathMatchPathPrefix), Value: ptr.To("/")}}}
	}
	for i := range rule.Matches {
		rule.Matches[i].Headers = append(rule.Matches[i].Headers, gatewayv1.HTTPHeaderMatch{Type: ptr.To(gatewayv1.HeaderMatchExact), Name: v1alpha1.TagHeader, Value: tag})
	}
	return rule
}

// Join undoes Apply for a Service. It needs no memory, so it keeps whatever else has changed in the meantime.
func (r Rules) Join(service string) Rules {
	prefix := revisionPrefix(service)
	ours := func(b gatewayv1.HTTPBackendRef) bool { return strings.HasPrefix(r.service(b), prefix) }
	var rules []gatewayv1.HTTPRouteRule
	for _, rule := range r.List {
		backends := rule.BackendRefs
		if len(backends) == 1 && ours(backends[0]) && isTagged(rule) {
			continue
		}
		rule.BackendRefs = nil
		for i := 0; i < len(backends); {
			if !ours(backends[i]) {
				rule.BackendRefs, i = append(rule.BackendRefs, backends[i]), i+1
				continue
			}
			first, total := part(backends[i], service, 0), int32(0)
			for seen := []gatewayv1.ObjectName{}; i < len(backends) && ours(backends[i]) && !slices.Contains(seen, backends[i].Name) &&
				equality.Semantic.DeepEqual(part(backends[i], service, 0), first); i++ {
				seen, total = append(seen, backends[i].Name), total+weight(backends[i])
			}
			if last := len(rule.BackendRefs) - 1; last >= 0 && equality.Semantic.DeepEqual(rule.BackendRefs[last], first) {
				rule.BackendRefs, total = rule.BackendRefs[:last], max(1, total/scale)
			}
			rule.BackendRefs = append(rule.BackendRefs, part(first, service, total))
		}
		rules = append(rules, rule)
	}
	return Rules{Namespace: r.Namespace, List: rules}
}

func isTagged(rule gatewayv1.HTTPRouteRule) bool {
	return len(rule.Matches) > 0 && slices.ContainsFunc(rule.Matches[0].Headers, func(h gatewayv1.HTTPHeaderMatch) bool { return h.Name == v1alpha1.TagHeader })
}
