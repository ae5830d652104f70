package controller

import (
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetwave/fleetwave/hub/internal/work"
)

// memory is what the reconciler keeps of one rollout between passes. It saves work, and a restart needs none of it.
type memory struct {
	// small is read by the queue. All else belongs to the one worker that has the rollout.
	small    atomic.Bool
	pace     pace
	memo     work.Memo
	deletion deletion
}

// deletion is when the hub first saw that a rollout is being deleted.
type deletion struct {
	uid  types.UID
	seen time.Time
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
