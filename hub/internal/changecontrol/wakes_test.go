package changecontrol

import (
	"slices"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
)

// These are the controller's watches. Nothing else brings a rollout a pass, but for the referee's test of one that is at rest.

// wake keeps the earliest time, as the controller's queue does.
func (s *simulation) wake(r *rollout, after time.Duration) {
	if at := s.now.Add(after); r.wakeAt.IsZero() || at.Before(r.wakeAt) {
		r.wakeAt = at
	}
}

func (s *simulation) wakeAll() {
	for _, r := range s.rollouts {
		s.wake(r, 0)
	}
}

func (s *simulation) policiesChanged() {
	s.hub.changes++
	s.wakeAll()
}

func (s *simulation) clustersChanged() {
	s.hub.clusters = nil
	for _, r := range s.rollouts {
		r.decided = nil
	}
	s.wakeAll()
}

// stored is for any write to a FleetRollout.
func (s *simulation) stored(r *rollout) {
	r.version++
	for _, other := range s.rollouts {
		if slices.ContainsFunc(other.Spec.DependsOn, func(entry v1alpha1.Dependency) bool { return entry.Name == r.Name }) {
			s.wake(other, 0)
		}
	}
}

// edited is for a write to anything but its status.
func (s *simulation) edited(r *rollout) {
	s.stored(r)
	s.wake(r, 0)
}

func (s *simulation) editSpec(r *rollout, edit func()) {
	depended := len(r.Spec.DependsOn) > 0
	edit()
	s.tell("%s: wants %s, paused %t, dependsOn %v", r.Name, r.wanted, r.Spec.Paused, r.Spec.DependsOn)
	r.Generation++
	s.edited(r)
	for _, other := range s.rollouts {
		if len(other.Spec.DependsOn) > 0 && (depended || len(r.Spec.DependsOn) > 0) {
			s.wake(other, 0)
		}
	}
}

func (s *simulation) spread(news budget.News) {
	if s.bug.hears != nil {
		s.bug.hears(&news)
	}
	for _, due := range news.Due {
		s.wake(s.find(due.Name), 0)
	}
	for _, outdated := range news.Outdated {
		s.wake(s.find(outdated.Name), time.Second+time.Duration(len(news.Outdated))*200*time.Millisecond)
	}
}
