package preview

import (
	"context"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// Stage is the waves of one Placement.
type Stage struct {
	Name     string                  `json:"name"`
	After    []string                `json:"after,omitempty"`
	Approval v1alpha1.ApprovalPolicy `json:"approval,omitempty"`
	Waves    []Wave                  `json:"waves"`
	// Predicted is true if the waves are worked out from the Placement in the file, and not from OCM's decisions.
	Predicted bool `json:"predicted,omitempty"`
	// Unknown says why there are no waves.
	Unknown string `json:"unknown,omitempty"`
	// Floors are those that policies set for it.
	Floors *v1alpha1.StageFloors `json:"floors,omitempty"`

	// pace has the floors in it. invalid is true if it does not fit the Placement.
	pace    wave.Stage
	invalid bool
}

// Wave is clusters that start together, if all take equally long.
type Wave struct {
	Group     int32    `json:"group"`
	GroupName string   `json:"groupName,omitempty"`
	Mandatory bool     `json:"mandatory,omitempty"`
	Clusters  []string `json:"clusters"`
	WaveTimes
}

// OnHub adds what a rollout or a policy would do on a hub as it is now.
func (p *Plan) OnHub(ctx context.Context, hub client.Reader, given Given) error {
	if p.Kind == KindPolicy {
		return p.policyOnHub(ctx, hub, given)
	}
	defer p.hide()
	return p.hideIn(p.onHub(ctx, hub, given))
}

func (p *Plan) onHub(ctx context.Context, hub client.Reader, given Given) error {
	live, err := p.readLive(ctx, hub)
	if err != nil {
		return err
	}
	clusters, err := p.readClusters(ctx, hub)
	if err != nil {
		return err
	}
	p.live = live
	if err := p.readRules(ctx, hub, given, clusters); err != nil {
		return err
	}
	times, err := p.checkStages(ctx, hub, given, clusters)
	if err != nil {
		return err
	}
	if p.Source != nil {
		if err := p.resolveOnHub(ctx, hub, given, live, clusters); err != nil {
			return err
		}
	}
	p.Change = ChangeNew
	if live != nil {
		if err := p.compare(ctx, hub, given, live); err != nil {
			return err
		}
	}
	if p.content == nil {
		return nil
	}
	completed, err := p.checkSuccession(ctx, hub, live)
	if err != nil {
		return err
	}
	p.checkClusters(clusters)
	if err := p.checkAgents(clusters, completed); err != nil {
		return err
	}
	if times != nil {
		p.addFleetTime(times)
	}
	return p.checkOwners(ctx, hub, given, live, clusters)
}

// checkStages marks the clusters that are staged. It returns each stage's soaks and gates, or nil if the waves of any are not known.
func (p *Plan) checkStages(ctx context.Context, hub client.Reader, given Given, clusters map[string]*cluster) ([]time.Duration, error) {
	refs := p.rollout.Spec.PlacementRefs
	times := make([]time.Duration, len(refs))
	placements := newPlacements(ctx, hub, p.Namespace, given)
	taken := sets.New[string]()
	p.members = taken
	settled := true
	for i, ref := range refs {
		p.Stages = append(p.Stages, Stage{Name: ref.Name, After: ref.After, Approval: ref.Approval})
		placement, members, err := p.membersOf(ctx, i, placements)
		if err != nil {
			return nil, err
		}
		if placement == nil {
			settled = false
			continue
		}
		if !settled {
			p.warn("stage %s may have fewer clusters than are shown, since a cluster belongs to the first stage that selects it", ref.Name)
		}
		for _, key := range members.GetOrderedGroupKeys() {
			members[key] = members[key].Difference(taken)
			taken.Insert(members[key].UnsortedList()...)
		}
		times[i] = p.forecast(i, placement, members, clusters)
	}
	if !settled {
		return nil, nil
	}
	p.Unstaged = sets.List(sets.KeySet(clusters).Difference(taken))
	return times, nil
}

func (p *Plan) addFleetTime(times []time.Duration) {
	for i, stage := range p.Stages {
		times[i] += time.Duration(len(stage.Waves)) * p.ClusterTime.Duration
	}
	least := longestPath(times, func(i, j int) bool { return slices.Contains(p.Stages[i].After, p.Stages[j].Name) })
	p.FleetTime = &metav1.Duration{Duration: least}
}

// forecast fills in a stage's waves, and returns the least time that their soaks and gates take.
func (p *Plan) forecast(i int, placement *clusterv1beta1.Placement, members wave.Decisions, clusters map[string]*cluster) time.Duration {
	ref := p.rollout.Spec.PlacementRefs[i]
	floors := p.bind(members)
	approval := ref.Approval
	if floors != nil {
		approval = policy.Stricter(approval, floors.Approval)
	}
	stage := wave.Stage{
		Strategy: p.strategies[i], ClustersPerGroup: placement.Spec.DecisionStrategy.GroupStrategy.ClustersPerDecisionGroup,
		GroupByGroup: fleet.GoesGroupByGroup(ref.Gates, approval), Groups: map[wave.GroupKey][]wave.Cluster{},
	}
	stage.Strategy.Soak = max(stage.Strategy.Soak, policy.Soak(floors))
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
	p.Stages[i].Floors = floors
	p.Stages[i].pace = stage
	p.Stages[i].invalid = err != nil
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
		least += stage.Strategy.Soak
		if opensGroup := j == 0 || steps[j-1].Group != step.Group; opensGroup {
			least += gate.OfStage(ref.Gates).ShortestPass()
		}
	}
	return least
}
