package changecontrol

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
)

// plantedBug changes what the real packages are told, or what they answer.
type plantedBug struct {
	misreadsPolicy func(*v1alpha1.RolloutPolicySpec)
	misreads       func(*fleet.Facts)
	restores       func(*v1alpha1.FleetRollout, []budget.Held) (*v1alpha1.FleetRollout, []budget.Held)
	hears          func(*budget.News)
	decides        func(*fleet.Decision, time.Time)
}

func inEachOrder(change func(*fleet.Order)) plantedBug {
	return plantedBug{decides: func(d *fleet.Decision, _ time.Time) {
		for i := range d.Orders {
			change(&d.Orders[i])
		}
	}}
}

func inFloors(change func(*v1alpha1.Floors)) plantedBug {
	return plantedBug{misreadsPolicy: func(spec *v1alpha1.RolloutPolicySpec) {
		if spec.Require != nil {
			change(spec.Require)
		}
	}}
}

func TestPlantedBugsAreCaught(t *testing.T) {
	type spec = v1alpha1.RolloutPolicySpec
	for name, c := range map[string]struct {
		complaint string
		bug       plantedBug
	}{
		"zone claims are ignored":        {"starts outside its windows", plantedBug{misreadsPolicy: func(p *spec) { p.TimeZone.FromClaim = "" }}},
		"freezes are ignored":            {"starts in a freeze", plantedBug{misreadsPolicy: func(p *spec) { p.Freezes = nil }}},
		"the stop switch is ignored":     {"starts under a stop switch", plantedBug{misreadsPolicy: func(p *spec) { p.Suspend = false }}},
		"a plan outlasts its window":     {"starts ", plantedBug{decides: func(d *fleet.Decision, _ time.Time) { d.Expires = time.Time{} }}},
		"the author may approve":         {"without the approval", inFloors(func(f *v1alpha1.Floors) { f.ApproverNotAuthor = false })},
		"a soak has no floor":            {"below a floor", inFloors(func(f *v1alpha1.Floors) { f.MinSuccessTime = nil })},
		"dependencies are ignored":       {"before its dependencies", plantedBug{misreads: func(f *fleet.Facts) { f.Dependencies = nil }}},
		"the stop switch pauses nothing": {"goes on under", inEachOrder(func(o *fleet.Order) { o.Paused = o.Paused && !o.Record.Suspended })},
		"a freed slot wakes nobody":      {"though there is one", plantedBug{hears: func(news *budget.News) { news.Due = nil }}},
		"a deadline runs while nothing may move": {"should not have run", inEachOrder(func(o *fleet.Order) {
			if o.Changed && !o.Start {
				o.Record.Since = o.Record.Since.Add(-time.Hour)
			}
		})},
		"a restart forgets what is in flight": {"over a budget", plantedBug{
			restores: func(r *v1alpha1.FleetRollout, _ []budget.Held) (*v1alpha1.FleetRollout, []budget.Held) { return r, nil },
		}},
		"a restart forgets the queue": {"has waited longer", plantedBug{
			restores: func(r *v1alpha1.FleetRollout, held []budget.Held) (*v1alpha1.FleetRollout, []budget.Held) {
				r.Status.ChangeControl = nil
				return r, held
			},
		}},
		"a rollback waits for the stop switch": {"its rollback waits", plantedBug{decides: func(d *fleet.Decision, _ time.Time) {
			if control := d.Status.ChangeControl; control != nil && len(control.Suspensions) > 0 {
				d.Orders = slices.DeleteFunc(d.Orders, func(o fleet.Order) bool { return o.Start })
			}
		}}},
		"an opening sets no timer": {"though it is open", plantedBug{decides: func(d *fleet.Decision, _ time.Time) {
			if d.RecheckAfter > time.Hour {
				d.RecheckAfter = 0
			}
		}}},
		"a status counts down to an opening": {"writes at rest", plantedBug{decides: func(d *fleet.Decision, now time.Time) {
			for i, h := range d.Status.Holds {
				if h.Kind == v1alpha1.HoldClosed {
					d.Status.Holds[i].Cause += ", in " + h.Until.Sub(now).String()
				}
			}
		}}},
		"a leaver is never removed": {"never finishes", inEachOrder(func(o *fleet.Order) { o.Remove = false })},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(1000) {
				s := newSimulation(seed, c.bug, map[string]int{})
				s.run()
				if strings.Contains(s.complaint, c.complaint) {
					t.Logf("seed %d: %s", seed, s.complaint)
					return
				}
			}
			t.Errorf("no case complains with %q", c.complaint)
		})
	}
}
