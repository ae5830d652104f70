package traffic

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// A backend that is alone in its rule has its weight multiplied by scale, so that a weight of 1 can be split. It stays
// in front of its parts with a weight of 0, which is how Join knows. Beside others it keeps its weight, and so do they.
const (
	scale     = 100
	maxWeight = 1_000_000
)

// Rules are those of a route in a namespace. Its methods leave them as they are.
type Rules struct {
	Namespace string
	List      []gatewayv1.HTTPRouteRule
	// Rivals are the rules of other routes that a gateway ranks against these.
	Rivals []gatewayv1.HTTPRouteRule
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
	b.Name = gatewayv1.ObjectName(service)
	b.Weight = &weight
	return b
}

// backendOf returns the position of a rule's first backend for the Service, or -1.
func (r Rules) backendOf(rule gatewayv1.HTTPRouteRule, service string) int {
	return slices.IndexFunc(rule.BackendRefs, func(b gatewayv1.HTTPBackendRef) bool { return r.service(b) == service })
}

// Ports returns the port of each backend for the Service, with 0 for one that has none.
func (r Rules) Ports(service string) (ports []int32) {
	for _, rule := range r.List {
		for _, b := range rule.BackendRefs {
			if r.service(b) == service {
				ports = append(ports, ptr.Deref(b.Port, 0))
			}
		}
	}
	return ports
}

// Apply divides each backend of the split's Service, and adds the tags' rules. Any other backend is pinned: it keeps its
// weight, whichever pods it reaches. What does not fit is left out, since the API server would refuse the whole write,
// and the weights could no longer fall.
func (r Rules) Apply(split Split) Rules {
	rules := slices.Clone(r.List)
	for i := range rules {
		if divided := r.divided(rules[i].BackendRefs, split); len(divided) <= maxBackends {
			rules[i].BackendRefs = divided
		}
	}
	if tagged := slices.Concat(rules, r.tagRules(split)); excess(tagged) == "" {
		rules = tagged
	}
	r.List = rules
	return r
}

func (r Rules) divided(backends []gatewayv1.HTTPBackendRef, split Split) (parts []gatewayv1.HTTPBackendRef) {
	for _, b := range backends {
		switch total := weight(b); {
		case r.service(b) != split.Service || total == 0:
			parts = append(parts, b)
		case len(backends) == 1 && total <= maxWeight/scale:
			parts = slices.Insert(divide(b, total*scale, split.Backends), 0, part(b, split.Service, 0))
		default:
			parts = append(parts, divide(b, total, split.Backends)...)
		}
	}
	return parts
}

// divide gives what rounding leaves to the largest share, whose pods can best bear it.
func divide(b gatewayv1.HTTPBackendRef, total int32, backends []Backend) (parts []gatewayv1.HTTPBackendRef) {
	weights, largest, rest := make([]int32, len(backends)), 0, total
	for i, backend := range backends {
		weights[i] = int32(int64(total) * int64(backend.Percent) / 100)
		rest -= weights[i]
		if backend.Percent > backends[largest].Percent {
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

// Join undoes Apply for a Service. It needs no memory, so it keeps whatever else has changed in the meantime.
func (r Rules) Join(service string) Rules {
	prefix := revisionPrefix(service)
	ours := func(b gatewayv1.HTTPBackendRef) bool { return strings.HasPrefix(r.service(b), prefix) }
	var rules []gatewayv1.HTTPRouteRule
	for _, rule := range r.List {
		if len(rule.BackendRefs) == 1 && ours(rule.BackendRefs[0]) && isTagged(rule) {
			continue
		}
		rule.BackendRefs = joined(rule.BackendRefs, service, ours)
		rules = append(rules, rule)
	}
	r.List = rules
	return r
}

// joined puts one backend of the Service in the place of each run of its parts.
func joined(backends []gatewayv1.HTTPBackendRef, service string, ours func(gatewayv1.HTTPBackendRef) bool) []gatewayv1.HTTPBackendRef {
	var whole []gatewayv1.HTTPBackendRef
	for len(backends) > 0 {
		if !ours(backends[0]) {
			whole = append(whole, backends[0])
			backends = backends[1:]
			continue
		}
		first := part(backends[0], service, 0)
		var names []gatewayv1.ObjectName
		var total int32
		for _, b := range backends {
			if !ours(b) || slices.Contains(names, b.Name) || !equality.Semantic.DeepEqual(part(b, service, 0), first) {
				break
			}
			names = append(names, b.Name)
			total += weight(b)
		}
		backends = backends[len(names):]
		if last := len(whole) - 1; last >= 0 && equality.Semantic.DeepEqual(whole[last], first) {
			whole = whole[:last]
			total = max(1, total/scale)
		}
		whole = append(whole, part(first, service, total))
	}
	return whole
}
