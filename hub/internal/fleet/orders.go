package fleet

import (
	"reflect"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Order is the wanted state of one cluster's work.
type Order struct {
	Cluster string
	Record  Record
	// Start is true if the cluster is sent an attempt that it has not had.
	Start bool
	// Changed is true if the record must be stored, even if what the cluster is sent stays the same.
	Changed bool
	// Refresh is false for a work of a finished earlier attempt, of which only the deleteOption may change.
	Refresh bool
	// Paused holds the cluster's releases.
	Paused bool
	// Expedited drops their timers.
	Expedited bool
	// Soak is how long they watch their pods after success.
	Soak time.Duration
	// Prune drops the objects that only earlier revisions had.
	Prune bool
	// Remove deletes the work.
	Remove bool
	// Closed is true of a cluster that a policy has closed, and that is not in flight. It gets back nothing that a removal has taken.
	Closed bool
}

func ordersFor(a *attempt, members members, removal removal) []Order {
	orders := make([]Order, 0, len(members))
	for _, m := range members {
		if m.record == nil {
			continue
		}
		order := orderFor(a, m)
		order.Remove = removal.due.Has(m.name)
		// A rollback needs no valid spec to remove what only the withdrawn revision had.
		sheds := order.Prune && a.rollsBack()
		if a.invalidSpec == "" || m.inFlight() || order.Changed || sheds {
			orders = append(orders, order)
		}
	}
	return orders
}

func orderFor(a *attempt, m *member) Order {
	// A rollback passes over the clusters that an earlier one has sent back.
	backAlready := a.rollsBack() && m.finished && m.record.Rollback && !a.touched(m)
	ended := a.outcome == v1alpha1.OutcomeCompleted || a.outcome == v1alpha1.OutcomeRolledBack
	order := Order{
		Cluster:   m.name,
		Record:    *m.record,
		Start:     m.started,
		Changed:   !reflect.DeepEqual(m.record, m.Record),
		Paused:    a.paused && !m.finished || m.record.Stopped || m.record.Suspended,
		Expedited: a.expedited() && a.sentTo(m),
		Soak:      a.stages[m.stage].Strategy.Soak,
		Prune:     ended && m.finished && (a.sentTo(m) || backAlready) && !a.putsOffPruning(m),
		Closed:    m.closure != nil && (m.finished || m.left() && !m.inFlight()),
	}
	order.Refresh = a.sentTo(m) || order.Prune || m.inFlight() || m.record.Stopped || m.record.Reverted != m.Record.Reverted ||
		m.record.Suspended || m.Record.Suspended
	order.Record.Stable, order.Record.Baseline = a.stableAndBaseline(m)
	return order
}

// putsOffPruning is true for a closed cluster. The fleet may complete at any hour, and deleting an object is a change like any other.
func (a *attempt) putsOffPruning(m *member) bool {
	return m.Leftovers && m.closure != nil && a.outcome == v1alpha1.OutcomeCompleted
}
