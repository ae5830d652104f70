package view

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/calendar"
)

// ScheduleQuery says what a Schedule is for.
type ScheduleQuery struct {
	From time.Time
	Days int
	// Namespace is "" for all. Rollout, unless it is "", names one in it.
	Namespace, Rollout string
	// Clusters are empty for all.
	Clusters []string
	// OwnNamespace, unless it is "", has the rollouts that are shown to someone who may not list those of all.
	OwnNamespace string
}

// Schedule is what is open when, what is in flight, and who waits. Its JSON is the CLI's output.
type Schedule struct {
	From  metav1.Time `json:"from"`
	Until metav1.Time `json:"until"`
	// Calendars has an entry for each group of clusters that open together. Those that no time opens come first, and then the largest.
	Calendars []Calendar `json:"calendars"`
	// Policies are those that select any of the clusters, and may bind any of the rollouts.
	Policies []PolicySummary `json:"policies"`
	InFlight []Flight        `json:"inFlight"`
	Waiting  []Waiter        `json:"waiting"`
	// Exempt are the rollouts whose glass is broken, and which so may start clusters that are closed.
	Exempt []Exempt `json:"exempt,omitempty"`
	// Missing says what is left out for want of a right.
	Missing []string `json:"missing,omitempty"`
}

// Schedule makes a few calls. If clusters are named, it also reads the decisions of each rollout that is in flight or waits.
func (v Viewer) Schedule(ctx context.Context, query ScheduleQuery) (*Schedule, error) {
	days := calendar.Span{From: query.From, Until: query.From.Add(time.Duration(query.Days) * 24 * time.Hour)}
	s := &Schedule{
		From: metav1.NewTime(days.From), Until: metav1.NewTime(days.Until),
		Calendars: []Calendar{}, Policies: []PolicySummary{}, InFlight: []Flight{}, Waiting: []Waiter{},
	}
	rollouts, err := s.readRollouts(ctx, v.Hub, query)
	if err != nil {
		return nil, err
	}
	for i := range rollouts {
		if err := s.addRollout(ctx, v, &rollouts[i], query.Clusters); err != nil {
			return nil, err
		}
	}

	clusters, err := s.readClusters(ctx, v.Hub, query.Clusters)
	if err != nil {
		return nil, err
	}
	var one *v1alpha1.FleetRollout
	if query.Rollout != "" {
		one = &rollouts[0]
		if err := s.dropOthers(ctx, v.Hub, clusters, one); err != nil {
			return nil, err
		}
		for _, name := range query.Clusters {
			if clusters != nil && clusters[name] == nil {
				return nil, fmt.Errorf("FleetRollout %s/%s does not select %s", one.Namespace, one.Name, name)
			}
		}
	}
	policies, err := Policies(ctx, v.Hub)
	if err != nil {
		return s, s.excuse(err, "windows, freezes and budgets are left out: you may not list RolloutPolicies")
	}
	scope, err := s.readScope(ctx, v.Hub, query.Namespace, one)
	if err != nil {
		return nil, err
	}
	s.addPolicies(policies, scope, clusters, query.Clusters)
	s.addCalendars(policies, scope, clusters, days)
	return s, nil
}

// excuse notes what is missing if an error is a refusal, and returns any other.
func (s *Schedule) excuse(err error, missing string) error {
	if !apierrors.IsForbidden(err) {
		return err
	}
	if !slices.Contains(s.Missing, missing) {
		s.Missing = append(s.Missing, missing)
	}
	return nil
}

func (s *Schedule) readRollouts(ctx context.Context, hub client.Reader, query ScheduleQuery) ([]v1alpha1.FleetRollout, error) {
	if query.Rollout != "" {
		one := make([]v1alpha1.FleetRollout, 1)
		return one, hub.Get(ctx, client.ObjectKey{Namespace: query.Namespace, Name: query.Rollout}, &one[0])
	}
	var list v1alpha1.FleetRolloutList
	err := hub.List(ctx, &list, client.InNamespace(query.Namespace))
	if apierrors.IsForbidden(err) && query.Namespace == metav1.NamespaceAll && query.OwnNamespace != "" {
		err = hub.List(ctx, &list, client.InNamespace(query.OwnNamespace))
		if err == nil {
			s.Missing = append(s.Missing, fmt.Sprintf("rollouts outside namespace %s are left out: you may not list them", query.OwnNamespace))
		}
	}
	return list.Items, s.excuse(err, "rollouts are left out: you may not list them")
}

// readClusters keeps to those that are named, if any are. It returns nil if they may not be read.
func (s *Schedule) readClusters(ctx context.Context, hub client.Reader, named []string) (clustersByName, error) {
	var list clusterv1.ManagedClusterList
	if err := hub.List(ctx, &list); err != nil {
		return nil, s.excuse(err, "what is open when is left out: you may not list ManagedClusters")
	}
	clusters := clustersByName{}
	for i, c := range list.Items {
		if len(named) == 0 || slices.Contains(named, c.Name) {
			clusters[c.Name] = &list.Items[i]
		}
	}
	for _, name := range named {
		if clusters[name] == nil {
			return nil, fmt.Errorf("there is no ManagedCluster %s", name)
		}
	}
	return clusters, nil
}

// dropOthers leaves only the clusters that a rollout selects.
func (s *Schedule) dropOthers(ctx context.Context, hub client.Reader, clusters clustersByName, rollout *v1alpha1.FleetRollout) error {
	stages, err := Members(ctx, hub, rollout)
	if err != nil {
		return s.excuse(err, "clusters that are not the rollout's are shown too: you may not list its PlacementDecisions")
	}
	selected := sets.New[string]()
	for _, stage := range stages {
		maps.Copy(selected, stage.GetClusters())
	}
	maps.DeleteFunc(clusters, func(name string, _ *clusterv1.ManagedCluster) bool { return !selected.Has(name) })
	return nil
}

type clustersByName = map[string]*clusterv1.ManagedCluster
