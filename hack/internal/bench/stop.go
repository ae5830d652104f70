package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hack/internal/fleet"
)

const stopSamples = 5

// StopResult is how soon a stop switch holds a hub that is starting clusters as fast as it can.
type StopResult struct {
	Rules
	Clusters int  `json:"clusters"`
	Rollouts int  `json:"rollouts"`
	Releases bool `json:"releases"`
	// SwitchToLastStart runs from the sending of the policy. A sample is 0 if no start came after that.
	SwitchToLastStart Spread `json:"switchToLastStart"`
	MostStartsAfter   int    `json:"mostStartsAfterTheSwitch"`
}

// Stop throws a stop switch several times during an update, and then lets the update finish.
func Stop(ctx context.Context, sandbox fleet.Options, load Load, rules Rules) (StopResult, error) {
	sandbox.Clusters = 0
	sandbox.Measured = true
	s := &stopping{run: newRun(sandbox, load)}
	s.result = StopResult{Rules: rules, Clusters: load.Clusters, Rollouts: load.Rollouts, Releases: load.Releases}
	err := s.through(ctx, sandbox, s.install, s.begin, s.interrupt, s.complete)
	return s.result, err
}

type stopping struct {
	*run
	result StopResult
}

func (s *stopping) begin(ctx context.Context) error {
	if s.result.Budget != "" {
		if err := s.clusters.hub.Create(ctx, s.result.policy()); err != nil {
			return err
		}
	}
	if _, err := s.settle(ctx); err != nil {
		return err
	}
	s.log.Print("Updating")
	return s.submitAll(ctx, nextTag)
}

// interrupt lets a twentieth of the works start before each sample, which is half of what may be in flight.
func (s *stopping) interrupt(ctx context.Context) error {
	works := s.Clusters * s.Rollouts
	var samples []time.Duration
	for range stopSamples {
		if err := s.clusters.starts.await(ctx, min(works, len(s.clusters.starts.times())+max(1, works/20))); err != nil {
			return err
		}
		sample, err := s.throw(ctx)
		if err != nil {
			return err
		}
		samples = append(samples, sample)
	}
	s.result.SwitchToLastStart = spreadOf(samples)
	return nil
}

// throw creates a policy, as `fleetwave freeze` does, and deletes it once the hub has come to rest.
func (s *stopping) throw(ctx context.Context) (time.Duration, error) {
	freeze := &v1alpha1.RolloutPolicy{ObjectMeta: metav1.ObjectMeta{GenerateName: "stop-"}, Spec: v1alpha1.RolloutPolicySpec{Suspend: true}}
	before, thrown := len(s.clusters.starts.times()), time.Now()
	if err := s.clusters.hub.Create(ctx, freeze); err != nil {
		return 0, err
	}
	if _, err := s.settle(ctx); err != nil {
		return 0, err
	}
	times := s.clusters.starts.times()
	if len(times) == s.Clusters*s.Rollouts {
		return 0, errors.New("every cluster started before the stop switch held; give more --clusters")
	}
	took := max(0, times[len(times)-1].Sub(thrown))
	s.log.Printf("Stopped after %d more starts, in %s", len(times)-before, took.Round(time.Millisecond))
	s.result.MostStartsAfter = max(s.result.MostStartsAfter, len(times)-before)
	return took, s.clusters.hub.Delete(ctx, freeze)
}

func (s *stopping) complete(ctx context.Context) error {
	if err := s.rollouts.await(ctx, s.names...); err != nil {
		return fmt.Errorf("after the last stop switch was taken away: %w", err)
	}
	// With releases, each work is written once more after that.
	if _, err := s.settle(ctx); err != nil {
		return err
	}
	return s.checkWorks(ctx, nextTag)
}
