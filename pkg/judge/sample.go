package judge

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// maxCount keeps every sum finite.
const maxCount = 1e15

// Counts are events among requests, on each side. They may be fractional, as Prometheus's increase() gives them.
type Counts struct {
	NewEvents float64 `json:"newEvents"`
	NewTotal  float64 `json:"newTotal"`
	OldEvents float64 `json:"oldEvents"`
	OldTotal  float64 `json:"oldTotal"`
}

// Sample is what one cluster counted over one interval.
type Sample struct {
	Start, End time.Time
	Counts
}

// Validate names the count that is negative, not a number, over 1e15, or more than its total.
func (c Counts) Validate() error { return c.within(maxCount) }

func (c Counts) within(limit float64) error {
	if err := checkSide("new", c.NewEvents, c.NewTotal, limit); err != nil {
		return err
	}
	return checkSide("old", c.OldEvents, c.OldTotal, limit)
}

func checkSide(side string, events, total, limit float64) error {
	if err := checkCount(events, limit); err != nil {
		return fmt.Errorf("%sEvents %w", side, err)
	}
	if err := checkCount(total, limit); err != nil {
		return fmt.Errorf("%sTotal %w", side, err)
	}
	if events > total {
		return fmt.Errorf("%sEvents is more than %[1]sTotal: %v in %v", side, events, total)
	}
	return nil
}

func checkCount(count, limit float64) error {
	switch {
	case math.IsNaN(count):
		return errors.New("is NaN")
	case math.IsInf(count, 0):
		return errors.New("is infinite")
	case count < 0:
		return fmt.Errorf("is negative: %v", count)
	case count > limit:
		return fmt.Errorf("is more than %v", limit)
	default:
		return nil
	}
}

func (c Counts) plus(d Counts) Counts {
	return Counts{c.NewEvents + d.NewEvents, c.NewTotal + d.NewTotal, c.OldEvents + d.OldEvents, c.OldTotal + d.OldTotal}
}

// support is the log of the likelihood of the ratio r against r0. Given the number of events, their split between the sides depends on
// nothing else, so neither a cluster's usual rate nor an outage of both sides counts.
func (c Counts) support(r, r0 float64) float64 {
	share := c.NewTotal / (c.NewTotal + c.OldTotal)
	return c.NewEvents*math.Log(r/r0) - (c.NewEvents+c.OldEvents)*math.Log1p((r-r0)*share/(1+(r0-1)*share))
}
