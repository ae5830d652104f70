package work_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/fixture/workagent"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
	"github.com/fleetwave/fleetwave/hub/internal/work"
)

const (
	stopSwitch = `{suspend: true}`
	// A hub begins at noon.
	nights = `windows: [{start: "0 22 * * *", duration: 2h}]`
)

// restUnder is rest for an attempt that has begun, under a policy named p.
func (s *outpost) restUnder(spec string) {
	object := v1alpha1.RolloutPolicy{ObjectMeta: metav1.ObjectMeta{Name: "p"}, Spec: fixture.Decode[v1alpha1.RolloutPolicySpec](spec)}
	policies := policy.NewBook([]v1alpha1.RolloutPolicy{object}).Bind(policy.Subject{}, s.clusters)
	var clusters []work.ClusterPlan
	for range 10 {
		view, given := s.view(), s.given()
		given.Policies = policies
		plan := view.Planner(view.Facts(given), s.now, work.Turn{Limit: s.limit}).Plan()
		s.Expect(plan.Faults).To(BeEmpty())
		clusters = slices.Concat(plan.Pauses, plan.Failures, plan.Others)
		s.carryOut(clusters)
		s.rollout.Status = plan.Status
		s.sync()
	}
	s.Expect(verbs(clusters)).To(BeEmpty(), "the hub does not come to rest")
}

func TestTheStopSwitchSendsALargeApplicationNoFurtherObject(t *testing.T) {
	s := newOutpost(t)
	s.complete(large("v1"))
	s.submit(large("v2", bareNamespace), allAtOnce)
	s.step()
	s.restUnder(stopSwitch)
	s.Expect(s.agent.Raw("Service/web")).To(ContainSubstring(`"targetPort":"v1"`))

	s.rest()
	s.Expect(s.rollout.Status.Outcome).To(Equal(v1alpha1.OutcomeCompleted))
	s.Expect(s.agent.Raw("Service/web")).To(ContainSubstring(`"v2"`))
	s.Expect(s.agent.Deleted).To(BeEmpty())
}

func TestALargeApplicationConfirmsAPauseBetweenItsSteps(t *testing.T) {
	s := newOutpost(t)
	s.complete(large("v1"))
	s.submit(large("v2"), allAtOnce)
	s.step()
	s.restUnder(stopSwitch)
	s.Expect(s.rollout.Status.ChangeControl.Suspensions).To(ConsistOf(HaveField("SuspendedReleases", v1alpha1.SuspendedReleases{Paused: 1})))
}

func TestALargeApplicationRevertsUnderTheStopSwitch(t *testing.T) {
	s := newOutpost(t)
	s.complete(large("v1"))
	s.submit(large("v2"), allAtOnce)
	s.step()
	s.restUnder(stopSwitch)
	s.Expect(s.agent.Raw("Service/web")).To(ContainSubstring(`"v2"`))
	s.fail("a")
	s.restUnder(stopSwitch)
	s.Expect(s.agent.Raw("Service/web")).To(ContainSubstring(`"targetPort":"v1"`))
}

func TestAClusterThatClosesHalfWayThroughItsRemovalIsSentNothingAgain(t *testing.T) {
	for _, spec := range []string{nights, stopSwitch} {
		s := newOutpost(t)
		s.complete(deletingAll(large("v1")))
		names := s.agent.Names()
		s.leave()
		s.sync()
		s.restUnder(spec)
		s.Expect(s.agent.Names()).To(Equal([]string{toysName}), spec)
		s.selected.Insert("a")
		s.restUnder(spec)
		s.Expect(s.agent.Names()).To(Equal([]string{toysName}), spec)
		s.rest()
		s.Expect(s.agent.Names()).To(Equal(names), spec)
	}
}

func TestARenameOutsideTheWindowTellsOfTheWindow(t *testing.T) {
	_, _, blue, green := pair(t, released("v1"), released("v1"))
	s := &outpost{hub: green.hub, agent: workagent.New()}
	s.restUnder(nights)
	s.Expect(green.message()).To(ContainSubstring("a: waits for FleetRollout apps/blue to let go"))

	blue.deleting = true
	s.restUnder(nights)
	s.Expect(green.message()).To(ContainSubstring("a: closed by policy p until"))
	s.Expect(green.rollout.Status.SuggestedActions).To(BeEmpty())
}

func TestAPausedPlanHoldsASlotThatCanBeFreed(t *testing.T) {
	h := newHub(t, "a")
	h.install(released("v1"))
	wanted := released("v2")
	wanted.Spec.Releases[0].RolloutPlan.Paused = true
	h.submit(wanted, allAtOnce)
	h.settle()
	var held []budget.Held
	h.slots = func(claim budget.Claim) budget.Grant {
		held = claim.Held
		return budget.Grant{}
	}
	h.settle()
	h.Expect(held).To(ConsistOf(HaveField("State", v1alpha1.SlotPaused)))
}
