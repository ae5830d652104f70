package bench

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	workv1 "open-cluster-management.io/api/work/v1"
)

// starts records when each work is first seen with nextTag. A pause is another write, but no start.
type starts struct {
	mu    sync.Mutex
	works sets.Set[types.UID]
	seen  []time.Time
}

func hasTag(work *workv1.ManifestWork, tag string) bool {
	return bytes.Contains(work.Spec.Workload.Manifests[0].Raw, []byte(imagePrefix+tag))
}

func (s *starts) hear(work *workv1.ManifestWork) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.works.Has(work.UID) && hasTag(work, nextTag) {
		s.works.Insert(work.UID)
		s.seen = append(s.seen, time.Now())
	}
}

// times are in order.
func (s *starts) times() []time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

func (s *starts) await(ctx context.Context, count int) error {
	err := wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, patience, true, func(context.Context) (bool, error) {
		return len(s.times()) >= count, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for start number %d: %w", count, err)
	}
	return nil
}
