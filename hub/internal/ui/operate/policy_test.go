package operate_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/ui/operate"
)

func slotOn(cluster, rollout string) v1alpha1.Slot {
	return v1alpha1.Slot{Cluster: cluster, Rollout: v1alpha1.RolloutReference{Namespace: "apps", Name: rollout}, AttemptID: "two"}
}

// newBudgetHub has the policy production, with a slot in each state. Two rollouts are in flight on d.
func newBudgetHub(t *testing.T) *hub {
	policy := fixture.Decode[*v1alpha1.RolloutPolicy](`{metadata: {name: production}, spec: {budgets: [{maxClusters: 4}]}}`)
	policy.Status.Holders = []v1alpha1.SlotHolder{
		{Slot: slotOn("a", "store"), State: v1alpha1.SlotSilent},
		{Slot: slotOn("b", "store"), State: v1alpha1.SlotPaused},
		{Slot: slotOn("d", "store"), State: v1alpha1.SlotPaused},
		{Slot: slotOn("c", "store"), State: v1alpha1.SlotMoving},
		{Slot: slotOn("d", "web"), State: v1alpha1.SlotMoving},
	}
	return newHub(t, policy)
}

func (h *hub) policy() *v1alpha1.RolloutPolicy {
	policy := &v1alpha1.RolloutPolicy{}
	h.Expect(h.stored.Get(h.ctx, client.ObjectKey{Name: "production"}, policy)).To(Succeed())
	return policy
}

func (h *hub) editPolicy(change func(*v1alpha1.RolloutPolicy)) {
	policy := h.policy()
	change(policy)
	h.Expect(h.stored.Update(h.ctx, policy)).To(Succeed())
}

// editingPolicy returns a hook that changes the policy, the first time that it is called.
func (h *hub) editingPolicy(change func(*v1alpha1.RolloutPolicy)) func(client.Object) error {
	return h.editing(func(*v1alpha1.FleetRollout) { h.editPolicy(change) })
}

func (h *hub) free(cluster string, rollout *v1alpha1.RolloutReference) operate.Result {
	result, err := h.operator().Free(h.ctx, "production", cluster, rollout)
	h.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return result
}

func TestASlotIsFreeOnceTheHubSaysSo(t *testing.T) {
	h := newBudgetHub(t)
	h.Expect(h.free("a", nil)).To(end(operate.Pending, "the hub has not acted"))
	h.afterWrite = h.editingPolicy(func(p *v1alpha1.RolloutPolicy) { p.Status.Holders[0].Freed = true })
	h.Expect(h.free("a", nil)).To(end(operate.Applied, "does not count apps/store on a"))
	h.afterWrite = h.editingPolicy(func(p *v1alpha1.RolloutPolicy) { p.Status.Holders[1].State = v1alpha1.SlotMoving })
	h.Expect(h.free("b", nil)).To(end(operate.PartlyApplied, "apps/store on b is moving again"))
	h.Expect(h.policy().Spec.FreedSlots).To(Equal([]v1alpha1.Slot{slotOn("a", "store"), slotOn("b", "store")}))
}

func TestOnlyAPausedOrSilentSlotCanBeFreed(t *testing.T) {
	h := newBudgetHub(t)
	h.Expect(h.free("c", nil)).To(end(operate.Refused, "apps/store on c is moving, and a budget counts all that moves"))
	h.Expect(h.free("d", nil)).To(end(operate.Refused, "apps/web on d is moving, so the cluster would still count"))
	h.Expect(h.free("e", nil)).To(end(operate.Refused, `no slot on cluster "e"`))
	h.Expect(h.free("a", new(slotOn("a", "web").Rollout))).To(end(operate.Refused, "no slot of apps/web on a"))
	h.Expect(h.policy().Spec.FreedSlots).To(BeEmpty())

	h.free("d", new(v1alpha1.RolloutReference(store)))
	h.Expect(h.policy().Spec.FreedSlots).To(ConsistOf(slotOn("d", "store")))
	h.editPolicy(func(p *v1alpha1.RolloutPolicy) { p.Spec.Budgets = nil })
	h.Expect(h.free("a", nil)).To(end(operate.Refused, "and so no slots"))
}

func TestAFreeKeepsAColleaguesAndDropsThoseThatHaveEnded(t *testing.T) {
	h := newBudgetHub(t)
	h.beforeWrite = h.editingPolicy(func(p *v1alpha1.RolloutPolicy) {
		p.Spec.FreedSlots = []v1alpha1.Slot{slotOn("ended", "store"), slotOn("b", "store")}
	})
	h.free("a", nil)
	h.Expect(h.policy().Spec.FreedSlots).To(ConsistOf(slotOn("b", "store"), slotOn("a", "store")))
}

func TestAFreeKeepsWhatAFullListMayLeaveOut(t *testing.T) {
	h := newBudgetHub(t)
	h.editPolicy(func(p *v1alpha1.RolloutPolicy) {
		p.Spec.FreedSlots = []v1alpha1.Slot{slotOn("unlisted", "store")}
		p.Status.Holders = nil
		for i := range 200 {
			p.Status.Holders = append(p.Status.Holders, v1alpha1.SlotHolder{Slot: slotOn(fmt.Sprint(i), "store"), State: v1alpha1.SlotSilent})
		}
	})
	h.free("7", nil)
	h.Expect(h.policy().Spec.FreedSlots).To(ConsistOf(slotOn("unlisted", "store"), slotOn("7", "store")))
}

func TestAFreezeThatFailsSaysWhetherItMayBeStored(t *testing.T) {
	for phrase, cause := range map[string]error{"nothing is frozen.*fleetwave-policy-owner": errForbidden, "may be stored": errAway} {
		h := newHub(t)
		h.beforeWrite = failing(cause)
		_, err := h.operator().Freeze(h.ctx, operate.Freeze{Reason: "fire"})
		h.Expect(err).To(MatchError(MatchRegexp(phrase)))
	}
}

func TestAThawSparesAPolicyThatLosesItsLabelMeanwhile(t *testing.T) {
	h := newHub(t)
	_, err := h.operator().Freeze(h.ctx, operate.Freeze{Name: "production", Reason: "fire"})
	h.Expect(err).NotTo(HaveOccurred())
	h.beforeDelete = h.editingPolicy(func(p *v1alpha1.RolloutPolicy) { p.Labels = nil })
	_, err = h.operator().Thaw(h.ctx, "production", true)
	h.Expect(err).To(MatchError(ContainSubstring("lacks the label")))
	h.Expect(h.policy().Spec.Suspend).To(BeTrue())
}
