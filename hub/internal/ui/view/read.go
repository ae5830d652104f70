package view

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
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

// Read makes a number of calls that does not depend on the size of the fleet. If clusters are named, it details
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
	v := &Rollout{Headline: HeadlineOf(rollout), Stages: stagesOf(rollout, members), Halt: rollout.Status.Halt, Holds: holdsOf(rollout)}
	v.Requests, err = readRequests(ctx, hub, rollout)
	if err != nil {
		return nil, err
	}
	details := rollout.Status.Clusters
	if len(clusters) > 0 {
		details, err = findClusters(rollout, v.Stages, clusters)
		if err != nil {
			return nil, err
		}
	}
	v.Clusters, err = readClusters(ctx, hub, rollout, details)
	return v, err
}

func holdsOf(rollout *v1alpha1.FleetRollout) (holds []Hold) {
	for _, hold := range rollout.Status.Holds {
		shown := Hold{Hold: hold}
		if hold.Lift != nil {
			shown.Command = wording.Command(rollout.Reference(), *hold.Lift)
		}
		holds = append(holds, shown)
	}
	return holds
}
