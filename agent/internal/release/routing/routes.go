// Package routing is the traffic of a release. Routes answers what the pods need to know of it. Step moves the shares, orders the
// routes, and returns what the pods are permitted to do.
package routing

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/agent/internal/release/attempt"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const defaultDrainDelay = 5 * time.Second

// Routes is how a release's routes stand. Its methods change nothing, but that they ask the clock for a step when a drain ends.
type Routes struct {
	// Spec is nil for a release with no traffic, and Status while it has no split and no Service of its own.
	Spec   *v1alpha1.Traffic
	Status *v1alpha1.TrafficStatus
	Facts  traffic.Facts
	Ledger Ledger

	Course   Course
	Standing attempt.Standing
	Workload *workload.Facts
	Clock    *timer.Clock
}

// IsSplit reports whether the status gives each revision a share.
func (r Routes) IsSplit() bool { return r.Status != nil && len(r.Status.Groups) > 0 }

// UpdatedShare returns the updated revision's percent. It needs IsSplit.
func (r Routes) UpdatedShare() int32 { return r.revisions().updatedShare(r.Status.Groups[0]) }

// Failed reports whether the release cannot go on with its routes. That they are unfit for a split never holds up the way back.
func (r Routes) Failed() bool {
	return r.Facts.Failed != "" || r.Facts.Unfit != "" && r.Course.CanSplit && !r.Course.GoesBack
}

// Rejected reports whether a gateway refuses a route that the release has changed.
func (r Routes) Rejected() bool { return r.Facts.Rejected && (r.Facts.Split != nil || r.unproved()) }

// Troubled reports whether the release depends on a route that has failed or is pending.
func (r Routes) Troubled() bool {
	depends := r.Course.CanSplit || r.Status != nil || !r.Ledger.allWritten() || r.unproved()
	pending := r.Facts.Pending != "" && (r.Status == nil || r.Status.AcceptedTime == nil)
	return depends && (r.Failed() || pending)
}

// Trouble words that, for routes that are Troubled.
func (r Routes) Trouble() string {
	switch {
	case r.Facts.Failed != "":
		return "the route has failed: " + r.Facts.Failed
	case r.Failed():
		return "the route has failed: " + r.Facts.Unfit
	default:
		return "the route is pending: " + r.Facts.Pending
	}
}

// Note words the shares and what they wait for, for the end of a message.
func (r Routes) Note() string {
	note := ""
	if r.IsSplit() && r.Workload.ChangesPods {
		note = fmt.Sprintf("; %d%% of traffic", r.UpdatedShare())
	}
	if r.Troubled() {
		note += "; " + r.Trouble()
	}
	return note
}

// Ready reports whether the first updated pod may start without getting traffic that is not meant for it.
func (r Routes) Ready() bool {
	switch {
	case !r.Ledger.allWritten():
		return false
	case !r.Course.CanSplit:
		return r.Status == nil && !r.Troubled()
	case r.Failed():
		return false
	case r.Status == nil:
		return r.Facts.Pending == "" && olderReady(r.Workload) == 0
	default:
		return r.IsSplit() && r.drained()
	}
}

// Restored reports whether the routes are as their author wrote them, and the release's Services are gone.
func (r Routes) Restored() bool { return r.Status == nil && len(r.Ledger.writable) == 0 }

// AtCap reports whether the updated revision has all the traffic that it may have now, and the route has followed.
func (r Routes) AtCap(limit Cap) bool {
	if r.Status == nil {
		return !r.Troubled()
	}
	if !r.IsSplit() || !r.drained() {
		return false
	}
	return r.Course.GoesBack || !r.Failed() && !r.lacksShare(limit)
}

// BelowCap reports whether the updated revision lacks traffic that its batch should have, as after an edit to the plan.
func (r Routes) BelowCap(limit Cap) bool {
	return r.Course.CanSplit && (r.Failed() || r.IsSplit() && r.lacksShare(limit))
}

// Moving reports whether the release only waits for a timer of the route's, during which its deadline stops.
func (r Routes) Moving() bool {
	if r.Status == nil || r.Status.AcceptedTime == nil || !r.hasShares() || r.Failed() {
		return false
	}
	return !r.drained() || r.IsSplit() && r.Status.Groups[0].NextStepTime != nil
}

func (r Routes) lacksShare(limit Cap) bool {
	share := r.UpdatedShare()
	_, backed := limit.given(share)
	return share < backed
}

// unproved reports whether the release has given a route a manifest that no gateway has proved yet.
func (r Routes) unproved() bool { return r.Ledger.changesStable && r.Standing.CanFail }

func (r Routes) revisions() revisions {
	return revisionsOf(r.Workload, r.Status.Service, r.Facts.Endpoints)
}

// split returns the shares of the status as the routes should have them.
func (r Routes) split() *traffic.Split {
	return traffic.Flatten(*r.Status, ptr.Deref(r.Spec, v1alpha1.Traffic{}))
}

// hasShares reports whether the route holds the shares that the status does.
func (r Routes) hasShares() bool {
	return r.Facts.Intact && equality.Semantic.DeepEqual(r.Facts.Split, r.split())
}

// drained reports whether no request can still follow earlier shares.
func (r Routes) drained() bool {
	accepted := r.Status.AcceptedTime
	return !r.Facts.Routes || r.hasShares() && accepted != nil && r.Clock.Reached(accepted.Add(drainDelay(r.Spec)))
}

func drainDelay(spec *v1alpha1.Traffic) time.Duration {
	if spec != nil && spec.DrainDelay != nil {
		return spec.DrainDelay.Duration
	}
	return defaultDrainDelay
}

func olderReady(f *workload.Facts) int32 { return f.Pods.Stable.Ready + f.Pods.Superseded.Ready }
