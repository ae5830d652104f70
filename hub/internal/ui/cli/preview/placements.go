package preview

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/document"
	"github.com/fleetwave/fleetwave/hub/internal/selection"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// Given is what comes with a rollout in its files, and would be applied along with it.
type Given struct {
	Rollouts   []v1alpha1.RolloutReference
	Placements []*clusterv1beta1.Placement
	Sets       []clusterv1beta2.ManagedClusterSet
	Bindings   []clusterv1beta2.ManagedClusterSetBinding
	Policies   []v1alpha1.RolloutPolicy
	// Namespaces has the labels of each.
	Namespaces map[string]map[string]string
	// Config has the Secrets and ConfigMaps, each with a namespace.
	Config []document.Document
}

// placements are those of one namespace, on the hub and in the files.
type placements struct {
	hub   client.Reader
	given map[string]*clusterv1beta1.Placement
	// inventory is read only if a Placement has to be worked out.
	inventory func() (selection.Inventory, error)
}

func newPlacements(ctx context.Context, hub client.Reader, namespace string, given Given) placements {
	all := placements{hub: hub, given: map[string]*clusterv1beta1.Placement{}}
	for _, placement := range given.Placements {
		if placement.Namespace == namespace {
			all.given[placement.Name] = placement
		}
	}
	all.inventory = sync.OnceValues(func() (selection.Inventory, error) { return readInventory(ctx, hub, namespace, given) })
	return all
}

func readInventory(ctx context.Context, hub client.Reader, namespace string, given Given) (selection.Inventory, error) {
	var clusters clusterv1.ManagedClusterList
	var sets clusterv1beta2.ManagedClusterSetList
	var bindings clusterv1beta2.ManagedClusterSetBindingList
	err := errors.Join(hub.List(ctx, &clusters), hub.List(ctx, &sets), hub.List(ctx, &bindings, client.InNamespace(namespace)))
	if apierrors.IsForbidden(err) {
		err = selection.Unknowable("you may not list ManagedClusters, ManagedClusterSets or their bindings, " +
			"which needs the roles fleetwave-cluster-viewer and fleetwave-viewer")
	}
	allBindings := slices.Concat(bindings.Items, given.Bindings)
	inventory := selection.Inventory{Clusters: clusters.Items, BoundSets: map[string]clusterv1beta2.ManagedClusterSet{}}
	for _, set := range slices.Concat(sets.Items, given.Sets) {
		binds := func(b clusterv1beta2.ManagedClusterSetBinding) bool {
			return b.Namespace == namespace && b.Spec.ClusterSet == set.Name
		}
		if slices.ContainsFunc(allBindings, binds) {
			inventory.BoundSets[set.Name] = set
		}
	}
	return inventory, err
}

// membersOf returns the Placement that a stage's waves follow, and its decision groups. If those cannot be had it says
// why in the plan, and returns nil.
func (p *Plan) membersOf(ctx context.Context, i int, all placements) (*clusterv1beta1.Placement, wave.Decisions, error) {
	stage := &p.Stages[i]
	live, decided, err := p.readPlacement(ctx, all.hub, stage.Name)
	if err != nil {
		return nil, nil, err
	}
	if given := all.given[stage.Name]; given != nil && (live == nil || !selectsAlike(given.Spec, live.Spec)) {
		inventory, err := all.inventory()
		if _, unknowable := errors.AsType[selection.Unknowable](err); err != nil && !unknowable {
			return nil, nil, err
		}
		var predicted wave.Decisions
		if err == nil {
			predicted, err = selection.Predict(given, inventory, decided.GetClusters(), time.Now())
		}
		switch _, unknowable := errors.AsType[selection.Unknowable](err); {
		case err == nil:
			stage.Predicted = true
			if len(inventory.BoundSets) == 0 {
				p.warn("Placement %s selects nothing, since no ManagedClusterSet is bound to namespace %s", stage.Name, p.Namespace)
			}
			return given, predicted, nil
		case !unknowable:
			stage.Unknown = err.Error()
			p.Errors = append(p.Errors, fmt.Sprintf("Placement %s: %s", stage.Name, err))
			return nil, nil, nil
		case live == nil:
			stage.Unknown = err.Error()
			p.warn("Placement %s is not on the hub yet, and %s; to see its waves, apply it alone, which moves nothing", stage.Name, err)
			return nil, nil, nil
		default:
			p.warn("Placement %s differs from the hub's, whose waves are shown, since %s", stage.Name, err)
		}
	}
	if !p.checkPlacement(i, live) {
		return nil, nil, nil
	}
	return live, decided, nil
}

// readPlacement returns nil for one that the hub lacks.
func (p *Plan) readPlacement(ctx context.Context, hub client.Reader, name string) (*clusterv1beta1.Placement, wave.Decisions, error) {
	live := &clusterv1beta1.Placement{}
	if err := hub.Get(ctx, client.ObjectKey{Namespace: p.Namespace, Name: name}, live); err != nil {
		return nil, nil, client.IgnoreNotFound(err)
	}
	// On its own, since the earlier stages may be about to take other clusters than they do now.
	alone := &v1alpha1.FleetRollout{ObjectMeta: p.rollout.ObjectMeta}
	alone.Spec.PlacementRefs = []v1alpha1.Stage{{Name: name}}
	members, err := view.Members(ctx, hub, alone)
	if err != nil {
		return nil, nil, err
	}
	return live, members[0], nil
}

// checkPlacement reports whether the hub has decisions for a stage.
func (p *Plan) checkPlacement(i int, live *clusterv1beta1.Placement) bool {
	stage := &p.Stages[i]
	if live == nil {
		stage.Unknown = fmt.Sprintf("there is no Placement %s in namespace %s", stage.Name, p.Namespace)
		p.Errors = append(p.Errors, fmt.Sprintf("spec.placementRefs[%d].name: %s", i, stage.Unknown))
		return false
	}
	misconfigured := meta.FindStatusCondition(live.Status.Conditions, clusterv1beta1.PlacementConditionMisconfigured)
	if misconfigured != nil && misconfigured.Status == metav1.ConditionTrue {
		stage.Unknown = fmt.Sprintf("Placement %s is misconfigured on the hub: %s", stage.Name, misconfigured.Message)
		p.Warnings = append(p.Warnings, stage.Unknown)
		return false
	}
	return true
}

// selectsAlike overlooks the defaults that the API server gives.
func selectsAlike(a, b clusterv1beta1.PlacementSpec) bool {
	essence := func(s clusterv1beta1.PlacementSpec) clusterv1beta1.PlacementSpec {
		groups := s.DecisionStrategy.GroupStrategy
		if size := groups.ClustersPerDecisionGroup.String(); size == "0" || size == "100%" {
			groups.ClustersPerDecisionGroup = intstr.IntOrString{}
		}
		tolerations := slices.Clone(s.Tolerations)
		for i := range tolerations {
			if tolerations[i].Operator == clusterv1beta1.TolerationOpEqual {
				tolerations[i].Operator = ""
			}
		}
		return clusterv1beta1.PlacementSpec{
			ClusterSets:      s.ClusterSets,
			NumberOfClusters: s.NumberOfClusters,
			Predicates:       s.Predicates,
			Tolerations:      tolerations,
			DecisionStrategy: clusterv1beta1.DecisionStrategy{GroupStrategy: groups},
		}
	}
	return equality.Semantic.DeepEqual(essence(a), essence(b))
}
