package controller_test

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

const newField = "BatchRelease.spec.rolloutPlan.failAfterRestarts"

func withNewField(rollout *v1alpha1.FleetRollout) *v1alpha1.FleetRollout {
	rollout.Spec.Releases[0].RolloutPlan.FailAfterRestarts = new(int32(1))
	return rollout
}

func (h *hub) upgradeAgent(name string) {
	h.create(&v1alpha1.ClusterAgentStatus{
		ObjectMeta: metav1.ObjectMeta{Namespace: h.cluster(name), Name: v1alpha1.AgentStatusName},
		Status:     v1alpha1.AgentReport{Features: []string{newField}},
	})
}

// understand adds to a cluster's report that its agent saw the new field.
func (h *hub) understand(name string) {
	report := &v1alpha1.ClusterRolloutStatus{ObjectMeta: metav1.ObjectMeta{Namespace: h.cluster(name), Name: h.WorkName()}}
	h.change(report, func() { report.Status.Features = []string{newField} })
}

func TestAClusterWhoseAgentWouldDropAFieldIsNamedAndSentNothing(t *testing.T) {
	h := newHub(t, "a b")
	h.install(released("v1"))
	h.upgradeAgent("b")
	before := h.work("a").Generation
	h.submit(withNewField(released("v2")), allAtOnce)
	h.pass("v2", "b")
	h.Eventually(h.rollout).Should(HaveField("Status.Clusters", ContainElement(And(
		HaveField("Name", h.cluster("b")), HaveField("Message", ContainSubstring("has not said that it supports "+newField))))))
	h.understand("b")
	h.expectState(reconciling, v1alpha1.ReasonBlocked, h.cluster("a")+": its agent has not said that it supports "+newField)
	h.Expect(h.work("a").Generation).To(Equal(before))

	h.upgradeAgent("a")
	h.pass("v2", "a")
	h.understand("a")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "2 of 2")
}

func TestAFieldThatIsAddedInMidReleaseHoldsAnOldAgentButNotItsRollback(t *testing.T) {
	h := newHub(t, "a")
	h.install(released("v1"))
	h.submit(released("v2"), allAtOnce)
	h.await("v2", "a")
	plan := func() v1alpha1.RolloutPlan { return h.release(h.work("a")).Spec.RolloutPlan }

	h.submit(withNewField(released("v2")), allAtOnce)
	h.Eventually(plan).Should(And(HaveField("Paused", true), HaveField("FailAfterRestarts", BeNil())))
	h.submit(released("v2"), allAtOnce)
	h.Eventually(plan).Should(HaveField("Paused", false))

	h.submit(withNewField(released("v2")), allAtOnce)
	h.annotate(v1alpha1.AbortAnnotation, h.rollout().Status.Attempt.ID)
	h.pass("v1", "a")
	h.expectState(stalled, v1alpha1.ReasonRolledBack, "1 of 1")
}

func TestAMetricTemplatesNewFieldHoldsAnOldAgentToo(t *testing.T) {
	h := newHub(t, "a")
	h.submit(fixture.Releasing(fixture.Deployment("v1"), `{apiVersion: fleetwave.io/v1alpha1, kind: MetricTemplate,
		metadata: {namespace: shop, name: m}, spec: {query: up, provider: {address: "http://p", headersFrom: {name: tenant}}}}`), allAtOnce)
	h.expectState(reconciling, v1alpha1.ReasonBlocked, "supports MetricTemplate.spec.provider.headersFrom")
	h.Expect(h.works()).To(BeEmpty())
}
