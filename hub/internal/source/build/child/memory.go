package child

import (
	"context"
	"fmt"
	"os"
	"runtime/metrics"
	"time"
)

// awaitMemory returns true once more than the limit is used, and false if ctx ends first.
func awaitMemory(ctx context.Context, limit uint64, used func() uint64) bool {
	ticks := time.Tick(pollInterval)
	for used() <= limit {
		select {
		case <-ctx.Done():
			return false
		case <-ticks:
		}
	}
	return true
}

// claimedBytes is the child's own measure, on every system. It shows a large allocation before that is filled.
func claimedBytes() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}

// residentBytes is the parent's measure, since the child's own stands still while its garbage collector waits for a long copy. It leaves
// out the program's file, which both share. It is 0 on systems other than Linux, and once the process has ended.
func residentBytes(pid int) uint64 {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	var size, resident, shared uint64
	if _, err := fmt.Sscan(string(text), &size, &resident, &shared); err != nil {
		return 0
	}
	return (resident - shared) * uint64(os.Getpagesize())
}
