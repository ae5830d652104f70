package operate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

const (
	// slotsManager owns spec.freedSlots, so that a tool which applies the rest of the policy leaves that list alone.
	slotsManager = client.FieldOwner("fleetwave-free")
	// maxHolders is the most that a policy's status lists.
	maxHolders = 200
)

// Free keeps a policy from counting a cluster that is not moving, and returns once the hub has acted. The rollout is nil for all that hold
// a slot there. An error means that nothing was written.
func (o Operator) Free(ctx context.Context, name, cluster string, rollout *v1alpha1.RolloutReference) (Result, error) {
	var policy *v1alpha1.RolloutPolicy
	var slots []v1alpha1.Slot
	sent := false
	err := retry.RetryOnConflict(lockBackoff, func() (err error) {
		sent = false
		read := &v1alpha1.RolloutPolicy{}
		if err := o.Client.Get(ctx, client.ObjectKey{Name: name}, read); err != nil {
			return err
		}
		slots, err = o.freeable(read, cluster, rollout)
		if err != nil {
			return err
		}
		policy = read.DeepCopy()
		policy.Spec.FreedSlots = withFreed(read, slots)
		sent = true
		return o.Client.Patch(ctx, policy, client.MergeFromWithOptions(read, client.MergeFromWithOptimisticLock{}), slotsManager)
	})
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.result(nil), nil
	}
	switch {
	case err == nil:
		return o.awaitFreed(ctx, policy, slots), nil
	case sent:
		return failedWrite(ActionFree, nil, withRole(err, policyOwnerRole))
	default:
		return Result{}, withRole(err, policyOwnerRole)
	}
}

func (o Operator) freeable(policy *v1alpha1.RolloutPolicy, cluster string, rollout *v1alpha1.RolloutReference) ([]v1alpha1.Slot, error) {
	if len(policy.Spec.Budgets) == 0 && policy.Spec.MaxRolloutsPerCluster == nil {
		return nil, notPossible("policy %s has no budgets and no maxRolloutsPerCluster, and so no slots", policy.Name)
	}
	var slots []v1alpha1.Slot
	var moving *v1alpha1.Slot
	for _, holder := range policy.Status.Holders {
		switch {
		case holder.Cluster != cluster, rollout != nil && holder.Rollout != *rollout:
		case holder.State == v1alpha1.SlotMoving:
			moving = &holder.Slot
		default:
			slots = append(slots, holder.Slot)
		}
	}
	switch {
	case moving != nil && len(slots) > 0:
		return nil, notPossible("%s is moving, so the cluster would still count; to free another rollout's slot there, give --rollout",
			wording.Slot(*moving))
	case moving != nil:
		return nil, notPossible("%s is moving, and a budget counts all that moves; only a paused, silent or stuck slot can be freed",
			wording.Slot(*moving))
	case len(slots) == 0 && rollout != nil:
		return nil, notPossible("the policy lists no slot of %s; see: %s",
			wording.Slot(v1alpha1.Slot{Cluster: cluster, Rollout: *rollout}), o.policyCommand(policy.Name))
	case len(slots) == 0:
		return nil, notPossible("the policy lists no slot on cluster %q; see: %s", cluster, o.policyCommand(policy.Name))
	default:
		return slots, nil
	}
}

// withFreed adds slots to those that are freed, and drops the ones that are known to be held no longer.
func withFreed(policy *v1alpha1.RolloutPolicy, slots []v1alpha1.Slot) []v1alpha1.Slot {
	holders := policy.Status.Holders
	// Paused and silent slots come first, so a list that is cut among the moving ones has all that an entry can act on.
	mayOmit := len(holders) >= maxHolders && holders[len(holders)-1].State != v1alpha1.SlotMoving
	kept := slices.DeleteFunc(slices.Clone(policy.Spec.FreedSlots), func(slot v1alpha1.Slot) bool {
		return !mayOmit && holderOf(policy, slot) == nil
	})
	for _, slot := range slots {
		if !slices.Contains(kept, slot) {
			kept = append(kept, slot)
		}
	}
	return kept
}

func (o Operator) awaitFreed(ctx context.Context, written *v1alpha1.RolloutPolicy, slots []v1alpha1.Slot) Result {
	var result Result
	err := view.Poll(ctx, o.Timeout, o.Warn, func(ctx context.Context) (bool, error) {
		now := &v1alpha1.RolloutPolicy{}
		if err := o.Client.Get(ctx, client.ObjectKeyFromObject(written), now); err != nil {
			return false, err
		}
		result = freedIn(now, slots)
		return now.Status.ObservedGeneration >= written.Generation && result.Outcome != Pending, nil
	})
	if err != nil {
		return Result{Outcome: Pending, Cause: err, Message: "the slot is in spec.freedSlots, but the hub has not acted on it"}
	}
	return result
}

func freedIn(policy *v1alpha1.RolloutPolicy, slots []v1alpha1.Slot) Result {
	result := Result{Outcome: Applied}
	var facts []string
	for _, slot := range slots {
		switch holder := holderOf(policy, slot); {
		case holder == nil:
			facts = append(facts, wording.Slot(slot)+" is no longer among the holders")
		case holder.Freed:
			facts = append(facts, fmt.Sprintf("policy %s does not count %s while that is not moving", policy.Name, wording.Slot(slot)))
		case holder.State == v1alpha1.SlotMoving:
			result.Outcome = PartlyApplied
			facts = append(facts, wording.Slot(slot)+" is moving again, and counts while it does")
		default:
			return Result{Outcome: Pending}
		}
	}
	result.Message = strings.Join(facts, "; ")
	return result
}

// holderOf returns nil for a slot that the status does not list.
func holderOf(policy *v1alpha1.RolloutPolicy, slot v1alpha1.Slot) *v1alpha1.SlotHolder {
	for _, holder := range policy.Status.Holders {
		if holder.Slot == slot {
			return &holder
		}
	}
	return nil
}
