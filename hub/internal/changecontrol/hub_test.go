package changecontrol

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

const workers = 4

// hub is what the controller has in memory.
type hub struct {
	upAt time.Time
	// changes counts those to policies, and read is what it was when the book was made.
	changes, read int
	book          *policy.Book
	// clusters is nil if they have to be read again.
	clusters map[string]*clusterv1.ManagedCluster
	// ledger is nil until a pass needs one.
	ledger *budget.Ledger
	// rules are those of the last pass.
	rules  budget.Rules
	passes int
}

func (h *hub) readyAt(r *rollout) time.Time {
	if !r.wakeAt.IsZero() && r.wakeAt.Before(h.upAt) {
		return h.upAt
	}
	return r.wakeAt
}

// restart loses the ledger, the queue and the passes that are under way.
func (s *simulation) restart(downFor time.Duration) {
	s.tell("the hub restarts in %s", downFor)
	s.reachIf(s.hub.passes > 0, "restart")
	s.hub.ledger = nil
	s.hub.upAt = s.now.Add(downFor)
	for _, r := range s.rollouts {
		r.pass = nil
	}
	s.wakeAll()
}

// work has the workers plan and write in any order, until nothing more is due.
func (s *simulation) work() {
	for s.complaint == "" {
		var ready, writing []*rollout
		busy := 0
		for _, r := range s.rollouts {
			switch at := s.hub.readyAt(r); {
			case r.pass != nil && !s.now.Before(r.pass.writesAt):
				writing = append(writing, r)
				busy++
			case r.pass == nil && !at.IsZero() && !s.now.Before(at):
				ready = append(ready, r)
			}
		}
		switch {
		case len(ready) > 0 && (busy == 0 || busy < workers && s.oneIn(2)):
			s.begin(oneOf(s, ready...))
		case len(writing) > 0:
			s.finish(oneOf(s, writing...))
		default:
			return
		}
	}
}

func (s *simulation) finishPasses() {
	for _, r := range s.rollouts {
		if r.pass != nil {
			s.finish(r)
		}
	}
}

// readRules makes a new book if a policy has changed, and keeps the ledger if the controller's rulebook would.
func (s *simulation) readRules() budget.Rules {
	h := &s.hub
	if h.book == nil || h.read != h.changes {
		var objects []v1alpha1.RolloutPolicy
		for _, p := range s.rules {
			objects = append(objects, p.object())
			if s.bug.misreadsPolicy != nil {
				s.bug.misreadsPolicy(&objects[len(objects)-1].Spec)
			}
		}
		book := policy.NewBook(objects)
		if !book.HasSlots() || h.ledger != nil && book.ReadsNamespaces() && !h.book.ReadsNamespaces() {
			h.ledger = nil
		}
		h.book = book
		h.read = h.changes
	}
	if h.clusters == nil {
		h.clusters = map[string]*clusterv1.ManagedCluster{}
		for _, c := range s.sites {
			h.clusters[c.name] = c.object()
		}
	}
	if h.ledger == nil && h.book.HasSlots() {
		s.fillLedger()
	}
	h.rules = budget.Rules{Book: h.book, Clusters: h.clusters}
	return h.rules
}

func (c *site) object() *clusterv1.ManagedCluster {
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: c.name, Labels: map[string]string{"env": c.env}}}
	if c.region != "" {
		cluster.Labels["region"] = c.region
	}
	if c.zone != "" {
		cluster.Status.ClusterClaims = []clusterv1.ManagedClusterClaim{{Name: zoneClaim, Value: c.zone}}
	}
	return cluster
}

func (s *simulation) subjectOf(r *rollout) policy.Subject {
	subject := policy.Subject{Labels: r.Labels}
	if s.hub.book.ReadsNamespaces() {
		subject.NamespaceLabels = map[string]string{"name": r.Namespace}
	}
	return subject
}

func (s *simulation) fillLedger() {
	s.hub.ledger = budget.NewLedger()
	for _, r := range s.rollouts {
		records := map[string]*fleet.Record{}
		for _, p := range r.places {
			if p.work != nil {
				records[p.name] = p.work.record
			}
		}
		held := fleet.HeldBy(r.FleetRollout, records, v1alpha1.SlotMoving)
		s.overhearRestore(r, held)
		object := r.FleetRollout
		if s.bug.restores != nil {
			object, held = s.bug.restores(object.DeepCopy(), slices.Clone(held))
		}
		s.hub.ledger.Restore(object, s.subjectOf(r), held)
	}
	s.wakeAll()
}

func (s *simulation) amendLedger(r *rollout, amend func(*budget.Ledger, budget.Rules, v1alpha1.RolloutReference) budget.News) {
	if s.hub.ledger == nil {
		return
	}
	s.spread(amend(s.hub.ledger, s.hub.rules, r.Reference()))
}
