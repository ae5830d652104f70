package promise

import (
	"slices"
	"time"
)

// Census counts a workload's pods at one moment, by image.
type Census struct {
	// Live pods are not being deleted, and Ready ones are live too. Present ones include those being deleted.
	Live, Ready, Present map[string]int
	// Seen is when the watcher heard of the change.
	Seen time.Time
}

// Sum adds up the counts of all images.
func Sum(counts map[string]int) int {
	sum := 0
	for _, n := range counts {
		sum += n
	}
	return sum
}

// History has a census for each change to a workload's pods.
type History []Census

// Since returns the part from the first pod of an image on.
func (h History) Since(image string) History {
	first := slices.IndexFunc(h, func(c Census) bool { return c.Present[image] > 0 })
	if first < 0 {
		return nil
	}
	return h[first:]
}

// Created returns how many pods of an image there have been.
func (h History) Created(image string) int {
	created := 0
	before := 0
	for _, c := range h {
		created += max(0, c.Present[image]-before)
		before = c.Present[image]
	}
	return created
}

// Series returns one number for each census.
func (h History) Series(count func(Census) int) []int {
	series := make([]int, len(h))
	for i, c := range h {
		series[i] = count(c)
	}
	return series
}

// FewestReady returns the lowest number of Ready pods. The history must not be empty.
func (h History) FewestReady() int {
	return slices.Min(h.Series(func(c Census) int { return Sum(c.Ready) }))
}

// MostLive returns the highest number of live pods. The history must not be empty.
func (h History) MostLive() int {
	return slices.Max(h.Series(func(c Census) int { return Sum(c.Live) }))
}

// FirstWithReady returns the first census with n Ready pods of an image. There must be one.
func (h History) FirstWithReady(image string, n int) Census {
	return h[slices.IndexFunc(h, func(c Census) bool { return c.Ready[image] >= n })]
}
