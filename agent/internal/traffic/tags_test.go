package traffic_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const toWeb = "backendRefs: [{name: web, port: 80, weight: 1}]"

func TestWhichRulesATagSkips(t *testing.T) {
	for rules, skipped := range map[string][]string{
		`{name: admin, matches: [{path: {value: /admin}}], TO}, {TO}`: {"admin"},
		`{name: alone, TO}`: nil,
		`{name: admin, matches: [{method: POST}], TO}, {TO}`:                              {"admin"},
		`{name: admin, matches: [{headers: [{name: a, value: b}]}], TO}, {TO}`:            {"admin"},
		`{name: admin, matches: [{queryParams: [{name: a, value: b}]}], TO}, {TO}`:        {"admin", "2"},
		`{matches: [{queryParams: [{name: a, value: b}]}], TO}, {TO}`:                     nil,
		`{matches: [{queryParams: [{name: a, value: b}]}], TO}, {name: rest, TO}`:         {"rest"},
		`{backendRefs: [{name: login}]}, {TO}`:                                            {"2"},
		`{TO}, {backendRefs: [{name: login}]}`:                                            nil,
		`{matches: [{headers: [{name: Fleetwave-Tag, value: mine}]}], name: own, TO}`:     nil,
		`{name: admin, matches: [{method: PUT}], TO}, {matches: [{method: GET}], TO}`:     {"admin"},
		`{name: admin, matches: [{method: PUT}], TO}, {matches: [{method: PUT}], TO}`:     {"admin", "2"},
		`{name: api, matches: [{path: {value: /api}}], backendRefs: [{name: api}]}, {TO}`: nil,
	} {
		g := NewWithT(t)
		written := rulesOf(g, "["+strings.ReplaceAll(rules, "TO", toWeb)+"]")
		g.Expect(written.Untagged(splitOf("web", 100, 0))).To(Equal(skipped), rules)
	}
}

// request has the headers and query parameters that are in its set, each with the value "preview".
type request struct {
	path   string
	method gatewayv1.HTTPMethod
	has    []string
}

// winner returns the position of the rule that gets a request, or -1. A gateway ranks the method by itself, as Gateway
// API says, or as one more header, as Envoy Gateway does.
func winner(rules []gatewayv1.HTTPRouteRule, r request, methodIsHeader bool) int {
	best, bestRank := -1, []int(nil)
	for i, rule := range rules {
		for _, m := range rule.Matches {
			matches, method, exact := strings.HasPrefix(r.path, *m.Path.Value) && ptr.Deref(m.Method, r.method) == r.method, 0, 0
			for _, h := range m.Headers {
				matches = matches && slices.Contains(r.has, string(h.Name))
				if *h.Type == gatewayv1.HeaderMatchExact {
					exact++
				}
			}
			for _, q := range m.QueryParams {
				matches = matches && slices.Contains(r.has, string(q.Name))
			}
			if m.Method != nil {
				method = 1
			}
			rank := []int{len(*m.Path.Value), method, len(m.Headers), len(m.QueryParams)}
			if methodIsHeader {
				rank = []int{len(*m.Path.Value), method + len(m.Headers), method + exact, len(m.QueryParams)}
			}
			if matches && slices.Compare(rank, bestRank) > 0 {
				best = i
				bestRank = rank
			}
		}
	}
	return best
}

