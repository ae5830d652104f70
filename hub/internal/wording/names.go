package wording

import (
	"fmt"
	"strings"
)

// MaxNamed is how many of a long list are named.
const MaxNamed = 5

// Few words a list of any length, as in "a, b, c, d, e and 7 more".
func Few(names []string) string { return SomeOf(names[:min(len(names), MaxNamed)], int32(len(names))) }

// SomeOf words the first names of a list, and counts the others.
func SomeOf(names []string, total int32) string {
	text := strings.Join(names, ", ")
	if more := int(total) - len(names); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}

// Counted words a number of things, as in "1 cluster" and "2 clusters".
func Counted[N int | int32](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
