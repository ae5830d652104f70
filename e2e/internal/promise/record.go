package promise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// event is one write to an API server. A sandbox's servers share an etcd, so resourceVersions order the events of the
// whole fleet, whichever watch delivers first.
type event struct {
	version uint64
	cluster string
	object  client.Object
	deleted bool
	seen    time.Time
}

// recorder collects the events of several watches.
type recorder struct {
	mu      sync.Mutex
	pending []event
	streams []*stream
	err     error
}

// stream is the watch on one kind in one cluster.
type stream struct {
	cluster  string
	client   client.WithWatch
	empty    client.ObjectList
	versions map[types.UID]string
	// latest is the version of the last event. A watch delivers in order, so no earlier one is still to come.
	latest uint64
}

func (s *stream) newList() client.ObjectList { return s.empty.DeepCopyObject().(client.ObjectList) }

// follow records from now until ctx ends. An object that exists already is heard of only when it changes.
func (r *recorder) follow(ctx context.Context, cluster string, c client.WithWatch, empty client.ObjectList) error {
	s := &stream{cluster: cluster, client: c, empty: empty}
	list := s.newList()
	if err := c.List(ctx, list); err != nil {
		return err
	}
	versions, err := versionsIn(list)
	if err != nil {
		return err
	}
	s.versions = versions
	r.streams = append(r.streams, s)
	return r.watch(ctx, s, list.GetResourceVersion())
}

func (r *recorder) add(s *stream, e watch.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e.Type == watch.Error {
		r.err = errors.Join(r.err, fmt.Errorf("watching %s: %w", s.cluster, apierrors.FromObject(e.Object)))
		return
	}
	object := e.Object.(client.Object)
	version, err := strconv.ParseUint(object.GetResourceVersion(), 10, 64)
	r.err = errors.Join(r.err, err)
	r.pending = append(r.pending, event{
		version: version, cluster: s.cluster, object: object, deleted: e.Type == watch.Deleted, seen: time.Now(),
	})
	s.latest = version
	s.versions[object.GetUID()] = object.GetResourceVersion()
	if e.Type == watch.Deleted {
		delete(s.versions, object.GetUID())
	}
}

// drain returns the events up to some moment after it was called, in order and with none missing.
func (r *recorder) drain(ctx context.Context) ([]event, error) {
	// A list carries etcd's present version, whatever its kind.
	list := r.streams[0].newList()
	if err := r.streams[0].client.List(ctx, list, client.Limit(1)); err != nil {
		return nil, err
	}
	cut, err := strconv.ParseUint(list.GetResourceVersion(), 10, 64)
	if err != nil {
		return nil, err
	}
	failures := make([]error, len(r.streams))
	var all sync.WaitGroup
	for i, s := range r.streams {
		all.Go(func() {
			if err := r.catchUp(ctx, s, cut); err != nil {
				failures[i] = fmt.Errorf("waiting for the watch on %T in %s: %w", s.empty, s.cluster, err)
			}
		})
	}
	all.Wait()
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	slices.SortFunc(r.pending, func(a, b event) int { return cmp.Compare(a.version, b.version) })
	n, _ := slices.BinarySearchFunc(r.pending, cut+1, func(e event, version uint64) int { return cmp.Compare(e.version, version) })
	events := r.pending[:n:n]
	r.pending = r.pending[n:]
	return events, r.err
}

// catchUp waits until a stream has delivered every event up to a version. A busy stream shows that by a later event, and a
// quiet one by agreeing with a list.
func (r *recorder) catchUp(ctx context.Context, s *stream, cut uint64) error {
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 30*time.Second, true, func(ctx context.Context) (bool, error) {
		list := s.newList()
		if err := s.client.List(ctx, list); err != nil {
			return false, err
		}
		listed, err := versionsIn(list)
		r.mu.Lock()
		defer r.mu.Unlock()
		return s.latest >= cut || maps.Equal(listed, s.versions), err
	})
}

func versionsIn(list client.ObjectList) (map[types.UID]string, error) {
	versions := map[types.UID]string{}
	return versions, meta.EachListItem(list, func(item runtime.Object) error {
		object := item.(client.Object)
		versions[object.GetUID()] = object.GetResourceVersion()
		return nil
	})
}
