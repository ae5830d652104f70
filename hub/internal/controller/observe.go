package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/addon"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// observation is what the cache holds for one rollout. Its objects are the cache's own, and must not be changed.
type observation struct {
	memory *memory
	// parsedBefore has the revisions of the last pass. Those that this one does not use are let go.
	parsedBefore map[parsedKey]*parsedRevision
	stages       []fleet.Stage
	// invalid is the first mistake in the spec, if it has any.
	invalid error
	// wanted is the spec's revision, unless that is the mistake.
	wanted   *parsedRevision
	clusters map[string]*clusterv1.ManagedCluster
	// addOns is nil if no revision needs an agent.
	addOns map[string]*addonv1alpha1.ManagedClusterAddOn
	// features are what each cluster's agent supports, and outdated has the clusters that lack one which is in use.
	features  map[string][]string
	outdated  map[string]bool
	approvals []v1alpha1.RolloutApproval
	// works and reports are by cluster, revisions by name.
	works     map[string]*sentWork
	reports   map[string]*v1alpha1.ClusterRolloutStatus
	revisions map[string]*v1alpha1.FleetRevision
	// predecessors are the revisions of an earlier rollout of the same name.
	predecessors []*v1alpha1.FleetRevision
}

func ofRollout(rollout v1alpha1.RolloutReference) []client.ListOption {
	return []client.ListOption{client.MatchingFields{rolloutIndex: rollout.Namespace + "/" + rollout.Name}, client.UnsafeDisableDeepCopy}
}

func (r *Reconciler) observe(ctx context.Context, rollout *v1alpha1.FleetRollout, memory *memory) (*observation, error) {
	seen := &observation{
		memory: memory, parsedBefore: memory.parsed, invalid: fleet.CheckStages(rollout.Spec.PlacementRefs), revisions: map[string]*v1alpha1.FleetRevision{},
	}
	memory.parsed = map[parsedKey]*parsedRevision{}
	for i, ref := range rollout.Spec.PlacementRefs {
		path := field.NewPath("spec", "placementRefs").Index(i)
		stage, err := r.observeStage(ctx, rollout.Namespace, ref, path)
		if err != nil {
			return nil, err
		}
		if stage.Strategy, err = wave.ParseStrategy(ref.RolloutStrategy, path.Child("rolloutStrategy")); err != nil {
			stage.Strategy, seen.invalid = wave.Strategy{}, cmp.Or(seen.invalid, err)
		}
		seen.stages = append(seen.stages, stage)
	}

	var clusters clusterv1.ManagedClusterList
	if err := r.client.List(ctx, &clusters, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing ManagedClusters: %w", err)
	}
	seen.clusters = make(map[string]*clusterv1.ManagedCluster, len(clusters.Items))
	for i := range clusters.Items {
		seen.clusters[clusters.Items[i].Name] = &clusters.Items[i]
	}
	if err := r.checkBindings(ctx, rollout.Namespace, seen); err != nil {
		return nil, err
	}

	revisions, err := r.revisionsOf(ctx, rollout.Reference())
	if err != nil {
		return nil, err
	}
	for _, stored := range revisions {
		// A predecessor's revision is about to be collected, unless it was orphaned. Then it is this rollout's to adopt.
		if metav1.IsControlledBy(stored, rollout) || metav1.GetControllerOf(stored) == nil {
			seen.revisions[stored.Name] = stored
		} else {
			seen.predecessors = append(seen.predecessors, stored)
		}
	}

	if wanted := seen.parse(rollout, func() (*v1alpha1.FleetRevision, error) { return revision.Of(rollout) }); wanted.err == nil {
		seen.wanted = wanted
	} else {
		seen.invalid = cmp.Or(seen.invalid, wanted.err)
	}

	if seen.addOns, err = r.addOns(ctx, seen); err != nil {
		return nil, err
	}
	if seen.addOns != nil {
		if seen.features, err = addon.Features(ctx, r.client); err != nil {
			return nil, err
		}
	}
	if seen.approvals, err = r.approvals(ctx, rollout); err != nil {
		return nil, err
	}
	if seen.works, err = r.works(ctx, rollout.Reference(), memory); err != nil {
		return nil, err
	}
	seen.reports, err = r.reports(ctx, rollout.Reference())
	return seen, err
}

