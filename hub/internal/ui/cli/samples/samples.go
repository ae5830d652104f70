// Package samples reads a history of counts from CSV or from Prometheus, and replays it through the judge.
package samples

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/fleetwave/fleetwave/pkg/judge"
)

const (
	maxBytes = 32 << 20
	// maxCells bounds the clusters times the intervals, since a replay pools every cluster at every interval.
	maxCells = 1_000_000
	maxName  = 253
)

// Row is what one cluster counted in the interval that ends at Time.
type Row struct {
	Time    time.Time
	Cluster string
	judge.Counts
}

// place has a time in UTC, so that equal times are equal keys.
type place struct {
	time    time.Time
	cluster string
}

func (r Row) validate() error {
	switch {
	case r.Cluster == "":
		return errors.New("cluster is empty")
	case len(r.Cluster) > maxName:
		return fmt.Errorf("cluster is longer than %d bytes", maxName)
	case strings.ContainsFunc(r.Cluster, unicode.IsControl):
		return fmt.Errorf("cluster %.40q has a line end or another control character", r.Cluster)
	case r.Time.Year() < 0 || r.Time.Year() > 9999:
		return errors.New("time is outside the years 0 to 9999")
	default:
		return r.Validate()
	}
}

// extent is the clusters and times that have been seen.
type extent struct {
	clusters map[string]bool
	times    map[time.Time]bool
}

func newExtent() extent { return extent{map[string]bool{}, map[time.Time]bool{}} }

func (e extent) add(p place) error {
	e.clusters[p.cluster], e.times[p.time] = true, true
	if len(e.clusters)*len(e.times) > maxCells {
		return fmt.Errorf("%d clusters times %d intervals is more than the limit of %d", len(e.clusters), len(e.times), maxCells)
	}
	return nil
}

func byTime(a, b Row) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Cluster, b.Cluster)) }

// Moment is a result, and the end of the interval that gave it.
type Moment struct {
	At time.Time
	judge.Result
}

// Outcome is how a replay went.
type Outcome struct {
	// Passed is the first Pass, and Failed the first Fail, which ends the replay. Each is nil if there was none.
	Passed, Failed *Moment
	// Last is the last interval that was judged.
	Last Moment
}

// Final is the moment that gives the verdict.
func (o Outcome) Final() Moment { return *cmp.Or(o.Failed, o.Passed, &o.Last) }

// Replay judges the rows as one attempt on all their clusters, after each interval. They must be in the order of time.
func Replay(rows []Row, tolerance float64) (Outcome, error) {
	clusters := map[string]bool{}
	// No row says how long its interval is, so all are taken to be as long as the shortest step.
	var length time.Duration
	for i, row := range rows {
		clusters[row.Cluster] = true
		if step := row.Time.Sub(rows[max(0, i-1)].Time); step > 0 && (length == 0 || step < length) {
			length = step
		}
	}
	test := judge.Test{Tolerance: tolerance, Clusters: len(clusters)}
	fleet := map[string]judge.Evidence{}
	var outcome Outcome
	for len(rows) > 0 && outcome.Failed == nil {
		end := rows[0].Time
		count := slices.IndexFunc(rows, func(row Row) bool { return row.Time.After(end) })
		if count < 0 {
			count = len(rows)
		}
		for _, row := range rows[:count] {
			evidence, err := test.Add(fleet[row.Cluster], judge.Sample{Start: end.Add(-length), End: end, Counts: row.Counts})
			if err != nil {
				return Outcome{}, fmt.Errorf("%s at %s: %w", row.Cluster, end.Format(time.RFC3339Nano), err)
			}
			fleet[row.Cluster] = evidence
		}
		rows = rows[count:]
		result, err := test.Pool(fleet)
		if err != nil {
			return Outcome{}, err
		}
		outcome.note(Moment{end, result})
	}
	return outcome, nil
}

func (o *Outcome) note(now Moment) {
	o.Last = now
	if now.Verdict == judge.Fail {
		o.Failed = &now
	} else if now.Verdict == judge.Pass && o.Passed == nil {
		o.Passed = &now
	}
}
