package view

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const (
	// hubProgram is also the name of its Lease.
	hubProgram = "fleetwave-hub"
	// clockSlack is how far the reader's clock may be ahead of the hub controller's.
	clockSlack = 30 * time.Second
)

// Controller is what its Lease shows of the hub controller.
type Controller struct {
	Running bool `json:"running"`
	// LastSeen is set if it is not running. While it runs that changes every few seconds, and tells nothing.
	LastSeen *metav1.Time `json:"lastSeen,omitempty"`
}

// readController returns nil if it cannot tell: there is no Lease without leader election, and an older chart gives no
// right to read it.
func readController(ctx context.Context, hub client.Reader) *Controller {
	var leases coordinationv1.LeaseList
	if err := hub.List(ctx, &leases, client.MatchingFields{metav1.ObjectNameField: hubProgram}); err != nil {
		return nil
	}
	var found *Controller
	// An installation in another namespace may have left its Lease behind.
	for _, lease := range leases.Items {
		if lease.Spec.RenewTime == nil {
			continue
		}
		renewed := metav1.NewTime(lease.Spec.RenewTime.Time)
		lasts := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second
		// A controller that is stopped in good order takes its name off.
		if ptr.Deref(lease.Spec.HolderIdentity, "") != "" && time.Since(renewed.Time) < lasts+clockSlack {
			return &Controller{Running: true}
		}
		if found == nil || found.LastSeen.Before(&renewed) {
			found = &Controller{LastSeen: &renewed}
		}
	}
	return found
}

// CheckController returns an error if the hub controller is known not to be running.
func (v Viewer) CheckController(ctx context.Context) error {
	controller := readController(ctx, v.Hub)
	if controller == nil || controller.Running {
		return nil
	}
	return fmt.Errorf("%s is not running, so nothing is released, and what clusters run is as of %s",
		hubProgram, controller.LastSeen.UTC().Format(time.RFC3339))
}

// under returns the headline as it stands with that controller, which may be nil.
func (h Headline) under(controller *Controller) Headline {
	h.Controller = controller
	if controller == nil || controller.Running {
		return h
	}
	const format = "%s is not running, so no cluster starts and no action is taken; it was last seen at %s. The last status was %s: %s"
	h.Message = fmt.Sprintf(format, hubProgram, controller.LastSeen.UTC().Format(time.RFC3339), h.Reason, h.Message)
	h.Reason = ReasonHubNotRunning
	h.Awaits = nil
	if h.Health != nil {
		h.Health = &Health{Worst: v1alpha1.HealthUnknown, Message: "not known; when " + hubProgram + " last ran, " + h.Health.Message}
	}
	h.Next = []string{h.Command(findHubPods)}
	return h
}
