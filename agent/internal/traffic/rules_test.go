package traffic_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func rulesOf(g Gomega, text string) traffic.Rules {
	rules := traffic.Rules{Namespace: "shop"}
	g.Expect(yaml.UnmarshalStrict([]byte(text), &rules.List)).To(Succeed())
	return rules
}

// splitOf gives percents to v1, v2 and so on.
func splitOf(service string, percents ...int32) traffic.Split {
	group := traffic.Group{Name: service, Percent: 100}
	for i, percent := range percents {
		group.Revisions = append(group.Revisions, v1alpha1.RevisionShare{Name: fmt.Sprint("v", i+1), Percent: percent})
	}
	status := v1alpha1.TrafficStatus{Service: service, Groups: []traffic.Group{
		group, traffic.Whole(service, "preview", "v2"), traffic.Whole(service, "inner", "v1"),
	}}
	return *traffic.Flatten(status, v1alpha1.Traffic{
		Tags: []v1alpha1.TrafficTag{{Name: "preview"}, {Name: "inner", Visibility: v1alpha1.TagClusterLocal}}, TaggedRules: []string{"alone"},
	})
}

func weights(rule gatewayv1.HTTPRouteRule) map[string]int32 {
	byService := map[string]int32{}
	for _, b := range rule.BackendRefs {
		byService[string(b.Name)] += *b.Weight
	}
	return byService
}

var webV1, webV2 = traffic.RevisionService("web", "v1"), traffic.RevisionService("web", "v2")

func TestApplySplitsOnlyItsOwnBackends(t *testing.T) {
	g := NewWithT(t)
	written := rulesOf(g, `
- {name: alone, backendRefs: [{name: web, port: 80, weight: 1}], filters: [{type: RequestHeaderModifier}],
   matches: [{method: GET}, {method: PUT}]}
- {backendRefs: [{name: web-pinned-to-v1, port: 80, weight: 70}, {name: web, port: 80, weight: 30}]}
- {matches: [{path: {value: /other}}],
  backendRefs: [{name: web, namespace: other, port: 80, weight: 1}, {name: web, kind: Bucket, weight: 1}]}`)
	split := written.Apply(splitOf("web", 90, 10)).List

	g.Expect(split).To(HaveLen(5), "one more for the External tag, for each rule that has the Service")
	g.Expect(weights(split[0])).To(Equal(map[string]int32{"web": 0, webV1: 90, webV2: 10}))
	g.Expect(weights(split[1])).To(Equal(map[string]int32{"web-pinned-to-v1": 70, webV1: 27, webV2: 3}),
		"a pinned backend does not merge with the group")
	g.Expect(split[2]).To(Equal(written.List[2]))
	g.Expect(weights(split[3])).To(Equal(map[string]int32{webV2: 1}))
	g.Expect(split[3]).To(And(HaveField("Name", BeNil()), HaveField("Filters", written.List[0].Filters),
		HaveField("Matches", And(HaveLen(2), HaveEach(
			HaveField("Headers", ConsistOf(And(HaveField("Name", BeEquivalentTo(v1alpha1.TagHeader)), HaveField("Value", "preview")))))))))
}

func TestAWeightTooSmallToDivideGoesToTheLargestShare(t *testing.T) {
	g := NewWithT(t)
	written := rulesOf(g, `[{backendRefs: [{name: web, port: 80, weight: 1}, {name: other, port: 80, weight: 1}]}]`)
	g.Expect(weights(written.Apply(splitOf("web", 90, 10)).List[0])).To(Equal(map[string]int32{webV1: 1, "other": 1}))
	g.Expect(weights(written.Apply(splitOf("web", 10, 90)).List[0])).To(Equal(map[string]int32{webV2: 1, "other": 1}))
}

func TestJoinKeepsWhatTheUserHasAddedMeanwhile(t *testing.T) {
	g := NewWithT(t)
	want := rulesOf(g, `[{backendRefs: [{name: web, port: 80, weight: 5}, {name: other, port: 80, weight: 1}]},
		{backendRefs: [{name: web, port: 81, weight: 1}]}]`)
	live := rulesOf(g, `[{backendRefs: [{name: web, port: 80, weight: 5}]}]`).Apply(splitOf("web", 50, 50))
	live.List[0].BackendRefs = append(live.List[0].BackendRefs, want.List[0].BackendRefs[1])
	live.List = append(live.List, want.List[1])
	g.Expect(live.Join("web")).To(Equal(want))
}

func TestRandomRoutesKeepEachShareAndComeBackAsWritten(t *testing.T) {
	for seed := range uint64(2000) {
		g, random := NewWithT(t), rand.New(rand.NewPCG(seed, 3))
		written := traffic.Rules{Namespace: "shop", List: make([]gatewayv1.HTTPRouteRule, 1+random.IntN(3))}
		for i := range written.List {
			for port := range int32(1 + random.IntN(4)) {
				var b gatewayv1.HTTPBackendRef
				b.Name = gatewayv1.ObjectName([]string{"web", "api", "other"}[random.IntN(3)])
				b.Port = new(80 + port)
				b.Weight = new([]int32{0, 1, 3, 100, 999_999}[random.IntN(5)])
				written.List[i].BackendRefs = append(written.List[i].BackendRefs, b)
			}
		}
		newest := 1 + random.Int32N(99)
		split := written.Apply(splitOf("api", 50, 25, 25)).Apply(splitOf("web", 100-newest, newest))

		for i, rule := range written.List {
			before, after := weights(rule), weights(split.List[i])
			group := int64(after[webV1] + after[webV2])
			alone := len(rule.BackendRefs) == 1
			groupChanged := !alone && group != int64(before["web"]) || (group == 0) != (before["web"] == 0)
			tooMuch := newest <= 50 && 100*int64(after[webV2]) > int64(newest)*group
			tooLittle := 100*(int64(after[webV2])+int64(len(rule.BackendRefs))) <= int64(newest)*group
			if groupChanged || after["other"] != before["other"] || after["web"] != 0 || tooMuch || tooLittle {
				t.Fatalf("seed %d: %v with %d%% became %v", seed, before, newest, after)
			}
		}
		g.Expect(split.Join("api").Join("web")).To(Equal(written), "seed %d", seed)
	}
}
