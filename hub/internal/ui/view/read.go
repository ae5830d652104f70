package view

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

// List returns the rollouts of a namespace, or with "" of all.
func List(ctx context.Context, hub client.Reader, namespace string) ([]Headline, error) {
	var rollouts v1alpha1.FleetRolloutList
	err := hub.List(ctx, &rollouts, client.InNamespace(namespace))
	headlines := make([]Headline, len(rollouts.Items))
	for i := range rollouts.Items {
		headlines[i] = HeadlineOf(&rollouts.Items[i])
	}
	return headlines, err
}

// Members returns each stage's decision groups, without the clusters that an earlier stage has taken.
func Members(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout) ([]wave.Decisions, error) {
	stages, taken := make([]wave.Decisions, len(rollout.Spec.PlacementRefs)), sets.New[string]()
	for i, stage := range rollout.Spec.PlacementRefs {
		var pages clusterv1beta1.PlacementDecisionList
		err := hub.List(ctx, &pages, client.InNamespace(rollout.Namespace), client.MatchingLabels{clusterv1beta1.PlacementLabel: stage.Name})
		if err == nil {
			stages[i], err = wave.Track(&clusterv1beta1.Placement{ObjectMeta: metav1.ObjectMeta{Namespace: rollout.Namespace, Name: stage.Name}}, pages.Items)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the decisions of Placement %s: %w", stage.Name, err)
		}
		for _, key := range stages[i].GetOrderedGroupKeys() {
			stages[i][key] = stages[i][key].Difference(taken)
			taken.Insert(stages[i][key].UnsortedList()...)
		}
	}
	return stages, nil
}

// Read makes a number of requests that does not depend on the size of the fleet. If clusters are named, it details
// those in place of the ones that need attention.
func Read(ctx context.Context, hub client.Reader, name client.ObjectKey, clusters ...string) (*Rollout, error) {
	rollout := &v1alpha1.FleetRollout{}
	if err := hub.Get(ctx, name, rollout); err != nil {
		return nil, err
	}
	members, err := Members(ctx, hub, rollout)
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	v := &Rollout{Headline: HeadlineOf(rollout), Stages: []Stage{}}
	for _, s := range rollout.Status.Stages {
		stage := Stage{Name: s.Name, Wave: s.Wave, WaitsFor: forCLI(rollout, s.WaitsFor), ApprovedBy: s.ApprovedBy, Summary: s.Summary}
		stage.Gates = resultsOf(s.Gates)
		if i := slices.IndexFunc(rollout.Spec.PlacementRefs, func(ref v1alpha1.Stage) bool { return ref.Name == s.Name }); i >= 0 && members != nil {
			stage.Groups = groupsOf(members[i], s.ClusterStates)
		}
		v.Stages = append(v.Stages, stage)
	}
	for _, detail := range rollout.Status.Clusters {
		v.Clusters = append(v.Clusters, Cluster{ClusterDetail: detail})
	}
	if len(clusters) > 0 {
		if v.Clusters, err = v.find(clusters); err != nil {
			return nil, err
		}
	}
	var reads errgroup.Group
	for i := range v.Clusters {
		reads.Go(func() error { return v.Clusters[i].readReport(ctx, hub, rollout) })
	}
	return v, reads.Wait()
}

func resultsOf(gates []v1alpha1.GateStatus) (results []v1alpha1.GateResult) {
	for _, gate := range gates {
		if gate.Type != v1alpha1.PreflightGate {
			results = append(results, gate.GateResult)
		}
	}
	return results
}

func groupsOf(decisions wave.Decisions, list string) (groups []Group) {
	groupOf := map[string]int{}
	for _, key := range decisions.GetOrderedGroupKeys() {
		for name := range decisions[key] {
			groupOf[name] = len(groups)
		}
		if len(decisions[key]) > 0 {
			groups = append(groups, Group{Index: key.GroupIndex, Name: key.GroupName})
		}
	}
	states := clusterstates.Parse(list, len(groupOf))
	if states == nil {
		return nil
	}
	for i, name := range slices.Sorted(maps.Keys(groupOf)) {
		group := &groups[groupOf[name]]
		group.Clusters = append(group.Clusters, Member{Name: name, State: states[i]})
		clusterstates.Count(&group.Summary, states[i])
	}
	return groups
}

func (v *Rollout) find(names []string) (found []Cluster, err error) {
	known := map[string]v1alpha1.ClusterDetail{}
	unsettled := false
	for _, stage := range v.Stages {
		unsettled = unsettled || stage.Groups == nil && stage.Summary.Total > 0
		for _, group := range stage.Groups {
			for _, m := range group.Clusters {
				known[m.Name] = v1alpha1.ClusterDetail{Name: m.Name, Stage: stage.Name, State: m.State}
			}
		}
	}
	for _, c := range v.Clusters {
		known[c.Name] = c.ClusterDetail
	}
	for _, name := range names {
		if known[name].Name == "" && unsettled {
			return nil, fmt.Errorf("the clusters of %s are changing, so %s cannot be shown; try again", v.Name, name)
		} else if known[name].Name == "" {
			return nil, fmt.Errorf("in the stages of %s: %w", v.Name, apierrors.NewNotFound(schema.GroupResource{Resource: "cluster"}, name))
		}
		found = append(found, Cluster{ClusterDetail: known[name]})
	}
	return found, nil
}

func (c *Cluster) readReport(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout) error {
	var report v1alpha1.ClusterRolloutStatus
	err := hub.Get(ctx, client.ObjectKey{Namespace: c.Name, Name: rollout.Reference().WorkName()}, &report)
	if apierrors.IsForbidden(err) {
		c.Unreadable = "its batches need the role fleetwave-cluster-viewer"
		return nil
	}
	c.Releases = slices.DeleteFunc(report.Status.Releases, func(r v1alpha1.ReleaseReport) bool { return r.Attempt == nil || *r.Attempt != rollout.Status.Attempt })
	weight := map[v1alpha1.ReportPhase]int{v1alpha1.ReportFailed: -1, v1alpha1.ReportSucceeded: 1}
	slices.SortStableFunc(c.Releases, func(a, b v1alpha1.ReleaseReport) int { return cmp.Compare(weight[a.Phase], weight[b.Phase]) })
	return client.IgnoreNotFound(err)
}
