package routing

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/agent/internal/release/pods"
	"github.com/fleetwave/fleetwave/agent/internal/release/timer"
	"github.com/fleetwave/fleetwave/agent/internal/traffic"
	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// poll covers what raises no event: a Service's endpoints, and a route or Service that does not exist yet.
const poll = 250 * time.Millisecond

// Demand is what a release's pods ask of its traffic.
type Demand struct {
	At  v1alpha1.ReleaseProgress
	Cap Cap
	// Wanted is what they would do if the traffic let them.
	Wanted workload.Action
	// AwaitsRoute is true if nothing else keeps the first batch from starting.
	AwaitsRoute bool
	// ReplacesAll is true if the open batch leaves the stable revision no pod.
	ReplacesAll bool
	// NoRise is true while the updated share may not rise: the plan is paused, or a gate is in doubt.
	NoRise bool
}

// Stored are the fields of a release's status that Step owns, beside the shares.
type Stored struct {
	Warnings     []string
	AppliedRoute string
	// Stable gains a manifest for each route that is about to be changed.
	Stable *v1alpha1.StableWorkload
}

// Result is one step of a release's traffic.
type Result struct {
	Stored
	Status *v1alpha1.TrafficStatus
	// Order is nil if there is nothing to do to the routes. Key identifies its manifests.
	Order *traffic.Order
	Key   string
	// Permit is nil if the traffic puts no limit on the pods.
	Permit *pods.Permit
}

// Step moves the shares as far as the pods, the batch and the time allow. It changes none of its arguments.
func Step(r Routes, stored Stored, demand Demand) Result {
	result := Result{Stored: Stored{
		Warnings:     warnings(r, stored.Warnings),
		AppliedRoute: r.Ledger.applied(stored.AppliedRoute),
		Stable:       r.Ledger.keepingOriginals(stored.Stable, r.Facts.AsWritten),
	}}
	order := &traffic.Order{Label: r.Workload.RevisionLabel}
	if writable := r.Ledger.writable; len(writable) > 0 {
		order.Manifests = writable
		result.Order = order
		result.Key = r.Ledger.keysOf(writable)
		r.Clock.WakeAfter(timer.AtOnce)
	}

	splitting := shouldSplit(r, demand)
	r.Status = r.Status.DeepCopy()
	if splitting && r.Status == nil {
		r.Status = &v1alpha1.TrafficStatus{HTTPRoute: r.Spec.HTTPRoute, Service: r.Spec.Service}
	}
	if r.Troubled() && r.Standing.UnderWay {
		r.Clock.WakeAfter(4 * poll)
	}
	if r.Status == nil {
		return result
	}
	if r.Facts.Lingering {
		r.Clock.WakeAfter(poll)
	}

	if splitting {
		sharing{routes: r, revisions: r.revisions(), demand: demand}.shareOut()
		order.Services = services(r)
		noteAcceptance(r)
		r.Status.AdditionalHTTPRoutes = additionalRoutes(r)
	} else {
		r.Status.Groups = nil
		noteAcceptance(r)
	}
	order.Split = r.split()
	// A Service goes only once no request can reach it.
	order.Prune = r.drained()
	result.Status = r.Status
	result.Order = order
	result.Permit = permit(r, demand)
	if !splitting && order.Prune && r.Facts.Split == nil {
		r.Clock.WakeAfter(timer.AtOnce)
		if len(r.Facts.Endpoints) == 0 {
			result.Status = nil
		}
	}
	return result
}

// shouldSplit reports whether the route should be split now.
func shouldSplit(r Routes, demand Demand) bool {
	f, at := r.Workload, demand.At
	switch {
	case r.Spec == nil, f.Missing:
		return false
	case r.Status == nil:
		started := at.RollingState == v1alpha1.Initializing || at.RollingState == v1alpha1.RollingInBatches
		// Whether a route is fit for a split shows only once it has its manifest.
		sound := r.Ledger.allWritten() && !r.Failed() && r.Facts.Pending == ""
		return started && r.Course.CanSplit && f.Held && !r.Course.GoesBack && sound && olderReady(f) > 0
	case r.Status.HTTPRoute != r.Spec.HTTPRoute || r.Status.Service != r.Spec.Service:
		return false
	case r.Facts.Unfit != "" && r.Facts.Split == nil:
		// An unfit route that has lost its split does not get it back, so nothing may wait for that.
		return false
	case r.Course.GoesBack:
		others := f.Pods.Updated.Size + f.Pods.Superseded.Size + f.Pods.Updated.Live + f.Pods.Superseded.Live
		return r.IsSplit() && r.Course.Overlaps && (others > 0 || r.Facts.Lingering)
	default:
		// A newer revision that has no use for the split inherits it all the same, until it is about to move pods.
		moves := demand.AwaitsRoute || at.BatchRollingState != ""
		return r.Course.CanSplit || at.RolloutStrategy == "" || r.IsSplit() && !moves
	}
}

// warnings are kept up to date until the release has an outcome, which they then go on to qualify.
func warnings(r Routes, stored []string) []string {
	var current []string
	switch {
	case !r.Standing.CanFail:
		return stored
	case r.Course.Forgoes:
		current = []string{"traffic is not split, since " + r.Facts.Unfit}
	case r.Spec != nil:
		current = slices.Concat(r.Facts.LeftOut, r.Facts.Untagged)
	}
	if slices.Equal(current, stored) {
		return stored
	}
	// The step's message has been worded already.
	r.Clock.WakeAfter(timer.AtOnce)
	return current
}

// noteAcceptance starts the drain delay. On the way back any verdict will do, since no better route is to come.
func noteAcceptance(r Routes) {
	accepted := r.Facts.Pending == "" && !r.Facts.Rejected
	switch {
	case !r.hasShares():
		r.Status.AcceptedTime = nil
	case r.Status.AcceptedTime == nil && r.Facts.Observed && (accepted || r.Course.GoesBack || !r.IsSplit()):
		r.Status.AcceptedTime = r.Clock.Stamp()
		r.Clock.WakeAfter(max(timer.AtOnce, drainDelay(r.Spec)))
	}
}

// additionalRoutes takes a route into the split as soon as the spec names it, and lets one go once it has drained. The others stay
// split meanwhile.
func additionalRoutes(r Routes) []string {
	routes := sets.New(r.Spec.AdditionalHTTPRoutes...)
	if !r.hasShares() || !r.drained() {
		routes.Insert(r.Status.AdditionalHTTPRoutes...)
	}
	return slices.Sorted(maps.Keys(routes))
}

// services returns one for each revision that has pods or a share, and one for each tag.
func services(r Routes) map[string]string {
	wanted := map[string]string{}
	for name, revision := range r.revisions() {
		wanted[traffic.RevisionService(r.Status.Service, name)] = name
		if revision.ready > 0 && !revision.serves {
			r.Clock.WakeAfter(poll)
		}
	}
	for _, group := range r.Status.Groups {
		for _, share := range group.Revisions {
			name := traffic.RevisionService(r.Status.Service, share.Name)
			if group.Tag != "" {
				name = traffic.TagService(r.Status.Service, group.Tag)
			}
			if wanted[name] == "" {
				wanted[name] = share.Name
			}
		}
	}
	return wanted
}
