package controller

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// memory is what the reconciler keeps of one rollout between passes. It saves work, and a restart needs none of it.
type memory struct {
	// small is read by the queue. All else belongs to the one worker that has the rollout.
	small atomic.Bool
	pace
	// works are those of the last pass, by cluster, and parsed are the revisions that it used.
	works  map[string]*sentWork
	parsed map[parsedKey]*parsedRevision
	// sharedChecked has the clusters in which another work shares its data, and when that was last seen.
	sharedChecked map[string]time.Time
	// resumeAt is the order or write to begin with, so that clusters whose writes fail cannot keep the rest from their turn.
	resumeAt int
}

// resumeAfter makes the next pass begin after the items of one that failed.
func (m *memory) resumeAfter(taken int, err error) {
	if m.resumeAt += taken; err == nil {
		m.resumeAt = 0
	}
}

func rotated[T any](items []T, by int) []T {
	if by %= max(1, len(items)); by == 0 {
		return items
	}
	return slices.Concat(items[by:], items[:by])
}

type memories struct {
	mu        sync.Mutex
	byRollout map[types.NamespacedName]*memory
}

func (m *memories) of(rollout types.NamespacedName) *memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byRollout[rollout] == nil {
		m.byRollout[rollout] = &memory{sharedChecked: map[string]time.Time{}}
	}
	return m.byRollout[rollout]
}

func (m *memories) forget(rollout types.NamespacedName) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.byRollout, rollout)
}
