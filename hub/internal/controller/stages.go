package controller

import (
	"cmp"
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// observeStages also returns the first mistake in spec.placementRefs, or "".
func observeStages(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout) ([]fleet.Stage, string, error) {
	var stages []fleet.Stage
	mistake := fleet.CheckStages(rollout.Spec.PlacementRefs)
	for i, ref := range rollout.Spec.PlacementRefs {
		path := field.NewPath("spec", "placementRefs").Index(i)
		stage, err := observeStage(ctx, hub, rollout.Namespace, ref, path)
		if err != nil {
			return nil, "", err
		}
		strategy, invalid := wave.ParseStrategy(ref.RolloutStrategy, path.Child("rolloutStrategy"))
		if invalid == nil {
			stage.Strategy = strategy
		}
		mistake = cmp.Or(mistake, invalid)
		stages = append(stages, stage)
	}
	var message string
	if mistake != nil {
		message = mistake.Error()
	}
	return stages, message, nil
}

func observeStage(ctx context.Context, hub client.Reader, namespace string, ref v1alpha1.Stage, path *field.Path) (fleet.Stage, error) {
	stage := fleet.Stage{Name: ref.Name, After: ref.After, AllowEmpty: ref.AllowEmpty, Approval: ref.Approval, Gates: ref.Gates}
	placement := &clusterv1beta1.Placement{}
	err := hub.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, placement)
	if client.IgnoreNotFound(err) != nil {
		return stage, fmt.Errorf("reading Placement %s: %w", ref.Name, err)
	}
	if apierrors.IsNotFound(err) || placement.DeletionTimestamp != nil {
		stage.Invalid = fmt.Sprintf("%s: there is no Placement %s in namespace %s", path.Child("name"), ref.Name, namespace)
		return stage, nil
	}
	// A misconfigured Placement has empty decisions, and a status that agrees with them.
	misconfigured := meta.FindStatusCondition(placement.Status.Conditions, clusterv1beta1.PlacementConditionMisconfigured)
	if misconfigured != nil && misconfigured.Status == metav1.ConditionTrue {
		stage.Invalid = fmt.Sprintf("%s: Placement %s is misconfigured: %s", path.Child("name"), ref.Name, misconfigured.Message)
		return stage, nil
	}
	stage.ClustersPerGroup = placement.Spec.DecisionStrategy.GroupStrategy.ClustersPerDecisionGroup

	var pages clusterv1beta1.PlacementDecisionList
	ofPlacement := client.MatchingLabels{clusterv1beta1.PlacementLabel: ref.Name}
	if err := hub.List(ctx, &pages, client.InNamespace(namespace), ofPlacement, client.UnsafeDisableDeepCopy); err != nil {
		return stage, fmt.Errorf("listing the decisions of Placement %s: %w", ref.Name, err)
	}
	var doubt string
	stage.Decisions, err = wave.Track(placement, pages.Items)
	if err != nil {
		doubt = err.Error()
	} else {
		doubt = wave.Disagreement(placement, stage.Decisions)
	}
	if doubt != "" {
		stage.Uncertain = fmt.Sprintf("Placement %s: %s", ref.Name, doubt)
	}
	return stage, nil
}
