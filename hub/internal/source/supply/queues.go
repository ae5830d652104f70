package supply

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/build"
	"github.com/fleetwave/fleetwave/hub/internal/source/remote"
	"github.com/fleetwave/fleetwave/hub/internal/source/resolve"
)

// These bound the hub's memory, however many rollouts change at once. A build is one rendering, so a rollout with many keeps no other
// waiting.
const (
	parallelFetches = 8
	parallelBuilds  = 1
)

var (
	fetches = counter("fetches", "Downloads of a chart or an artifact, by result: Succeeded, or the cause of the fault.")
	builds  = counter("builds", "Renderings of a chart and builds of an artifact, by result: Succeeded, or the cause of the fault.")
)

func counter(name, help string) *prometheus.CounterVec {
	return prometheus.NewCounterVec(prometheus.CounterOpts{Name: "fleetwave_source_" + name + "_total", Help: help}, []string{"result"})
}

// Collector counts the fetches and the builds of this process.
func Collector() prometheus.Collector {
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		fetches.Collect(out)
		builds.Collect(out)
	})
}

// queue lets callers go in the order in which they came, and counts how each ended.
type queue struct {
	slots   *semaphore.Weighted
	counter *prometheus.CounterVec
}

func inTurn[Result any](ctx context.Context, q queue, do func() (Result, error)) (result Result, err error) {
	if err := q.slots.Acquire(ctx, 1); err != nil {
		return result, err
	}
	defer q.slots.Release(1)
	result, err = do()
	switch {
	case ctx.Err() != nil:
	case err != nil:
		q.counter.WithLabelValues(string(faultOf(err).Cause)).Inc()
	default:
		q.counter.WithLabelValues("Succeeded").Inc()
	}
	return result, err
}

type fetchQueue struct {
	queue
	fetcher resolve.Fetcher
}

func newFetchQueue(fetcher resolve.Fetcher) fetchQueue {
	return fetchQueue{queue{semaphore.NewWeighted(parallelFetches), fetches}, fetcher}
}

func (q fetchQueue) Chart(ctx context.Context, chart remote.Chart, access remote.Access) (source.Archive, error) {
	return inTurn(ctx, q.queue, func() (source.Archive, error) { return q.fetcher.Chart(ctx, chart, access) })
}

func (q fetchQueue) Artifact(ctx context.Context, address string, access remote.Access) (source.Archive, error) {
	return inTurn(ctx, q.queue, func() (source.Archive, error) { return q.fetcher.Artifact(ctx, address, access) })
}

type buildQueue struct {
	queue
	builder resolve.Builder
}

func newBuildQueue(builder resolve.Builder) buildQueue {
	return buildQueue{queue{semaphore.NewWeighted(parallelBuilds), builds}, builder}
}

func (q buildQueue) Chart(ctx context.Context, archive source.Archive, release build.Release) (build.Result, error) {
	return inTurn(ctx, q.queue, func() (build.Result, error) { return q.builder.Chart(ctx, archive, release) })
}

func (q buildQueue) Artifact(ctx context.Context, archive source.Archive, path string) (build.Result, error) {
	return inTurn(ctx, q.queue, func() (build.Result, error) { return q.builder.Artifact(ctx, archive, path) })
}
