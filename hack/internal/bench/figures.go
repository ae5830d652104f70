// Package bench measures Fleetwave's own programs on sandboxes that it starts. docs/performance.md has the method.
package bench

import (
	"math"
	"slices"
	"time"
)

// Spread sums up several timings.
type Spread struct {
	MedianMs float64 `json:"medianMs"`
	LeastMs  float64 `json:"leastMs"`
	MostMs   float64 `json:"mostMs"`
	Samples  int     `json:"samples"`
}

func spreadOf(times []time.Duration) Spread {
	slices.Sort(times)
	n := len(times)
	return Spread{MedianMs: ms((times[(n-1)/2]+times[n/2])/2, 1), LeastMs: ms(times[0], 1), MostMs: ms(times[n-1], 1), Samples: n}
}

// ratio is rounded to three decimals. JSON has no infinity, so over nothing it is 0.
func ratio[N int | uint64 | float64 | time.Duration](a, b N) float64 {
	if b == 0 {
		return 0
	}
	return math.Round(float64(a)/float64(b)*1000) / 1000
}

func seconds(d time.Duration) float64 { return ratio(d, time.Second) }

func ms(d time.Duration, over int) float64 { return ratio(d, time.Duration(over)*time.Millisecond) }

func megabytes(bytes uint64) float64 { return math.Round(ratio(bytes, 1<<20)) }
