// Package deadlock finds what would wait for itself, among stages or releases.
package deadlock

// Find returns the first item that is on a cycle, or -1. Each item lists those that it waits for.
func Find(waitsFor [][]int) int {
	for item := range waitsFor {
		seen := make([]bool, len(waitsFor))
		for open := []int{item}; len(open) > 0; open = open[1:] {
			for _, other := range waitsFor[open[0]] {
				if other == item {
					return item
				}
				if !seen[other] {
					seen[other] = true
					open = append(open, other)
				}
			}
		}
	}
	return -1
}
