package view

import (
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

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
