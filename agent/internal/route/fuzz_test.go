package route_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/fleetwave/fleetwave/agent/internal/route"
	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload/manifest"
)

// Whatever is noted on a route, a release can write its split, and leaves the rule with somewhere to send requests.
func FuzzNotedSplits(f *testing.F) {
	f.Add(`{"other":{"service":"api","backends":[{"service":"a","percent":40},{"service":"b","percent":60}],"tags":[{"name":"t","service":"b"}]}}`)
	f.Add(`{"a":{"service":"web","backends":[{"service":"a","percent":100}]}}`)
	f.Fuzz(func(t *testing.T, noted string) {
		c, web := newCluster(t, ""), &gatewayv1.HTTPRoute{}
		c.Expect(c.client.Get(t.Context(), client.ObjectKey{Name: "web"}, web)).To(Succeed())
		web.Annotations = map[string]string{"fleetwave.io/splits": noted}
		c.Expect(c.client.Update(t.Context(), web)).To(Succeed())

		control, err := route.Observe(t.Context(), manifest.Clients{Cached: c.client, Live: c.client}, &c.release, nil)
		c.Expect(err).NotTo(HaveOccurred())
		split := &traffic.Split{Service: "web", Backends: []traffic.Backend{{Service: traffic.RevisionService("web", "new"), Percent: 100}}}
		c.Expect(control.Apply(t.Context(), traffic.Order{Split: split})).To(Succeed())
		c.Expect(c.client.Get(t.Context(), client.ObjectKey{Name: "web"}, web)).To(Succeed())
		c.Expect(web.Spec.Rules[0].BackendRefs).To(ContainElement(HaveField("Weight", HaveValue(BeNumerically(">", 0)))))
	})
}
