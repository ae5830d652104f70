// Package policystatus works out the status of a RolloutPolicy. It holds no client and reads no clock.
package policystatus

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
	"github.com/fleetwave/fleetwave/pkg/condition"
)

// The bounds of the status's lists.
const (
	maxClusters = 20
	maxBudgets  = 100
	maxHolders  = 200
	maxWaiters  = 100
)

// Facts are what the hub sees.
type Facts struct {
	Book     *policy.Book
	Clusters map[string]*clusterv1.ManagedCluster
	Rollouts []Rollout
	// Usage is by policy.
	Usage map[string]budget.Usage
}

// Rollout is one that may have works, even if it is being deleted.
type Rollout struct {
	Subject policy.Subject
	// Control may be nil.
	Control *v1alpha1.ChangeControlStatus
	// PlannedWith is the Book of the last plan that its status tells of, or nil if the hub has made none since it started.
	PlannedWith *policy.Book
}

// Of returns the status for a policy of the Book.
func Of(object *v1alpha1.RolloutPolicy, p *policy.Policy, facts Facts, now time.Time) v1alpha1.RolloutPolicyStatus {
	status := v1alpha1.RolloutPolicyStatus{ObservedGeneration: object.Generation, Conditions: slices.Clone(object.Status.Conditions)}
	fault := surveyClusters(&status, p, facts, now)
	if p.Spec.Suspend {
		status.Suspension = suspensionOf(p, facts.Rollouts, now)
	}
	if usage, found := facts.Usage[p.Name]; found {
		status.ClustersInFlight = &usage.ClustersInFlight
		status.Budgets = usage.Budgets[:min(len(usage.Budgets), maxBudgets)]
		status.Holders = usage.Holders[:min(len(usage.Holders), maxHolders)]
		status.Waiters = usage.Waiters[:min(len(usage.Waiters), maxWaiters)]
	}
	ready := readiness(p, &status, fault)
	ready.Type = v1alpha1.ConditionReady
	ready.ObservedGeneration = object.Generation
	ready.LastTransitionTime = metav1.NewTime(now).Rfc3339Copy()
	ready.Message = condition.Shorten(ready.Message, condition.MaxMessage)
	meta.SetStatusCondition(&status.Conditions, ready)
	return status
}

// faults has the cause for the first cluster of each sample.
type faults struct{ unknownZone, noWindow string }

func surveyClusters(status *v1alpha1.RolloutPolicyStatus, p *policy.Policy, facts Facts, now time.Time) (first faults) {
	own := facts.Book.Only(func(other *policy.Policy) bool { return other == p }, facts.Clusters)
	var companies []*policy.Binding
	if len(p.Spec.Windows) > 0 {
		companies = companiesOf(p, facts)
	}
	for _, name := range slices.Sorted(maps.Keys(facts.Clusters)) {
		class := own.ClassOf(name)
		if class == nil {
			continue
		}
		status.Clusters++
		if why := class.Rules[0].UnknownZone; why != "" {
			sample(&status.UnknownZone, &first.unknownZone, name, why)
		}
		for _, company := range companies {
			if closure := company.ClassOf(name).At(now).Closure; closure != nil && closure.Kind == v1alpha1.HoldNoWindow {
				sample(&status.NoWindow, &first.noWindow, name, closure.Cause)
				break
			}
		}
	}
	return first
}

// companiesOf returns each set of policies that binds some rollout along with one. The first has those that bind every rollout,
// so that a clash among them shows before any rollout meets it.
func companiesOf(p *policy.Policy, facts Facts) []*policy.Binding {
	companies := []*policy.Binding{
		facts.Book.Only(func(other *policy.Policy) bool { return other == p || other.BindsAll() }, facts.Clusters),
	}
	bySignature := map[string]*policy.Binding{}
	for _, rollout := range facts.Rollouts {
		if !p.Binds(rollout.Subject) {
			continue
		}
		signature := ""
		for _, other := range facts.Book.Policies {
			if other.Binds(rollout.Subject) {
				signature += other.Name + " "
			}
		}
		bySignature[signature] = facts.Book.Bind(rollout.Subject, facts.Clusters)
	}
	for _, signature := range slices.Sorted(maps.Keys(bySignature)) {
		companies = append(companies, bySignature[signature])
	}
	return companies
}

func sample(list **v1alpha1.ClusterSample, first *string, cluster, why string) {
	if *list == nil {
		*list = &v1alpha1.ClusterSample{}
		*first = cluster + ": " + why
	}
	(*list).Total++
	if len((*list).Clusters) < maxClusters {
		(*list).Clusters = append((*list).Clusters, cluster)
	}
}

func suspensionOf(p *policy.Policy, rollouts []Rollout, now time.Time) *v1alpha1.PolicySuspension {
	suspension := &v1alpha1.PolicySuspension{Since: metav1.NewTime(p.SuspendedSince)}
	if p.SuspendedSince.IsZero() {
		suspension.Since = metav1.NewTime(now).Rfc3339Copy()
	}
	suspends := func(other *policy.Policy) bool { return other.UID == p.UID && other.Generation == p.Generation }
	for _, rollout := range rollouts {
		if !p.Binds(rollout.Subject) {
			continue
		}
		if rollout.PlannedWith == nil || !slices.ContainsFunc(rollout.PlannedWith.Policies, suspends) {
			suspension.PendingRollouts++
			continue
		}
		if rollout.Control == nil {
			continue
		}
		for _, caught := range rollout.Control.Suspensions {
			if caught.Policy == p.Name {
				suspension.Paused += caught.Paused
				suspension.Unconfirmed += caught.Unconfirmed
			}
		}
	}
	return suspension
}

func readiness(p *policy.Policy, status *v1alpha1.RolloutPolicyStatus, first faults) metav1.Condition {
	faulty := func(reason, format string, args ...any) metav1.Condition {
		return metav1.Condition{Status: metav1.ConditionFalse, Reason: reason, Message: fmt.Sprintf(format, args...)}
	}
	switch {
	case p.Invalid != nil:
		return faulty(v1alpha1.ReasonInvalidSpec, "%v; it closes the clusters that it selects until that is mended", p.Invalid)
	case status.UnknownZone != nil:
		return faulty(v1alpha1.ReasonUnknownZone, "it closes %d of %d clusters, since their time zones are unknown; %s",
			status.UnknownZone.Total, status.Clusters, first.unknownZone)
	case status.NoWindow != nil:
		return faulty(v1alpha1.ReasonNoWindow, "%d of %d clusters have no window; %s", status.NoWindow.Total, status.Clusters, first.noWindow)
	}
	ready := metav1.Condition{Status: metav1.ConditionTrue, Reason: v1alpha1.ReasonInForce, Message: "it selects no cluster"}
	if status.Clusters > 0 {
		ready.Message = fmt.Sprintf("it binds %d of the hub's clusters", status.Clusters)
	}
	if suspension := status.Suspension; suspension != nil {
		ready.Reason = v1alpha1.ReasonSuspended
		ready.Message += "; " + p.Suspension().Cause + "; " + wording.Suspended(suspension.SuspendedReleases)
		if suspension.PendingRollouts > 0 {
			ready.Message += fmt.Sprintf("; rollouts yet to be told: %d", suspension.PendingRollouts)
		}
	}
	return ready
}
