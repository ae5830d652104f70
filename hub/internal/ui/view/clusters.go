package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// findClusters returns what the status or the stages' groups say of some clusters.
func findClusters(rollout *v1alpha1.FleetRollout, stages []Stage, names []string) ([]v1alpha1.ClusterDetail, error) {
	known := map[string]v1alpha1.ClusterDetail{}
	for _, stage := range stages {
		for _, group := range stage.Groups {
			for _, m := range group.Clusters {
				known[m.Name] = v1alpha1.ClusterDetail{Name: m.Name, Stage: stage.Name, State: m.State}
			}
		}
	}
	for _, detail := range rollout.Status.Clusters {
		known[detail.Name] = detail
	}
	unsettled := slices.ContainsFunc(stages, func(s Stage) bool { return s.Groups == nil && s.Summary.Total > 0 })
	var found []v1alpha1.ClusterDetail
	for _, name := range names {
		detail, isKnown := known[name]
		switch {
		case isKnown:
			found = append(found, detail)
		case unsettled:
			return nil, fmt.Errorf("the clusters of %s are changing, so %s cannot be shown; try again", rollout.Name, name)
		default:
			return nil, fmt.Errorf("in the stages of %s: %w", rollout.Name, apierrors.NewNotFound(schema.GroupResource{Resource: "cluster"}, name))
		}
	}
	return found, nil
}

// readClusters adds each cluster's report to what the hub says of it.
func readClusters(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout, of []v1alpha1.ClusterDetail) ([]Cluster, error) {
	clusters := make([]Cluster, len(of))
	var reads errgroup.Group
	for i, detail := range of {
		clusters[i].ClusterDetail = detail
		reads.Go(func() error { return clusters[i].readReport(ctx, hub, rollout) })
	}
	return clusters, reads.Wait()
}

func (c *Cluster) readReport(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout) error {
	var report v1alpha1.ClusterRolloutStatus
	err := hub.Get(ctx, client.ObjectKey{Namespace: c.Name, Name: rollout.Reference().WorkName()}, &report)
	if apierrors.IsForbidden(err) {
		c.Unreadable = "its batches need the role fleetwave-cluster-viewer"
		return nil
	}
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	c.Releases = slices.DeleteFunc(report.Status.Releases, func(r v1alpha1.ReleaseReport) bool {
		return r.Attempt == nil || *r.Attempt != rollout.Status.Attempt
	})
	weight := map[v1alpha1.ReportPhase]int{v1alpha1.ReportFailed: -1, v1alpha1.ReportSucceeded: 1}
	slices.SortStableFunc(c.Releases, func(a, b v1alpha1.ReleaseReport) int { return cmp.Compare(weight[a.Phase], weight[b.Phase]) })
	return nil
}