// randomRules marks each rule with its position, in a field that a copy keeps.
func randomRules(random *rand.Rand) traffic.Rules {
	rules := traffic.Rules{List: make([]gatewayv1.HTTPRouteRule, 2+random.IntN(3))}
	for i := range rules.List {
		rule := &rules.List[i]
		rule.Retry = &gatewayv1.HTTPRouteRetry{Attempts: &i}
		rule.BackendRefs = make([]gatewayv1.HTTPBackendRef, 1)
		rule.BackendRefs[0].Name = []gatewayv1.ObjectName{"web", "web", "web", "login"}[random.IntN(4)]
		rule.Name = []*gatewayv1.SectionName{nil, nil, new(gatewayv1.SectionName(fmt.Sprint("guarded", i)))}[random.IntN(3)]
		for range 1 + random.IntN(2) {
			m := gatewayv1.HTTPRouteMatch{Path: &gatewayv1.HTTPPathMatch{Value: new([]string{"/", "/admin"}[random.IntN(2)])}}
			m.Method = []*gatewayv1.HTTPMethod{nil, nil, new(gatewayv1.HTTPMethodGet), new(gatewayv1.HTTPMethodPut)}[random.IntN(4)]
			for _, name := range []gatewayv1.HTTPHeaderName{"a", "b"} {
				if random.IntN(3) == 0 {
					kind := []gatewayv1.HeaderMatchType{gatewayv1.HeaderMatchExact, gatewayv1.HeaderMatchRegularExpression}[random.IntN(2)]
					m.Headers = append(m.Headers, gatewayv1.HTTPHeaderMatch{Type: &kind, Name: name, Value: "preview"})
				}
			}
			if random.IntN(3) == 0 {
				m.QueryParams = []gatewayv1.HTTPQueryParamMatch{{Name: "q", Value: "preview"}}
			}
			rule.Matches = append(rule.Matches, m)
		}
	}
	return rules
}

func TestTheTagHeaderTakesNoRequestFromItsRule(t *testing.T) {
	tagged := 0
	for seed := range uint64(3000) {
		written := randomRules(rand.New(rand.NewPCG(seed, 5)))
		split := written.Apply(splitOf("web", 100, 0)).List
		for bits := range 64 {
			r := request{path: []string{"/", "/admin"}[bits&1], method: []gatewayv1.HTTPMethod{"GET", "PUT"}[bits>>1&1]}
			for i, name := range []string{"a", "b", "q"} {
				if bits>>(2+i)&1 == 1 {
					r.has = append(r.has, name)
				}
			}
			envoy := bits>>5 == 1
			before := winner(written.List, r, envoy)
			r.has = append(r.has, v1alpha1.TagHeader)
			after := winner(split, r, envoy)
			if after < len(written.List) {
				if after != before {
					t.Fatalf("seed %d: %+v went to rule %d, and now goes to %d", seed, r, before, after)
				}
				continue
			}
			tagged++
			if original := *split[after].Retry.Attempts; original != before || written.List[before].Name != nil {
				t.Fatalf("seed %d: %+v went to rule %d, and now goes to a copy of %d", seed, r, before, original)
			}
		}
	}
	NewWithT(t).Expect(tagged).To(BeNumerically(">", 10_000), "requests that a tag served")
}

func TestWhatPassesALimitIsNamedAndNeverWritten(t *testing.T) {
	repeat := func(item string, n int) string {
		var items strings.Builder
		for i := range n {
			items.WriteString(strings.ReplaceAll(item, "#", fmt.Sprint(i)) + ", ")
		}
		return items.String()
	}
	rule := func(matches int) string {
		return "{matches: [" + repeat("{path: {value: /p#}}", matches) + "], " + toWeb + "}, "
	}
	beside := func(n int) string {
		return "{backendRefs: [" + repeat("{name: other#, weight: 1}", n) + "{name: web, weight: 100}]}"
	}
	headers := func(n int) string { return "{matches: [{headers: [" + repeat("{name: h#}", n) + "]}], " + toWeb + "}" }
	for _, c := range []struct {
		fits, tooMuch, excess string
		rules                 int
	}{
		{repeat("{"+toWeb+"}", 8), repeat("{"+toWeb+"}", 9), "18 rules", 9},
		{rule(60) + rule(4), rule(60) + rule(5), "130 matches", 2},
		{beside(14), beside(15), "17 backends", 2},
		{headers(15), headers(16), "17 headers", 1},
	} {
		g, split := NewWithT(t), splitOf("web", 50, 50)
		g.Expect(rulesOf(g, "["+c.fits+"]").Excess(split)).To(BeEmpty())
		written := rulesOf(g, "["+c.tooMuch+"]")
		g.Expect(written.Excess(split)).To(HavePrefix(c.excess))
		g.Expect(written.Apply(split).List).To(And(HaveLen(c.rules), HaveEach(HaveField("BackendRefs", WithTransform(
			func(backends []gatewayv1.HTTPBackendRef) int { return len(backends) }, BeNumerically("<=", 16))))))
		g.Expect(weights(written.Apply(splitOf("web", 100)).List[0])).To(HaveKey(webV1), "the way back always fits")
	}
}