func (r *Reconciler) observeStage(ctx context.Context, namespace string, ref v1alpha1.Stage, path *field.Path) (fleet.Stage, error) {
	stage := fleet.Stage{Name: ref.Name, After: ref.After, AllowEmpty: ref.AllowEmpty, Approval: ref.Approval, Gates: ref.Gates}
	placement := &clusterv1beta1.Placement{}
	if err := r.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, placement); client.IgnoreNotFound(err) != nil {
		return stage, fmt.Errorf("reading Placement %s: %w", ref.Name, err)
	} else if apierrors.IsNotFound(err) || placement.DeletionTimestamp != nil {
		stage.Invalid = fmt.Sprintf("%s: there is no Placement %s in namespace %s", path.Child("name"), ref.Name, namespace)
		return stage, nil
	}
	// A misconfigured Placement has empty decisions, and a status that agrees with them.
	if c := meta.FindStatusCondition(placement.Status.Conditions, clusterv1beta1.PlacementConditionMisconfigured); c != nil && c.Status == metav1.ConditionTrue {
		stage.Invalid = fmt.Sprintf("%s: Placement %s is misconfigured: %s", path.Child("name"), ref.Name, c.Message)
		return stage, nil
	}
	stage.ClustersPerGroup = placement.Spec.DecisionStrategy.GroupStrategy.ClustersPerDecisionGroup

	var pages clusterv1beta1.PlacementDecisionList
	doubt := ""
	err := r.client.List(ctx, &pages, client.InNamespace(namespace), client.MatchingLabels{clusterv1beta1.PlacementLabel: ref.Name}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return stage, fmt.Errorf("listing the decisions of Placement %s: %w", ref.Name, err)
	}
	if stage.Decisions, err = wave.Track(placement, pages.Items); err != nil {
		doubt = err.Error()
	} else {
		doubt = wave.Disagreement(placement, stage.Decisions)
	}
	if doubt != "" {
		stage.Uncertain = fmt.Sprintf("Placement %s: %s", ref.Name, doubt)
	}
	return stage, nil
}

func (r *Reconciler) addOns(ctx context.Context, seen *observation) (map[string]*addonv1alpha1.ManagedClusterAddOn, error) {
	needed := seen.wanted != nil && len(seen.wanted.revision.Spec.Releases) > 0
	for _, stored := range seen.revisions {
		needed = needed || len(stored.Spec.Releases) > 0
	}
	if !needed {
		return nil, nil
	}
	var list addonv1alpha1.ManagedClusterAddOnList
	if err := r.client.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing ManagedClusterAddOns: %w", err)
	}
	addOns := make(map[string]*addonv1alpha1.ManagedClusterAddOn, len(list.Items))
	for i := range list.Items {
		addOns[list.Items[i].Namespace] = &list.Items[i]
	}
	return addOns, nil
}

// works reads only those that have changed since the last pass.
func (r *Reconciler) works(ctx context.Context, rollout v1alpha1.RolloutReference, memory *memory) (map[string]*sentWork, error) {
	var list workv1.ManifestWorkList
	if err := r.client.List(ctx, &list, ofRollout(rollout)...); err != nil {
		return nil, fmt.Errorf("listing ManifestWorks: %w", err)
	}
	works, name := make(map[string]*sentWork, len(list.Items)), rollout.WorkName()
	for i := range list.Items {
		switch work, known := &list.Items[i], memory.works[list.Items[i].Namespace]; {
		case work.Name != name:
		case known != nil && known.ResourceVersion == work.ResourceVersion:
			works[work.Namespace] = known
		default:
			// A pointer into the list would keep all of it.
			works[work.Namespace] = readWork(new(*work))
		}
	}
	memory.works = works
	return works, nil
}

// reports trusts a report for the cluster whose namespace it is in, since only that cluster can write there.
func (r *Reconciler) reports(ctx context.Context, rollout v1alpha1.RolloutReference) (map[string]*v1alpha1.ClusterRolloutStatus, error) {
	var list v1alpha1.ClusterRolloutStatusList
	if err := r.client.List(ctx, &list, ofRollout(rollout)...); err != nil {
		return nil, fmt.Errorf("listing ClusterRolloutStatuses: %w", err)
	}
	reports, name := make(map[string]*v1alpha1.ClusterRolloutStatus, len(list.Items)), rollout.WorkName()
	for i := range list.Items {
		if report := &list.Items[i]; report.Name == name {
			reports[report.Namespace] = report
		}
	}
	return reports, nil
}

// approvals returns the newest first.
func (r *Reconciler) approvals(ctx context.Context, rollout *v1alpha1.FleetRollout) ([]v1alpha1.RolloutApproval, error) {
	var list v1alpha1.RolloutApprovalList
	if err := r.client.List(ctx, &list, ofRollout(rollout.Reference())...); err != nil {
		return nil, fmt.Errorf("listing RolloutApprovals: %w", err)
	}
	slices.SortFunc(list.Items, func(a, b v1alpha1.RolloutApproval) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	return list.Items, nil
}
