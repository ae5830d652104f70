package work_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

func (h *hub) strategyOn(cluster string) *workv1.UpdateStrategy {
	return h.works[cluster].Spec.ManifestConfigs[0].UpdateStrategy
}

func TestAnUpgradeLeavesAWorkloadOnUpdateUntilARevisionChangesIt(t *testing.T) {
	h := newHub(t, "a")
	h.submit(fixture.Rollout(fixture.Deployment("v1")), allAtOnce)
	h.pass()
	// This is the work as the first release wrote it.
	first := h.works["a"]
	first.Spec.ManifestConfigs[0].UpdateStrategy = nil
	record := first.Annotations["fleetwave.io/record"]
	first.Annotations["fleetwave.io/record"] = strings.Replace(record, "9843d8ea481fa0e3", "9da406cb8ee18a1f", 1)
	h.succeed("a")
	h.Expect(h.rollout.Status.Outcome).To(Equal(v1alpha1.OutcomeCompleted))
	h.Expect(h.works["a"].Generation).To(BeEquivalentTo(1))

	h.install(fixture.Rollout(fixture.Deployment("v1"), service("http")))
	h.Expect(h.strategyOn("a")).To(BeNil())
	h.install(fixture.Rollout(fixture.Deployment("v2"), service("http")))
	h.Expect(h.strategyOn("a").Type).To(Equal(workv1.UpdateStrategyTypeServerSideApply))
}

func TestEachClusterLeavesADetourWhenItHasAnswered(t *testing.T) {
	h := newHub(t, "a", "b")
	h.install(fixture.Rollout(strings.Replace(fixture.Deployment("v1"), "name: web, image", "env: [{name: A}], name: web, image", 1)))
	h.submit(fixture.Rollout(fixture.Deployment("v1")), allAtOnce)
	h.settle()
	h.apply("a")
	h.settle()
	h.Expect(h.strategyOn("a").Type).To(Equal(workv1.UpdateStrategyTypeServerSideApply))
	h.Expect(h.strategyOn("b").Type).To(Equal(workv1.UpdateStrategyTypeUpdate))
}
