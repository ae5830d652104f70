package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/fleetwave/fleetwave/hack/internal/trial"
)

const (
	handoffClusters = 3
	handoffTarget   = time.Second
)

// measureHandoffs times the gap from one cluster's last pod being Ready to the next cluster's first pod being created.
func measureHandoffs(ctx context.Context, dir string, rounds int, out *log.Logger) error {
	t, err := trial.Start(ctx, dir, handoffClusters)
	if err != nil {
		return err
	}
	out.Printf("From one cluster's last pod Ready to the next cluster's first pod created (target: a median of at most %s)", handoffTarget)
	for _, mode := range []struct {
		name  string
		whole bool
	}{{"releases", false}, {"no-releases", true}} {
		var gaps []time.Duration
		// Round 0 installs the application or changes the mode, and is not timed.
		for round := range rounds + 1 {
			version := trial.Version{Image: fmt.Sprintf("example.com/web:%s-%d", mode.name, round), Deadline: time.Minute, Whole: mode.whole}
			if err := t.Release(ctx, version, func(string) {}); err != nil {
				return err
			}
			if round > 0 {
				gaps = append(gaps, handoffs(t, version.Image)...)
			}
		}
		slices.Sort(gaps)
		median := (gaps[(len(gaps)-1)/2] + gaps[len(gaps)/2]) / 2
		out.Printf("  %-12s median %.2fs, least %.2fs, most %.2fs, of %d", mode.name, median.Seconds(), gaps[0].Seconds(), gaps[len(gaps)-1].Seconds(), len(gaps))
	}
	return nil
}

func handoffs(t *trial.Trial, image string) []time.Duration {
	firstCreated, lastReady := map[string]time.Time{}, map[string]time.Time{}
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
