package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Requests is what operators have asked of a rollout.
type Requests struct {
	v1alpha1.RequestLog
	// Pending are those with no answer yet, the oldest first.
	Pending []PendingRequest `json:"pending,omitempty"`
	// Unreadable says why Pending could not be read.
	Unreadable string `json:"unreadable,omitempty"`
}

// PendingRequest is a RolloutRequest that waits for the hub.
type PendingRequest struct {
	Name    string      `json:"name"`
	Created metav1.Time `json:"created"`
	v1alpha1.RolloutRequestSpec
}

func readRequests(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout) (*Requests, error) {
	if rollout.Status.Requests == nil {
		return nil, nil
	}
	requests := &Requests{RequestLog: *rollout.Status.Requests}
	var list v1alpha1.RolloutRequestList
	err := hub.List(ctx, &list, client.InNamespace(rollout.Namespace))
	if apierrors.IsForbidden(err) {
		requests.Unreadable = "to see requests that wait, you need the right to list rolloutrequests"
		return requests, nil
	}
	if err != nil {
		return nil, fmt.Errorf("listing RolloutRequests: %w", err)
	}
	for _, r := range list.Items {
		if r.Spec.Rollout == rollout.Name && r.Status.Result == "" && AnswerTo(rollout, &r) == nil {
			requests.Pending = append(requests.Pending, PendingRequest{Name: r.Name, Created: r.CreationTimestamp, RolloutRequestSpec: r.Spec})
		}
	}
	slices.SortFunc(requests.Pending, func(a, b PendingRequest) int {
		return cmp.Or(a.Created.Compare(b.Created.Time), cmp.Compare(a.Name, b.Name))
	})
	return requests, nil
}

// AnswerTo returns a request's entry in the rollout's log, or nil. The entry is there before the request has its status.
func AnswerTo(rollout *v1alpha1.FleetRollout, request *v1alpha1.RolloutRequest) *v1alpha1.AnsweredRequest {
	if rollout.Status.Requests == nil {
		return nil
	}
	for _, entry := range rollout.Status.Requests.Recent {
		if entry.UID == request.UID {
			return &entry
		}
	}
	return nil
}
