package view

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

// PolicySummary is one policy in a Schedule.
type PolicySummary struct {
	Name string `json:"name"`
	// Only words the rollouts that it binds. It is "" if it binds all that the schedule is for.
	Only string `json:"only,omitempty"`
	// Fault says that it is suspended or invalid, or is "".
	Fault string `json:"fault,omitempty"`
	// Suspension is how far its stop switch has taken effect.
	Suspension *v1alpha1.PolicySuspension `json:"suspension,omitempty"`
	// Freezes are those within the schedule's days, in order.
	Freezes []v1alpha1.Freeze `json:"freezes,omitempty"`
	Floors  *v1alpha1.Floors  `json:"floors,omitempty"`

	MaxRolloutsPerCluster *int32 `json:"maxRolloutsPerCluster,omitempty"`
	// Budgets, Holders and Waiters are from its status. They are over all of its rollouts, since those share the slots.
	Budgets []BudgetUse           `json:"budgets,omitempty"`
	Holders []v1alpha1.SlotHolder `json:"holders,omitempty"`
	Waiters []v1alpha1.SlotWaiter `json:"waiters,omitempty"`
}

// BudgetUse is that of one budget, or of one value's.
type BudgetUse struct {
	v1alpha1.BudgetStatus
	PerLabel string `json:"perLabel,omitempty"`
}

// scope is what is known of the rollouts that a schedule is for. Either set is nil if it is not.
type scope policy.Subject

func (s *Schedule) readScope(ctx context.Context, hub client.Reader, namespace string, one *v1alpha1.FleetRollout) (scope, error) {
	var known scope
	if one != nil {
		known.Labels = labels.Merge(one.Labels, nil)
	}
	if namespace == "" {
		return known, nil
	}
	found, err := NamespaceLabels(ctx, hub, namespace)
	if err == nil {
		known.NamespaceLabels = found
	}
	return known, s.excuse(err, "policies for other namespaces may be shown too: you may not read namespace "+namespace)
}

// condition words what else must be true of a rollout for a policy to bind it. It is false if the policy binds none.
func (s scope) condition(p *policy.Policy) (string, bool) {
	namespaces, rollouts := p.Selectors()
	var parts []string
	for _, test := range []struct {
		selector labels.Selector
		known    labels.Set
		words    string
	}{{rollouts, s.Labels, "with "}, {namespaces, s.NamespaceLabels, "in namespaces with "}} {
		switch {
		case test.selector.Empty():
		case test.known == nil:
			parts = append(parts, test.words+test.selector.String())
		case !test.selector.Matches(test.known):
			return "", false
		}
	}
	if len(parts) == 0 {
		return "", true
	}
	return "rollouts " + strings.Join(parts, " "), true
}

// addPolicies takes nil for clusters that may not be read.
func (s *Schedule) addPolicies(objects []v1alpha1.RolloutPolicy, known scope, clusters clustersByName, named []string) {
	for i := range objects {
		p := policy.Read(&objects[i])
		if only, binds := known.condition(p); binds && (clusters == nil || selectsAny(p, clusters)) {
			s.Policies = append(s.Policies, s.summaryOf(p, &objects[i], only, named))
		}
	}
	slices.SortFunc(s.Policies, func(a, b PolicySummary) int { return strings.Compare(a.Name, b.Name) })
}

func selectsAny(p *policy.Policy, clusters clustersByName) bool {
	for _, c := range clusters {
		if p.Selects(c) {
			return true
		}
	}
	return false
}

func (s *Schedule) summaryOf(p *policy.Policy, object *v1alpha1.RolloutPolicy, only string, named []string) PolicySummary {
	spec, status := &object.Spec, &object.Status
	summary := PolicySummary{
		Name: p.Name, Only: only, Floors: spec.Require, MaxRolloutsPerCluster: spec.MaxRolloutsPerCluster, Waiters: status.Waiters,
	}
	switch {
	case spec.Suspend:
		summary.Fault = p.Suspension().Cause
		summary.Suspension = status.Suspension
	case p.Invalid != nil:
		summary.Fault = "invalid: " + p.Invalid.Error()
	}
	for _, freeze := range spec.Freezes {
		if freeze.From.Before(&s.Until) && s.From.Before(&freeze.Until) {
			summary.Freezes = append(summary.Freezes, freeze)
		}
	}
	slices.SortFunc(summary.Freezes, func(a, b v1alpha1.Freeze) int { return a.From.Compare(b.From.Time) })
	for _, holder := range status.Holders {
		if len(named) == 0 || slices.Contains(named, holder.Cluster) {
			summary.Holders = append(summary.Holders, holder)
		}
	}
	for _, use := range status.Budgets {
		// The indexes of an earlier generation may be those of other budgets.
		if status.ObservedGeneration == object.Generation && int(use.Index) < len(spec.Budgets) {
			summary.Budgets = append(summary.Budgets, BudgetUse{BudgetStatus: use, PerLabel: spec.Budgets[use.Index].PerLabel})
		}
	}
	return summary
}
