package promise

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Flight lasts from the write that sends a cluster an attempt until the pods of that attempt are all Ready, or it has failed or been
// replaced. The hub hears of that later, so flights that overlap here have overlapped for the hub too. An attempt with no workload
// has no flight.
type Flight struct {
	Rollout, Cluster string
	Attempt          v1alpha1.Attempt
	// From and Until are versions of the fleet's etcd. Until is the highest possible while the flight lasts.
	From, Until uint64
	// Seen is when the watcher heard of the start.
	Seen time.Time
}

// Flights are in the order of their starts.
type Flights []Flight

// MostClusters returns the highest number of some clusters that were in flight at once.
func (f Flights) MostClusters(among ...string) int {
	return f.most(among, func(flight Flight) string { return flight.Cluster })
}

// MostRollouts returns the highest number of rollouts that were in flight on a cluster at once.
func (f Flights) MostRollouts(cluster string) int {
	return f.most([]string{cluster}, func(flight Flight) string { return flight.Rollout })
}

func (f Flights) most(clusters []string, counted func(Flight) string) (most int) {
	for _, started := range f {
		atOnce := sets.New[string]()
		for _, other := range f {
			if slices.Contains(clusters, other.Cluster) && other.From <= started.From && started.From < other.Until {
				atOnce.Insert(counted(other))
			}
		}
		most = max(most, atOnce.Len())
	}
	return most
}

// Of returns the flights of one attempt of a rollout.
func (f Flights) Of(rollout string, attempt int64) Flights {
	return slices.DeleteFunc(slices.Clone(f), func(one Flight) bool { return one.Rollout != rollout || one.Attempt.Number != attempt })
}

func (w *Watcher) noteFlights(e event) {
	for name, r := range w.rollouts {
		for cluster, flight := range r.flying {
			if d := r.sent[cluster]; d == nil || !d.inFlight() || d.Attempt != flight.Attempt {
				flight.Until = e.version
				r.flights = append(r.flights, flight)
				delete(r.flying, cluster)
			}
		}
		for cluster, d := range r.sent {
			if _, flying := r.flying[cluster]; d.inFlight() && !flying {
				r.flying[cluster] = Flight{
					Rollout: name.Name, Cluster: cluster, Attempt: d.Attempt, From: e.version, Until: math.MaxUint64, Seen: e.seen,
				}
			}
		}
	}
}

func (d *dispatch) inFlight() bool { return !d.healthy && d.Failure == "" }

func (w *Watcher) flightsIn(namespace string) (flights Flights) {
	for name, r := range w.rollouts {
		if name.Namespace == namespace {
			flights = slices.AppendSeq(append(flights, r.flights...), maps.Values(r.flying))
		}
	}
	slices.SortFunc(flights, func(a, b Flight) int { return cmp.Compare(a.From, b.From) })
	return flights
}
