package judge_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fleetwave/fleetwave/pkg/judge"
)

var (
	runs = flag.Int("runs", 1000, "how many attempts each row of the simulations has")
	seed = flag.Uint64("seed", 1, "chooses the simulations' random numbers")
)

const (
	intervals = 30
	usualRate = 0.005
)

// world is a fleet and a version. Its zero values are one cluster with 600 and 5,400 requests an interval, and events that come singly.
type world struct {
	ratio    float64
	clusters int
	// traffic scales the requests, and burst is how many events come at a time.
	traffic, burst float64
	outage, unlike bool
	// oneLarge makes the first cluster a hundred times as large, and the only one with bursts.
	oneLarge bool
	// liar makes the first cluster report much traffic and flawless new pods.
	liar bool
}

func (w world) sample(random *rand.Rand, cluster int, inOutage bool) judge.Counts {
	newTotal, oldTotal, rate, burst := 600.0, 5400.0, usualRate, max(1, w.burst)
	if w.traffic > 0 {
		newTotal, oldTotal = newTotal*w.traffic, oldTotal*w.traffic
	}
	switch {
	case w.liar && cluster == 0:
		return judge.Counts{NewTotal: 1e9, OldEvents: 1e7, OldTotal: 1e9}
	case w.unlike:
		// The clusters with most new pods have most errors, so the plain counts show about twice the old rate.
		newTotal = 300 * float64(cluster+1) * 1.8
		oldTotal, rate = 6000-newTotal, 0.001*math.Pow(1.45, float64(cluster))
	case w.oneLarge && cluster == 0:
		newTotal, oldTotal = 100*newTotal, 100*oldTotal
	case w.oneLarge:
		burst = 1
	case inOutage:
		rate *= 20
	}
	events := func(total, rate float64) float64 { return min(total, burst*poisson(random, total*rate/burst)) }
	return judge.Counts{NewEvents: events(newTotal, w.ratio*rate), NewTotal: newTotal, OldEvents: events(oldTotal, rate), OldTotal: oldTotal}
}

func poisson(random *rand.Rand, mean float64) (count float64) {
	for at := random.ExpFloat64(); at < mean; at += random.ExpFloat64() {
		count++
	}
	return count
}

// attempt returns the intervals of the first Fail, be it the pool's or any cluster's own, and of a Pass before it. 0 is never.
func (w world) attempt(t *testing.T, random *rand.Rand, names []string) (failed, passed int) {
	test := judge.Test{Tolerance: 1.5, Clusters: len(names)}
	fleet := map[string]judge.Evidence{}
	outageStart := 1 + random.IntN(intervals-4)
	for interval := 1; interval <= intervals; interval++ {
		inOutage := w.outage && interval >= outageStart && interval < outageStart+5
		failedAlone := false
		for i, name := range names {
			evidence := must(test.Add(fleet[name], minute(interval, w.sample(random, i, inOutage))))
			fleet[name] = evidence
			failedAlone = failedAlone || must(test.Alone(evidence)).Verdict == judge.Fail
		}
		switch verdict := must(test.Pool(fleet)).Verdict; {
		case verdict == judge.Fail:
			return interval, passed
		case failedAlone:
			t.Fatalf("a cluster failed alone at interval %d, but the pool says %s", interval, verdict)
		case verdict == judge.Pass && passed == 0:
			passed = interval
		}
	}
	return 0, passed
}

// outcome is the intervals at which attempts reached one verdict.
type outcome []int

func (o outcome) median() int {
	if len(o) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(o))[len(o)/2]
}

// bound is what an outcome must keep to: a range of percentages, and the latest median if it has one.
type bound struct {
	least, most float64
	median      int
}

func atMost(percent float64) bound              { return bound{most: percent} }
func atLeast(percent float64, median int) bound { return bound{percent, 100, median} }

