package work

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// OCM polls after this, plus up to 90% more.
const pollInterval = 10 * time.Second

// reporter reads the objects that a work's status lists, and reports their existence, feedback and conditions.
type reporter struct {
	hub     client.Client
	rules   *ruleEvaluator
	watches *watches
}

func (r *reporter) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	work := &workv1.ManifestWork{}
	err := r.hub.Get(ctx, request.NamespacedName, work)
	if apierrors.IsNotFound(err) || err == nil && !wasApplied(work) {
		return reconcile.Result{}, r.watches.set(request, interest{})
	}
	if err != nil {
		return reconcile.Result{}, err
	}

	// The watches come before the reads, so that no change falls between the two.
	if err := r.watches.set(request, interestOf(work)); err != nil {
		return reconcile.Result{}, err
	}

	before := work.Status.DeepCopy()
	for i := range work.Status.ResourceStatus.Manifests {
		entry := &work.Status.ResourceStatus.Manifests[i]
		config := configFor(work.Spec.ManifestConfigs, identify(entry.ResourceMeta))
		object, available := r.fetch(ctx, entry.ResourceMeta)
		meta.SetStatusCondition(&entry.Conditions, available)
		// OCM leaves the conditions of a missing object as they were, and still counts them for the work.
		if object == nil {
			continue
		}
		reportFeedback(entry, object, config.FeedbackRules)
		setRuleConditions(&entry.Conditions, r.rules.evaluate(ctx, object, config.ConditionRules), work.Generation)
	}
	entries := work.Status.ResourceStatus.Manifests
	meta.SetStatusCondition(&work.Status.Conditions, workAvailable(entries, work.Generation))
	setRuleConditions(&work.Status.Conditions, aggregateRules(entries), work.Generation)

	// After a conflict, the write that won brings the work back here.
	if err := updateStatus(ctx, r.hub, work, before); err != nil && !apierrors.IsConflict(err) {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	return reconcile.Result{RequeueAfter: wait.Jitter(pollInterval, 0.9)}, nil
}

// interestOf asks for a watch only once the object has been seen, as OCM does.
func interestOf(work *workv1.ManifestWork) interest {
	var wanted interest
	for _, entry := range work.Status.ResourceStatus.Manifests {
		wanted.objects = append(wanted.objects, entry.ResourceMeta)
		seen := meta.FindStatusCondition(entry.Conditions, feedbackSynced) != nil
		if seen && configFor(work.Spec.ManifestConfigs, identify(entry.ResourceMeta)).FeedbackScrapeType == workv1.FeedbackWatchType {
			wanted.scopes = append(wanted.scopes, scopeOf(entry.ResourceMeta))
		}
	}
	return wanted
}

// fetch returns the object, or nil, and its Available condition, which in OCM names no generation.
func (r *reporter) fetch(ctx context.Context, resource workv1.ManifestResourceMeta) (*unstructured.Unstructured, metav1.Condition) {
	condition := func(status metav1.ConditionStatus, reason, message string) metav1.Condition {
		return metav1.Condition{Type: workv1.ManifestAvailable, Status: status, Reason: reason, Message: message}
	}
	if resource.Resource == "" || resource.Name == "" {
		return nil, condition(metav1.ConditionUnknown, "IncompleteResourceMeta", "The manifest names no known object")
	}
	object, err := r.watches.get(ctx, resource)
	switch {
	case apierrors.IsNotFound(err):
		return nil, condition(metav1.ConditionFalse, "ResourceNotAvailable", "The object does not exist")
	case err != nil:
		return nil, condition(metav1.ConditionUnknown, "FetchingResourceFailed", err.Error())
	default:
		return object, condition(metav1.ConditionTrue, "ResourceAvailable", "The object exists")
	}
}

// fromRule goes by the reason, since a rule may name any condition type.
func fromRule(condition metav1.Condition) bool {
	return strings.HasPrefix(condition.Reason, "ConditionRule")
}

// setRuleConditions sets the results, and drops those of an earlier generation's rules.
func setRuleConditions(conditions *[]metav1.Condition, results []metav1.Condition, generation int64) {
	for _, result := range results {
		result.ObservedGeneration = generation
		meta.SetStatusCondition(conditions, result)
	}
	*conditions = slices.DeleteFunc(*conditions, func(c metav1.Condition) bool { return fromRule(c) && c.ObservedGeneration != generation })
}

func workAvailable(entries []workv1.ManifestCondition, generation int64) metav1.Condition {
	var parts []metav1.Condition
	for _, entry := range entries {
		if part := meta.FindStatusCondition(entry.Conditions, workv1.ManifestAvailable); part != nil {
			parts = append(parts, *part)
		}
	}
	available := metav1.Condition{Type: workv1.WorkAvailable, Status: combine(parts, metav1.ConditionFalse), ObservedGeneration: generation}
	switch available.Status {
	case metav1.ConditionTrue:
		available.Reason = "ResourcesAvailable"
		available.Message = "Every object exists"
	case metav1.ConditionFalse:
		available.Reason = "ResourcesNotAvailable"
		available.Message = "An object does not exist"
	default:
		available.Reason = "ResourcesStatusUnknown"
		available.Message = "Not every object could be read"
	}
	return available
}

// aggregateRules gives the work one condition for each type that rules have produced.
func aggregateRules(entries []workv1.ManifestCondition) []metav1.Condition {
	byType := map[string][]metav1.Condition{}
	for _, entry := range entries {
		for _, condition := range entry.Conditions {
			if fromRule(condition) && condition.Type != workv1.WorkAvailable {
				byType[condition.Type] = append(byType[condition.Type], condition)
			}
		}
	}
	var results []metav1.Condition
	for _, conditionType := range slices.Sorted(maps.Keys(byType)) {
		parts := byType[conditionType]
		decisive := metav1.ConditionFalse
		if conditionType == workv1.WorkProgressing {
			decisive = metav1.ConditionTrue
		}
		message := parts[0].Message
		if len(parts) > 1 {
			message = fmt.Sprintf("See the conditions of %d manifests", len(parts))
		}
		results = append(results, metav1.Condition{
			Type: conditionType, Status: combine(parts, decisive), Reason: "ConditionRulesAggregated", Message: message,
		})
	}
	return results
}

// combine returns the decisive status if any part has it. Otherwise Unknown wins, or else the parts agree.
func combine(parts []metav1.Condition, decisive metav1.ConditionStatus) metav1.ConditionStatus {
	has := func(status metav1.ConditionStatus) bool {
		return slices.ContainsFunc(parts, func(c metav1.Condition) bool { return c.Status == status })
	}
	switch {
	case has(decisive):
		return decisive
	case len(parts) == 0 || has(metav1.ConditionUnknown):
		return metav1.ConditionUnknown
	default:
		return parts[0].Status
	}
}
