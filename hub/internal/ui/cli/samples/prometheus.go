package samples

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"github.com/fleetwave/fleetwave/pkg/gate"
	"github.com/fleetwave/fleetwave/pkg/judge"
)

const (
	// maxIntervals is the most points that Prometheus gives for a series.
	maxIntervals = 11_000
	// unlabelled is the cluster of a series that names none.
	unlabelled = "default"
)

// Source is the flags that ask Prometheus for samples.
type Source struct {
	Address          string
	Events, Total    string
	NewPods, OldPods string
	ClusterLabel     string
	Start, End       time.Time
	Interval         time.Duration
}

// Fetch returns the rows in the order of time. One with bad counts is left out, with a warning.
func (s Source) Fetch(ctx context.Context, warn func(error)) ([]Row, error) {
	if err := s.validate(); err != nil {
		return nil, err
	}
	history := gate.History{Guard: &gate.Guard{}, Address: s.Address, Start: s.Start, End: s.End, Interval: s.Interval}
	// The user names the server, and often reaches it by a forwarded port on loopback.
	if err := history.Guard.Set("0.0.0.0/0,::/0"); err != nil {
		return nil, err
	}
	counts := map[place]*judge.Counts{}
	extent := newExtent()
	matchedEvents := false
	for _, q := range []struct {
		flag, query, side, pods string
		into                    func(*judge.Counts) *float64
	}{
		{"total", s.Total, "new", s.NewPods, func(c *judge.Counts) *float64 { return &c.NewTotal }},
		{"total", s.Total, "old", s.OldPods, func(c *judge.Counts) *float64 { return &c.OldTotal }},
		{"events", s.Events, "new", s.NewPods, func(c *judge.Counts) *float64 { return &c.NewEvents }},
		{"events", s.Events, "old", s.OldPods, func(c *judge.Counts) *float64 { return &c.OldEvents }},
	} {
		points, err := s.points(ctx, history, q.query, q.pods, extent)
		if err == nil && len(points) == 0 && q.flag == "total" {
			err = errors.New("the query matched nothing")
		}
		if err != nil {
			return nil, fmt.Errorf("--%s for --%s-pods: %w", q.flag, q.side, err)
		}
		matchedEvents = matchedEvents || q.flag == "events" && len(points) > 0
		for at, value := range points {
			if counts[at] == nil {
				counts[at] = &judge.Counts{}
			}
			*q.into(counts[at]) = value
		}
	}
	// A counter of errors has no series until the first one, but nor has a misspelled name, which would pass any version.
	if !matchedEvents {
		return nil, errors.New("--events matched nothing on either side; if there really were none, end the query with: or vector(0)")
	}
	return usable(counts, warn)
}

func (s Source) validate() error {
	address, err := url.Parse(s.Address)
	switch {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return errors.New("--prometheus must be a URL such as http://localhost:9090")
	case s.NewPods == s.OldPods:
		return errors.New("--new-pods and --old-pods must differ")
	case s.Interval < time.Second || s.Interval%time.Second != 0:
		return errors.New("--interval must be a whole number of seconds, and at least one")
	case s.End.Sub(s.Start) < s.Interval:
		return errors.New("--end must be at least one --interval after --start")
	case s.End.Sub(s.Start)/s.Interval > maxIntervals:
		return fmt.Errorf("there are more than %d intervals from --start to --end; use a longer --interval", maxIntervals)
	default:
		return nil
	}
}

func (s Source) points(ctx context.Context, history gate.History, query, pods string, extent extent) (map[place]float64, error) {
	matrix, err := history.Query(ctx, query, pods)
	if err != nil {
		return nil, err
	}
	points := map[place]float64{}
	for _, series := range matrix {
		cluster := cmp.Or(string(series.Metric[model.LabelName(s.ClusterLabel)]), unlabelled)
		for _, point := range series.Values {
			at := place{point.Timestamp.Time().UTC(), cluster}
			if _, repeated := points[at]; repeated {
				return nil, fmt.Errorf("there are several series for the cluster %s; use sum by (%s)", cluster, s.ClusterLabel)
			}
			if err := extent.add(at); err != nil {
				return nil, err
			}
			points[at] = float64(point.Value)
		}
	}
	return points, nil
}

func usable(counts map[place]*judge.Counts, warn func(error)) ([]Row, error) {
	var rows []Row
	for at, c := range counts {
		// A row of zeros, as "or vector(0)" gives, would count as one more cluster.
		if *c != (judge.Counts{}) {
			rows = append(rows, Row{at.time, at.cluster, *c})
		}
	}
	slices.SortFunc(rows, byTime)
	all := len(rows)
	var first error
	rows = slices.DeleteFunc(rows, func(row Row) bool {
		err := row.validate()
		if err != nil && first == nil {
			first = fmt.Errorf("%s at %s: %w", row.Cluster, row.Time.Format(time.RFC3339), err)
		}
		return err != nil
	})
	if first != nil {
		warn(fmt.Errorf("left out %d of %d samples, first %w", all-len(rows), all, first))
	}
	if len(rows) == 0 {
		return nil, errors.New("no interval has a usable sample")
	}
	return rows, nil
}
