package controller

import (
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
	// sharedChecked is when it last looked for works that share its data.
	sharedChecked time.Time
	// resumeAt is the order to begin with, so that clusters whose writes fail cannot keep the rest from their turn.
	resumeAt int
}

type memories struct {
	mu        sync.Mutex
	byRollout map[types.NamespacedName]*memory
}

func (m *memories) of(rollout types.NamespacedName) *memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byRollout[rollout] == nil {
		m.byRollout[rollout] = &memory{}
	}
	return m.byRollout[rollout]
}

func (m *memories) forget(rollout types.NamespacedName) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.byRollout, rollout)
}
