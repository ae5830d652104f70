package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/fleetwave/fleetwave/hack/internal/fleet"
	"github.com/fleetwave/fleetwave/hack/internal/trial"
)

const handoffRounds = 10

// HandoffResult has the gaps from one cluster's last pod being Ready to the next cluster's first pod being created.
type HandoffResult struct {
	WithReleases    Spread `json:"withReleases"`
	WithoutReleases Spread `json:"withoutReleases"`
}

// Handoff releases to three clusters of real API servers, one at a time.
func Handoff(ctx context.Context, sandbox fleet.Options) (result HandoffResult, err error) {
	sandbox.Clusters = 3
	err = fleet.Borrow(ctx, sandbox, func(dir fleet.Dir) error {
		t, err := trial.Start(ctx, string(dir), sandbox.Clusters)
		if err != nil {
			return err
		}
		result.WithReleases, err = timeHandoffs(ctx, t, false)
		if err != nil {
			return err
		}
		result.WithoutReleases, err = timeHandoffs(ctx, t, true)
		return err
	})
	return result, err
}

func timeHandoffs(ctx context.Context, t *trial.Trial, whole bool) (Spread, error) {
	var gaps []time.Duration
	// Round 0 installs the application or changes the mode, and is not timed.
	for round := range handoffRounds + 1 {
		version := trial.Version{Image: fmt.Sprintf("%s%t-%d", imagePrefix, whole, round), Deadline: time.Minute, Whole: whole}
		if err := t.Release(ctx, version, func(string) {}); err != nil {
			return Spread{}, err
		}
		if round > 0 {
			gaps = append(gaps, handoffs(t, version.Image)...)
		}
	}
	return spreadOf(gaps), nil
}

func handoffs(t *trial.Trial, image string) []time.Duration {
	firstCreated := map[string]time.Time{}
	lastReady := map[string]time.Time{}
	for _, pod := range t.Pods() {
		if pod.Image != image {
			continue
		}
		if firstCreated[pod.Cluster].IsZero() {
			firstCreated[pod.Cluster] = pod.CreatedAt
		}
		if pod.ReadyAt.After(lastReady[pod.Cluster]) {
			lastReady[pod.Cluster] = pod.ReadyAt
		}
	}
	var gaps []time.Duration
	for i, next := range t.Clusters[1:] {
		gaps = append(gaps, firstCreated[next].Sub(lastReady[t.Clusters[i]]))
	}
	return gaps
}
