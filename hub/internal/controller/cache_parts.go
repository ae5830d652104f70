package controller

import (
	"bytes"
	"encoding/json"
	"hash/maphash"
	"reflect"
	"runtime"
	"sync"
	"unsafe"
	"weak"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

// pool finds a slice that is in memory already. It keeps none there itself.
type pool[T any] struct {
	// slices has a pooled[T] for each hash.
	slices sync.Map
}

type pooled[T any] struct {
	first  weak.Pointer[T]
	length int
}

// share returns an equal slice if there is one, and otherwise remembers this one. Neither may be changed afterwards.
func (p *pool[T]) share(hash uint64, slice []T, equal func(a, b []T) bool) []T {
	if len(slice) == 0 {
		return slice
	}
	found, _ := p.slices.Load(hash)
	known, _ := found.(pooled[T])
	if first := known.first.Value(); first != nil {
		if other := unsafe.Slice(first, known.length); equal(other, slice) {
			return other
		}
	}
	entry := pooled[T]{first: weak.Make(&slice[0]), length: len(slice)}
	p.slices.Store(hash, entry)
	runtime.AddCleanup(&slice[0], func(hash uint64) { p.slices.CompareAndDelete(hash, entry) }, hash)
	return slice
}

// partPools lets the works of clusters that have several hold what they have in common once. Those are too large to share only with
// the rollout's last: an update has two revisions in the fleet, and clusters that joined at different times are split differently.
type partPools struct {
	seed      maphash.Seed
	raws      pool[byte]
	manifests pool[workv1.Manifest]
	configs   pool[workv1.ManifestConfigOption]
	statuses  pool[workv1.ManifestCondition]
}

func newPartPools() *partPools { return &partPools{seed: maphash.MakeSeed()} }

func (p *partPools) share(work *workv1.ManifestWork) {
	manifests := work.Spec.Workload.Manifests
	var all uint64
	for i := range manifests {
		hash := maphash.Bytes(p.seed, manifests[i].Raw)
		manifests[i].Raw = p.raws.share(hash, manifests[i].Raw, bytes.Equal)
		all = maphash.Comparable(p.seed, [2]uint64{all, hash})
	}
	work.Spec.Workload.Manifests = p.manifests.share(all, manifests, deepEqual)
	work.Spec.ManifestConfigs = shareByJSON(&p.configs, p.seed, work.Spec.ManifestConfigs)

	statuses := work.Status.ResourceStatus.Manifests
	for _, status := range statuses {
		for i := range status.Conditions {
			// Nothing reads it, and it is all that sets most clusters apart.
			status.Conditions[i].LastTransitionTime = metav1.Time{}
		}
	}
	work.Status.ResourceStatus.Manifests = shareByJSON(&p.statuses, p.seed, statuses)
}

func shareByJSON[T any](p *pool[T], seed maphash.Seed, slice []T) []T {
	// What was read from JSON can be written as JSON.
	raw, _ := json.Marshal(slice)
	return p.share(maphash.Bytes(seed, raw), slice, deepEqual)
}

func deepEqual[T any](a, b []T) bool { return reflect.DeepEqual(a, b) }
