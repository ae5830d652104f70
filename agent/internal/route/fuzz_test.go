package route_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
)

// Whatever is noted on a route, a release can write its split, and leaves the rule with somewhere to send requests.
func FuzzNotedSplits(f *testing.F) {
	f.Add(`{"other":{"service":"api","backends":[{"service":"a","percent":40},{"service":"b","percent":60}],` +
		`"tags":[{"name":"t","service":"b"}]}}`)
	f.Add(`{"a":{"service":"web","backends":[{"service":"a","percent":100}]}}`)
	f.Add(`null`)
	f.Add(`{"a":{"service":"web"}}`)
	f.Fuzz(func(t *testing.T, noted string) {
		c := newCluster(t, "")
		web := new(c.route())
		web.Annotations = map[string]string{"fleetwave.io/splits": noted}
		c.Expect(c.client.Update(t.Context(), web)).To(Succeed())

		split := &traffic.Split{Service: "web", Backends: []traffic.Backend{{Service: traffic.RevisionService("web", "new"), Percent: 100}}}
		c.Expect(c.observe().Apply(t.Context(), traffic.Order{Split: split})).To(Succeed())
		c.Expect(c.route().Spec.Rules[0].BackendRefs).To(ContainElement(HaveField("Weight", HaveValue(BeNumerically(">", 0)))))
	})
}
