package preview

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// Stage is the waves of one Placement.
type Stage struct {
	Name     string                  `json:"name"`
	After    []string                `json:"after,omitempty"`
	Approval v1alpha1.ApprovalPolicy `json:"approval,omitempty"`
	Waves    []Wave                  `json:"waves"`
}

// Wave is clusters that start together, if all take equally long.
type Wave struct {
	Group     int32    `json:"group"`
	GroupName string   `json:"groupName,omitempty"`
	Mandatory bool     `json:"mandatory,omitempty"`
	Clusters  []string `json:"clusters"`
}

// OnHub adds what the rollout would do on a hub as it is now. The Placements are those that come with it.
func (p *Plan) OnHub(ctx context.Context, hub client.Reader, placements []*clusterv1beta1.Placement) error {
	completed, err := p.compare(ctx, hub)
	if err != nil {
		return err
	}
	members, err := view.Members(ctx, hub, p.rollout)
	if err != nil {
		return err
	}
	clusters, err := p.readClusters(ctx, hub)
	if err != nil {
		return err
	}
	refs := p.rollout.Spec.PlacementRefs
	times := make([]time.Duration, len(refs))
	unstaged := maps.Clone(clusters)
	settled := true
	for i, ref := range refs {
		placement := &clusterv1beta1.Placement{}
		if err := hub.Get(ctx, client.ObjectKey{Namespace: p.Namespace, Name: ref.Name}, placement); client.IgnoreNotFound(err) != nil {
			return err
		}
		p.Stages = append(p.Stages, Stage{Name: ref.Name, After: ref.After, Approval: ref.Approval})
		if !p.checkPlacement(i, placement, placements) {
			settled = false
			continue
		}
		for _, names := range members[i] {
			maps.DeleteFunc(unstaged, func(name string, _ *cluster) bool { return names.Has(name) })
		}
		times[i] = p.forecast(i, placement, members[i], clusters)
	}
	p.checkClusters(clusters)
	if err := p.checkAgents(clusters, completed); err != nil {
		return err
	}
	if settled {
		p.Unstaged = slices.Sorted(maps.Keys(unstaged))
		least := longestPath(times, func(i, j int) bool { return slices.Contains(refs[i].After, refs[j].Name) })
		p.FleetTime = &metav1.Duration{Duration: least}
	}
	return nil
}

// checkPlacement reports whether the hub has decisions for a stage. Only OCM can make them.
func (p *Plan) checkPlacement(i int, live *clusterv1beta1.Placement, given []*clusterv1beta1.Placement) bool {
	name := p.Stages[i].Name
	j := slices.IndexFunc(given, func(g *clusterv1beta1.Placement) bool { return g.Namespace == p.Namespace && g.Name == name })
	switch misconfigured := meta.FindStatusCondition(live.Status.Conditions, clusterv1beta1.PlacementConditionMisconfigured); {
	case live.Name == "" && j >= 0:
		p.warn("Placement %s is not on the hub yet; to see its waves, apply it alone, which moves nothing", name)
	case live.Name == "":
		p.Errors = append(p.Errors, fmt.Sprintf("spec.placementRefs[%d].name: there is no Placement %s in namespace %s", i, name, p.Namespace))
	case misconfigured != nil && misconfigured.Status == metav1.ConditionTrue:
		p.warn("Placement %s is misconfigured on the hub: %s", name, misconfigured.Message)
	default:
		if j >= 0 && !selectsAlike(given[j].Spec, live.Spec) {
			p.warn("Placement %s differs from the hub's, whose waves are shown", name)
		}
		return true
	}
	return false
}

// selectsAlike leaves out the fields to which the API server gives defaults.
func selectsAlike(a, b clusterv1beta1.PlacementSpec) bool {
	essence := func(s clusterv1beta1.PlacementSpec) clusterv1beta1.PlacementSpec {
		groups := s.DecisionStrategy.GroupStrategy
		if size := groups.ClustersPerDecisionGroup.String(); size == "0" || size == "100%" {
			groups.ClustersPerDecisionGroup = intstr.IntOrString{}
		}
		return clusterv1beta1.PlacementSpec{
			ClusterSets:      s.ClusterSets,
			NumberOfClusters: s.NumberOfClusters,
			Predicates:       s.Predicates,
			DecisionStrategy: clusterv1beta1.DecisionStrategy{GroupStrategy: groups},
		}
	}
	return equality.Semantic.DeepEqual(essence(a), essence(b))
}

// forecast fills in a stage's waves, and returns the least time that they take.
func (p *Plan) forecast(i int, placement *clusterv1beta1.Placement, members wave.Decisions, clusters map[string]*cluster) time.Duration {
	ref := p.rollout.Spec.PlacementRefs[i]
	stage := wave.Stage{
		Strategy: p.strategies[i], ClustersPerGroup: placement.Spec.DecisionStrategy.GroupStrategy.ClustersPerDecisionGroup,
		GroupByGroup: fleet.GoesGroupByGroup(ref.Gates, ref.Approval), Groups: map[wave.GroupKey][]wave.Cluster{},
	}
	var unreachable []string
	for key, names := range members {
		for name := range names {
			member := wave.Cluster{Name: name}
			if c := clusters[name]; c != nil {
				c.staged = fleet.Reachable(c.ManagedCluster)
				if !c.staged {
					member.Absence = wave.Unreachable
					unreachable = append(unreachable, name)
				}
			}
			stage.Groups[key] = append(stage.Groups[key], member)
		}
	}
	steps, err := wave.Forecast(stage)
	if err != nil {
		p.Errors = append(p.Errors, err.Error())
	} else if len(steps) == 0 && !ref.AllowEmpty {
		p.warn("stage %s has no reachable cluster, so it blocks any stage after it", ref.Name)
	}
	if len(unreachable) > 0 {
		slices.Sort(unreachable)
		p.warn("unreachable, so they go when they return, and block a mandatory group: %s", strings.Join(unreachable, " "))
	}
	var least time.Duration
	for j, step := range steps {
		p.Stages[i].Waves = append(p.Stages[i].Waves, Wave{
			Group: step.Group.GroupIndex, GroupName: step.Group.GroupName, Mandatory: step.Mandatory, Clusters: step.Clusters,
		})
		least += p.ClusterTime.Duration + stage.Strategy.Soak
		if opensGroup := j == 0 || steps[j-1].Group != step.Group; opensGroup {
			least += gate.OfStage(ref.Gates).ShortestPass()
		}
	}
	return least
}
