package bench

import (
	"bytes"
	"context"
	"fmt"
	"slices"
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

func hasTag(manifest workv1.Manifest, tag string) bool {
	return bytes.Contains(manifest.Raw, []byte(imagePrefix+tag))
}

// hear looks at every manifest, since a released workload's new image is at first only in its BatchRelease.
func (s *starts) hear(work *workv1.ManifestWork) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isNext := func(manifest workv1.Manifest) bool { return hasTag(manifest, nextTag) }
	if !s.works.Has(work.UID) && slices.ContainsFunc(work.Spec.Workload.Manifests, isNext) {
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
