// Package dispatchset writes a set of dispatch numbers in at most a byte for each number that it spans, and far less if
// they come in runs.
//
// Counting from 1, "-" passes over some numbers and "+" takes some, one unless a count follows. So "+40-+3" is 1 to 40
// and 42 to 44. A list of the ranges themselves would take 30 KB for every other cluster of 10,000.
package dispatchset

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Set holds ranges that rise, and do not touch.
type Set []span

type span struct{ first, last int }

// Of returns the set of those numbers that are positive.
func Of(numbers []int) (s Set) {
	for _, n := range slices.Sorted(slices.Values(numbers)) {
		if n > s.Max() {
			s = s.add(n, n)
		}
	}
	return s
}

func (s Set) add(first, last int) Set {
	if len(s) == 0 || first > s.Max()+1 {
		return append(s, span{first, last})
	}
	s[len(s)-1].last = last
	return s
}

// Parse returns the empty set for text that it cannot read.
func Parse(text string) (s Set) {
	for counted := 0; text != ""; {
		sign, rest := text[0], strings.TrimLeft(text[1:], "0123456789")
		count, err := 1, error(nil)
		if digits := text[1 : len(text)-len(rest)]; digits != "" {
			count, err = strconv.Atoi(digits)
		}
		if err != nil || count == 0 || count >= math.MaxInt/2-counted || sign != '+' && sign != '-' {
			return nil
		}
		if sign == '+' {
			s = s.add(counted+1, counted+count)
		}
		counted += count
		text = rest
	}
	return s
}

func (s Set) String() string {
	var text []byte
	write := func(sign byte, count int) {
		if count > 0 {
			text = append(text, sign)
		}
		if count > 1 {
			text = strconv.AppendInt(text, int64(count), 10)
		}
	}
	for i, r := range s {
		write('-', r.first-1-s[:i].Max())
		write('+', r.last-r.first+1)
	}
	return string(text)
}

// Contains reports whether a number is in the set.
func (s Set) Contains(n int) bool {
	i, found := slices.BinarySearchFunc(s, n, func(r span, n int) int { return r.last - n })
	return found || i < len(s) && s[i].first <= n
}

// Max returns the highest number, or 0 if there is none.
func (s Set) Max() int {
	if len(s) == 0 {
		return 0
	}
	return s[len(s)-1].last
}
