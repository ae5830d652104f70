package wording

import (
	"fmt"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Tally words the counts, as in "2 of 5 clusters succeeded, 1 failed, 2 waiting".
func Tally(counts v1alpha1.ClusterCounts) string {
	succeeded := fmt.Sprintf("%d of %d clusters succeeded", counts.Succeeded, counts.Total)
	return strings.Join(append([]string{succeeded}, NotSucceeded(counts)...), ", ")
}

// NotSucceeded words each other state that some cluster is in, as in "1 failed" and "2 waiting".
func NotSucceeded(counts v1alpha1.ClusterCounts) []string {
	var parts []string
	for _, state := range []struct {
		count int32
		word  string
	}{
		{counts.Failed, "failed"},
		{counts.Progressing, "progressing"},
		{counts.Soaking, "soaking"},
		{counts.Waiting, "waiting"},
		{counts.Unreachable, "unreachable"},
		{counts.Skipped, "skipped"},
		{counts.RolledBack, "rolled back"},
		{counts.Untouched, "untouched"},
	} {
		if state.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", state.count, state.word))
		}
	}
	return parts
}
