package gate_test

import (
	"fmt"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

func between(least, most string) v1alpha1.MetricsRange {
	return v1alpha1.MetricsRange{Min: new(intstr.Parse(least)), Max: new(intstr.Parse(most))}
}

func TestAValueIsNeverRoundedAcrossABound(t *testing.T) {
	for _, c := range []struct {
		sample  string
		allowed v1alpha1.MetricsRange
		want    gate.Reply
	}{
		{"0.99499991234", between("0.995", "1"), gate.Reply{Outcome: breach, Value: "0.9949999", Message: "0.9949999 is below 0.995"}},
		{"1000000.4", between("0", "1000000"), gate.Reply{Outcome: breach, Value: "1000000.4", Message: "1000000.4 is above 1000000"}},
		{"0.30000000000000004", between("0", "0.3"),
			gate.Reply{Outcome: breach, Value: "0.30000000000000004", Message: "0.30000000000000004 is above 0.3"}},
		{"0.999999", between("0.9999991", "1"), gate.Reply{Outcome: breach, Value: "0.999999", Message: "0.999999 is below 0.9999991"}},
		{"0.12345649", between("0.1234564", "1"), gate.Reply{Outcome: good, Value: "0.1234565", Message: "0.1234565"}},
		{"0.333333333333", between("0", "1"), gate.Reply{Outcome: good, Value: "0.333333", Message: "0.333333"}},
	} {
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, vector(c.sample)) })
		call := gate.Call{Scope: scope, Metrics: []v1alpha1.CanaryMetric{
			{Name: "errors", TemplateRef: v1alpha1.LocalReference{Name: "errors"}, MetricsRange: c.allowed},
		}}
		NewWithT(t).Expect(newCaller(t, template(address, "up", nil)).Do(t.Context(), call)).To(Equal(c.want))
	}
}

func TestAMetricsResultHasItsRangeBeforeTheFirstSample(t *testing.T) {
	s := sampled(t, v1alpha1.CanaryMetric{MetricsRange: between("0", "0.010")})
	s.look(nil)
	s.Expect(s.results[0].GateResult).To(Equal(v1alpha1.GateResult{Type: v1alpha1.MetricGate, Name: "errors", Min: "0", Max: "0.010"}))
}
