// Command replay counts the judge's false alarms on a web server's log in Common Log Format. It splits the requests at random into new
// and old pods, so that every Fail is a false one. An event is a status of 400 or more.
package main

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/fleetwave/fleetwave/pkg/judge"
)

const (
	intervals = 30
	newShare  = 0.1
)

var entry = regexp.MustCompile(`^(\S+) \S+ \S+ \[([^]]+)\] ".*?" (\d{3}) `)

type request struct {
	client string
	event  bool
}

// split is how requests are shared out. With sticky, all of one client's go to the same cluster and side.
type split struct {
	clusters  int
	sticky    bool
	tolerance float64
}

type route struct {
	cluster int
	isNew   bool
}

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 10000, "attempts for each way to split")
	length := flag.Duration("interval", time.Hour, "the length of an interval")
	flag.Parse()
	if flag.NArg() != 1 || *runs < 1 || *length <= 0 {
		log.Fatal("usage: replay [-runs N] [-interval DURATION] LOG")
	}
	file, err := os.Open(flag.Arg(0))
	if err == nil {
		err = report(os.Stdout, file, *length, *runs)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func report(out io.Writer, from io.Reader, length time.Duration, runs int) error {
	history, err := read(out, from, length)
	if err != nil {
		return err
	}
	if len(history) < intervals {
		return fmt.Errorf("the log has requests in %d intervals, but an attempt takes %d", len(history), intervals)
	}
	for stream, s := range []split{
		{1, false, 1.5}, {10, false, 1.5}, {1, false, 1}, {10, false, 1}, {1, true, 1.5}, {10, true, 1.5}, {1, true, 1}, {10, true, 1},
	} {
		random := rand.New(rand.NewPCG(1, uint64(stream)))
		verdicts := map[judge.Verdict]float64{}
		for range runs {
			verdict, err := s.attempt(random, history[random.IntN(len(history)-intervals+1):][:intervals])
			if err != nil {
				return err
			}
			verdicts[verdict] += 100 / float64(runs)
		}
		fmt.Fprintf(out, "%+v: failed %.2f%%, passed %.2f%%\n", s, verdicts[judge.Fail], verdicts[judge.Pass])
	}
	return nil
}

// read returns the requests of each interval that has some, in the order of time.
func read(out io.Writer, from io.Reader, length time.Duration) (history [][]request, err error) {
	byStart := map[int64][]request{}
	var requests, skipped int
	lines := bufio.NewScanner(from)
	for lines.Scan() {
		fields := entry.FindStringSubmatch(lines.Text())
		if fields == nil {
			skipped++
			continue
		}
		at, err := time.Parse("02/Jan/2006:15:04:05 -0700", fields[2])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", requests+skipped+1, err)
		}
		requests++
		start := at.Truncate(length).UnixNano()
		byStart[start] = append(byStart[start], request{client: fields[1], event: fields[3] >= "400"})
	}
	for _, start := range slices.Sorted(maps.Keys(byStart)) {
		history = append(history, byStart[start])
	}
	fmt.Fprintf(out, "%d requests in %d intervals; %d other lines\n", requests, len(history), skipped)
	return history, lines.Err()
}

// attempt reads on after a Pass.
func (s split) attempt(random *rand.Rand, history [][]request) (judge.Verdict, error) {
	test := judge.Test{Tolerance: s.tolerance, Clusters: s.clusters}
	fleet := map[string]judge.Evidence{}
	routes := map[string]route{}
	var passed judge.Verdict
	for i, requests := range history {
		for cluster, counts := range s.count(random, requests, routes) {
			name := strconv.Itoa(cluster)
			evidence, err := test.Add(fleet[name], judge.Sample{Start: time.Unix(int64(i), 0), End: time.Unix(int64(i+1), 0), Counts: counts})
			if err != nil {
				return "", err
			}
			fleet[name] = evidence
		}
		result, err := test.Pool(fleet)
		if err != nil || result.Verdict == judge.Fail {
			return result.Verdict, err
		}
		if result.Verdict == judge.Pass {
			passed = judge.Pass
		}
	}
	return cmp.Or(passed, judge.Undecided), nil
}

func (s split) count(random *rand.Rand, requests []request, routes map[string]route) []judge.Counts {
	counts := make([]judge.Counts, s.clusters)
	for _, r := range requests {
		to, known := routes[r.client]
		if !known {
			to = route{random.IntN(s.clusters), random.Float64() < newShare}
		}
		if !known && s.sticky {
			routes[r.client] = to
		}
		c := &counts[to.cluster]
		events, total := &c.OldEvents, &c.OldTotal
		if to.isNew {
			events, total = &c.NewEvents, &c.NewTotal
		}
		*total++
		if r.event {
			*events++
		}
	}
	return counts
}
