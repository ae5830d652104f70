package controller_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func chartWithPassword() files {
	chart := shopChart("first")
	chart["templates/login.yaml"] = `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: "{{ randAlpha 20 }}"}}`
	return chart
}

func (h *hub) expectGenerated(value v1alpha1.GeneratedValue) {
	h.t.Helper()
	h.Expect(h.rollout().Status.Source.Generated).To(
		ConsistOf(v1alpha1.GeneratedField{Object: "Secret login", Path: "stringData.password", Value: value}))
}

func TestAMadeUpPasswordIsKeptUntilItIsAskedToChange(t *testing.T) {
	h, charts := newHub(t, "a b"), publishing(t, chartWithPassword())
	h.setVersion("b", "v1.31.0")
	h.install(charted(charts, "1.0.0", "v1"))
	h.expectGenerated(v1alpha1.ValueFirst)
	first := h.sent("a")["Secret"]
	h.Expect(h.sent("b")["Secret"]).To(Equal(first))

	h.restart()
	h.setVersion("b", "v1.32.0")
	h.submit(charted(charts, "1.0.0", "v2"), allAtOnce)
	h.pass("v2", "a", "b")
	h.register("joiner")
	h.setVersion("joiner", "v1.33.0")
	h.place("a b joiner")
	h.pass("v2", "joiner")
	for name := range h.clusters {
		h.Expect(h.sent(name)["Secret"]).To(Equal(first), name)
	}
	h.expectGenerated(v1alpha1.ValueKept)

	anew := charted(charts, "1.0.0", "v3")
	anew.Spec.Source.Helm.GeneratedValues = v1alpha1.GeneratedRegenerate
	h.submit(anew, allAtOnce)
	h.pass("v3", "a", "b", "joiner")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "the chart has made up new values in Secret login")
	h.expectGenerated(v1alpha1.ValueChanged)
	h.Expect(h.sent("a")["Secret"]).To(And(Not(Equal(first)), Equal(h.sent("b")["Secret"])))
}

func TestAChartKeepsThePasswordOfTheTemplateOrRolloutThatItReplaces(t *testing.T) {
	h, charts := newHub(t, "a"), publishing(t, chartWithPassword())
	pasted := fixture.Releasing(fixture.Deployment("v1"),
		`{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: pasted}}`)
	pasted.Spec.TargetNamespace = "shop"
	h.install(pasted)
	h.submit(charted(charts, "1.0.0", "v2"), allAtOnce)
	h.pass("v2", "a")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 2")
	h.expectSent("a", "Secret", "pasted")

	heir := charted(charts, "1.0.0", "v2")
	heir.Namespace, heir.Name, heir.Spec.Source.Helm.ReleaseName = h.Namespace, "renamed", h.Name
	h.create(heir)
	h.Name = heir.Name
	h.Eventually(func() int64 { return h.rollout().Status.Revision }).Should(BeEquivalentTo(1))
	h.expectGenerated(v1alpha1.ValueKept)
}
