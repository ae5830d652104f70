package metrics

import (
	"context"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func describePolicy(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("fleetwave_policy_"+name, help, append([]string{"policy"}, labels...), nil)
}

var (
	policyValid       = describePolicy("valid", "Is 0 if the policy closes clusters because of a fault, and otherwise 1.", "reason")
	policySuspended   = describePolicy("suspended", "Is 1 while the stop switch is thrown, and otherwise 0.")
	policyUnconfirmed = describePolicy("pauses_unconfirmed", "Releases that the stop switch has paused, and that have not confirmed it.")
	policyInFlight    = describePolicy("clusters_in_flight", "Clusters that hold a slot.")
	policyBudgetUse   = describePolicy("budget_use_ratio", "Clusters in flight over the limit, for the fullest value of a label.", "budget")
	policyIdleSlots   = describePolicy("idle_slots", "Slots of paused, silent or stuck clusters that have not been freed, up to 200.", "state")
	policyWaiters     = describePolicy("waiting_rollouts", "Rollouts that wait for a slot, up to 100.")
)

func collectPolicies(reader client.Reader, out chan<- prometheus.Metric) {
	var policies v1alpha1.RolloutPolicyList
	if err := reader.List(context.Background(), &policies, client.UnsafeDisableDeepCopy); err != nil {
		out <- prometheus.NewInvalidMetric(policyValid, err)
	}
	for _, policy := range policies.Items {
		gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
			out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, append([]string{policy.Name}, labels...)...)
		}
		status := &policy.Status
		if ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); ready != nil {
			gauge(policyValid, oneIf(ready.Status == metav1.ConditionTrue), ready.Reason)
		}
		gauge(policySuspended, oneIf(policy.Spec.Suspend))
		if status.Suspension != nil {
			gauge(policyUnconfirmed, float64(status.Suspension.Unconfirmed))
		}
		if status.ClustersInFlight == nil {
			continue
		}
		gauge(policyInFlight, float64(*status.ClustersInFlight))
		gauge(policyWaiters, float64(len(status.Waiters)))
		for i := range policy.Spec.Budgets {
			gauge(policyBudgetUse, fullest(status.Budgets, i), strconv.Itoa(i))
		}
		for _, state := range []v1alpha1.SlotState{v1alpha1.SlotPaused, v1alpha1.SlotSilent, v1alpha1.SlotStuck} {
			gauge(policyIdleSlots, counted(status.Holders, state), string(state))
		}
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// fullest gives a budget one series, since its label may have a value for each cluster.
func fullest(budgets []v1alpha1.BudgetStatus, index int) (use float64) {
	for _, budget := range budgets {
		if int(budget.Index) == index && budget.Limit > 0 {
			use = max(use, float64(budget.InFlight)/float64(budget.Limit))
		}
	}
	return use
}

func counted(holders []v1alpha1.SlotHolder, state v1alpha1.SlotState) (slots float64) {
	for _, holder := range holders {
		slots += oneIf(holder.State == state && !holder.Freed)
	}
	return slots
}
