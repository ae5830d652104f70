package clusterstates

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Alphabet writes one value for each cluster as a letter. A number after a letter repeats it.
type Alphabet[T comparable] struct {
	letters string
	values  []T
}

// NoSet stands for a cluster that is in none of status.running.sets.
const NoSet = -1

// MaxSets is how many of those there are letters for.
const MaxSets = 52

var (
	// Health is for status.stages[].clusterHealth. The empty value is for a cluster that is not counted.
	Health = Alphabet[v1alpha1.Health]{letters: "HDRUN-", values: []v1alpha1.Health{
		v1alpha1.HealthHealthy, v1alpha1.HealthDegraded, v1alpha1.HealthDrifted, v1alpha1.HealthUnreachable, v1alpha1.HealthUnknown, "",
	}}
	// Sets is for status.stages[].clusterSets. Its values are indexes.
	Sets = Alphabet[int]{letters: "-ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", values: numbers(NoSet, MaxSets)}
)

func numbers(from, before int) (all []int) {
	for n := from; n < before; n++ {
		all = append(all, n)
	}
	return all
}

var run = regexp.MustCompile(`([-A-Za-z])([1-9][0-9]{0,6})?`)

// Format needs values that have a letter.
func (a Alphabet[T]) Format(values []T) string {
	var b strings.Builder
	for start, end := 0, 0; start < len(values); start = end {
		for end < len(values) && values[end] == values[start] {
			end++
		}
		b.WriteByte(a.letters[slices.Index(a.values, values[start])])
		if end-start > 1 {
			b.WriteString(strconv.Itoa(end - start))
		}
	}
	return b.String()
}

// Parse returns nil unless the list is well formed, and has just that many clusters.
func (a Alphabet[T]) Parse(list string, clusters int) []T {
	var values []T
	read := 0
	for _, found := range run.FindAllStringSubmatch(list, -1) {
		read += len(found[0])
		n, err := strconv.Atoi(found[2])
		if err != nil {
			n = 1
		}
		letter := strings.Index(a.letters, found[1])
		if letter < 0 || len(values)+n > clusters {
			return nil
		}
		values = append(values, slices.Repeat([]T{a.values[letter]}, n)...)
	}
	if read != len(list) || len(values) != clusters {
		return nil
	}
	return values
}