func (b bound) check(t *testing.T, verdict string, o outcome, attempts int) string {
	percent := 100 * float64(len(o)) / float64(attempts)
	if percent < b.least || percent > b.most || b.median > 0 && o.median() > b.median {
		t.Errorf("%s %.2f%% with a median of %d; want %+v", verdict, percent, o.median(), b)
	}
	return fmt.Sprintf("%s %.2f%%, median %d", verdict, percent, o.median())
}

// TestSimulatedAttemptsKeepToTheirBounds prints the table of docs/judge.md with -v.
func TestSimulatedAttemptsKeepToTheirBounds(t *testing.T) {
	falseAlarms, free := atMost(1), atMost(100)
	for stream, row := range []struct {
		name string
		world
		failed, passed bound
	}{
		{"same version", world{ratio: 1}, falseAlarms, atLeast(99.5, 3)},
		{"same, errors 5 at a time", world{ratio: 1, burst: 5}, falseAlarms, atLeast(97, 7)},
		{"same, both sides in one outage", world{ratio: 1, outage: true}, falseAlarms, atLeast(99.5, 3)},
		{"same, 10 unlike clusters", world{ratio: 1, clusters: 10, unlike: true}, falseAlarms, atLeast(99.5, 2)},
		{"same, 20 small clusters", world{ratio: 1, clusters: 20, traffic: 0.1}, falseAlarms, atLeast(99.5, 2)},
		{"3x errors", world{ratio: 3}, atLeast(99.5, 6), atMost(1)},
		{"3x, one small cluster", world{ratio: 3, traffic: 0.1}, atLeast(22, 0), atMost(2.5)},
		{"3x, 20 small clusters", world{ratio: 3, clusters: 20, traffic: 0.1}, atLeast(99.5, 3), atMost(1)},
		{"2x, one small cluster", world{ratio: 2, traffic: 0.1}, free, atMost(22)},
		{"2x, 20 small clusters", world{ratio: 2, clusters: 20, traffic: 0.1}, atLeast(85, 14), atMost(28)},
		{"3x, about 1 request an interval", world{ratio: 3, traffic: 1.0 / 600}, free, atMost(0)},

		{"at the tolerance", world{ratio: 1.5}, falseAlarms, free},
		{"at the tolerance, errors 5 at a time", world{ratio: 1.5, burst: 5}, falseAlarms, free},
		{"at the tolerance, 20 small clusters", world{ratio: 1.5, clusters: 20, traffic: 0.1}, falseAlarms, free},
		{"same, one small cluster, errors 5 at a time", world{ratio: 1, traffic: 0.1, burst: 5}, falseAlarms, free},
		{"same, 20 small clusters, errors 5 at a time", world{ratio: 1, clusters: 20, traffic: 0.1, burst: 5}, falseAlarms, free},
		{"same, 10 small clusters, one large with bursts", world{ratio: 1, clusters: 11, traffic: 0.1, burst: 20, oneLarge: true}, falseAlarms, free},
		{"3x, 20 small clusters and a liar", world{ratio: 3, clusters: 21, traffic: 0.1, liar: true}, atLeast(99.5, 6), atMost(1)},
		{"at the tolerance, 200 small clusters", world{ratio: 1.5, clusters: 200, traffic: 0.1}, falseAlarms, free},
		{"same, 200 small clusters, errors 5 at a time", world{ratio: 1, clusters: 200, traffic: 0.1, burst: 5}, falseAlarms, free},
	} {
		t.Run(row.name, func(t *testing.T) {
			attempts := *runs
			if row.clusters > 100 {
				attempts /= 10
				if attempts < 1000 {
					t.Skip("the large fleets get a tenth of -runs, and need 1,000")
				}
			}
			random := rand.New(rand.NewPCG(*seed, uint64(stream)))
			names := clusterNames(max(1, row.clusters))
			var failures, passes outcome
			for range attempts {
				failed, passed := row.attempt(t, random, names)
				if failed > 0 {
					failures = append(failures, failed)
				}
				if passed > 0 {
					passes = append(passes, passed)
				}
			}
			t.Log(row.failed.check(t, "failed", failures, attempts), "|", row.passed.check(t, "passed", passes, attempts))
		})
	}
}
