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
	runs      = flag.Int("runs", 1000, "how many attempts each row of the simulations has")
	largeRuns = flag.Int("large-runs", 0, "the same for the rows with over 100 clusters, which are slow")
	seed      = flag.Uint64("seed", 1, "chooses the simulations' random numbers")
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
		// The clusters with most new pods have most errors, so the plain counts show over twice the old rate.
		newTotal = 540 * float64(cluster+1)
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
	// strict allows nothing for chance. Otherwise a percentage may be off by three standard errors, so that any seed will do.
	strict bool
}

func atMost(percent float64) bound { return bound{most: percent} }
func atLeast(percent float64, median int) bound {
	return bound{least: percent, most: 100, median: median}
}

func (b bound) check(t *testing.T, verdict string, o outcome, attempts int) string {
	chance := func(percent float64) float64 {
		if b.strict {
			return 0
		}
		return 3 * math.Sqrt(max(10, percent*(100-percent))/float64(attempts))
	}
	percent := 100 * float64(len(o)) / float64(attempts)
	if percent < b.least-chance(b.least) || percent > b.most+chance(b.most) || b.median > 0 && o.median() > b.median {
		t.Errorf("%s %.2f%% with a median of %d; want %+v", verdict, percent, o.median(), b)
	}
	return fmt.Sprintf("%s %.2f%%, median %d", verdict, percent, o.median())
}

// TestSimulatedAttemptsKeepToTheirBounds prints the table of docs/judge.md with -v.
func TestSimulatedAttemptsKeepToTheirBounds(t *testing.T) {
	falseAlarms, never, free := bound{most: 1, strict: true}, bound{strict: true}, atMost(100)
	const small = 0.1
	for stream, row := range []struct {
		name string
		world
		failed, passed bound
	}{
		{"same version", world{ratio: 1}, falseAlarms, atLeast(100, 3)},
		{"same, errors 5 at a time", world{ratio: 1, burst: 5}, falseAlarms, atLeast(98.7, 7)},
		{"same, both sides in one outage", world{ratio: 1, outage: true}, falseAlarms, atLeast(100, 3)},
		{"same, 10 unlike clusters", world{ratio: 1, clusters: 10, unlike: true}, falseAlarms, atLeast(100, 2)},
		{"same, 20 small clusters", world{ratio: 1, clusters: 20, traffic: small}, falseAlarms, atLeast(100, 2)},
		{"3x errors", world{ratio: 3}, atLeast(100, 6), atMost(0.1)},
		{"3x, one small cluster", world{ratio: 3, traffic: small}, atLeast(25, 0), atMost(1.3)},
		{"3x, 20 small clusters", world{ratio: 3, clusters: 20, traffic: small}, atLeast(100, 3), atMost(0.3)},
		{"2x, one small cluster", world{ratio: 2, traffic: small}, atLeast(0.9, 0), atMost(19)},
		{"2x, 20 small clusters", world{ratio: 2, clusters: 20, traffic: small}, atLeast(89, 15), atMost(28)},
		{"3x, about 1 request an interval", world{ratio: 3, traffic: 1.0 / 600}, free, never},

		{"1.5x", world{ratio: 1.5}, falseAlarms, free},
		{"1.5x, errors 5 at a time", world{ratio: 1.5, burst: 5}, atMost(1), free},
		{"1.5x, 20 small clusters", world{ratio: 1.5, clusters: 20, traffic: small}, falseAlarms, free},
		{"same, one small cluster, 5 at a time", world{ratio: 1, traffic: small, burst: 5}, falseAlarms, free},
		{"same, 20 small clusters, 5 at a time", world{ratio: 1, clusters: 20, traffic: small, burst: 5}, falseAlarms, free},
		{"same, one large cluster has bursts", world{ratio: 1, clusters: 11, traffic: small, burst: 20, oneLarge: true}, falseAlarms, free},
		{"3x, 20 small clusters and a liar", world{ratio: 3, clusters: 21, traffic: small, liar: true}, atLeast(100, 4), atMost(0.3)},
		{"3x, errors 5 at a time", world{ratio: 3, burst: 5}, free, atMost(5)},
		{"1.5x, 20 small clusters, 5 at a time", world{ratio: 1.5, clusters: 20, traffic: small, burst: 5}, atMost(1), free},
		{"1.5x, 200 small clusters", world{ratio: 1.5, clusters: 200, traffic: small}, falseAlarms, free},
		{"same, 1,000 small clusters, 5 at a time", world{ratio: 1, clusters: 1000, traffic: small, burst: 5}, falseAlarms, free},
	} {
		attempts := *runs
		if row.clusters > 100 {
			attempts = *largeRuns
		}
		if attempts == 0 {
			continue
		}
		t.Run(row.name, func(t *testing.T) {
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
