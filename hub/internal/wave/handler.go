package wave

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	rolloutsdk "open-cluster-management.io/sdk-go/pkg/apis/cluster/v1alpha1"
	clustersdk "open-cluster-management.io/sdk-go/pkg/apis/cluster/v1beta1"
)

// chunk bounds one call of the handler, whose time is quadratic in the clusters that it is given.
const chunk = 128

// The handler reads a global clock. It is stopped at epoch, and times are passed relative to that, so that Plan
// depends on its arguments alone.
var epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

type stoppedClock struct{ clock.RealClock }

func (stoppedClock) Now() time.Time { return epoch }

func init() { rolloutsdk.RolloutClock = stoppedClock{} }

// ask calls RolloutHandler on a single group numbered 0, the one shape in which it loses no cluster.
func ask(
	clusters []*Cluster, strategy clusterv1alpha1.RolloutStrategy, statuses []rolloutsdk.ClusterRolloutStatus,
) (rolloutsdk.RolloutResult, error) {
	names := sets.New[string]()
	for _, c := range clusters {
		names.Insert(c.Name)
	}
	handler, err := rolloutsdk.NewRolloutHandler[Cluster](clustersdk.NewPlacementDecisionClustersTracker(nil, nil, names), nil)
	if err != nil {
		return rolloutsdk.RolloutResult{}, err
	}
	_, result, err := handler.GetRolloutCluster(strategy, statuses)
	return result, err
}

// review asks which clusters in flight are overdue, and which are through their soak, and moves those on.
func (p *planner) review(inFlight []*Cluster, now time.Time) error {
	config := clusterv1alpha1.RolloutConfig{MinSuccessTime: metav1.Duration{Duration: p.strategy.Soak}}
	if deadline := p.strategy.Deadline; deadline > 0 {
		// The handler's pattern wants whole seconds first.
		config.ProgressDeadline = fmt.Sprintf("%ds%dns", deadline/time.Second, deadline%time.Second)
	}
	strategy := clusterv1alpha1.RolloutStrategy{
		Type:                clusterv1alpha1.ProgressivePerGroup,
		ProgressivePerGroup: &clusterv1alpha1.RolloutProgressivePerGroup{RolloutConfig: config},
	}
	for clusters := range slices.Chunk(inFlight, chunk) {
		statuses := make([]rolloutsdk.ClusterRolloutStatus, len(clusters))
		for i, c := range clusters {
			since := &metav1.Time{Time: epoch.Add(c.Since.Sub(now))}
			statuses[i] = rolloutsdk.ClusterRolloutStatus{ClusterName: c.Name, Status: rolloutsdk.Progressing, LastTransitionTime: since}
			if c.State == Soaking {
				statuses[i].Status = rolloutsdk.Succeeded
			}
		}
		result, err := ask(clusters, strategy, statuses)
		if err != nil {
			return err
		}
		if after := result.RecheckAfter; after != nil && (p.RecheckAfter == 0 || *after < p.RecheckAfter) {
			p.RecheckAfter = *after
		}
		busy := sets.New[string]()
		for _, status := range result.ClustersToRollout {
			busy.Insert(status.ClusterName)
		}
		for _, c := range clusters {
			switch {
			case busy.Has(c.Name):
				continue
			case c.State == Soaking:
				c.State = Succeeded
				p.Soaked = append(p.Soaked, c.Name)
			default:
				c.State = Failed
				p.Overdue = append(p.Overdue, c.Name)
			}
			if c.Superseded {
				c.State = Idle
				c.Superseded = false
			}
		}
	}
	return nil
}

// pick lets the handler choose up to slots of the candidates, starts them, and returns how many it chose.
func (p *planner) pick(candidates []*Cluster, slots int) (int, error) {
	// To the handler, a concurrency of 0 means no limit.
	if slots <= 0 || len(candidates) == 0 {
		return 0, nil
	}
	result, err := ask(candidates, clusterv1alpha1.RolloutStrategy{
		Type:        clusterv1alpha1.Progressive,
		Progressive: &clusterv1alpha1.RolloutProgressive{MaxConcurrency: intstr.FromInt(min(slots, len(candidates)))},
	}, nil)
	for _, status := range result.ClustersToRollout {
		p.Start = append(p.Start, status.ClusterName)
	}
	return len(result.ClustersToRollout), err
}
