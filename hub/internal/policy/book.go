package policy

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"

	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// maxClasses bounds what a Book remembers, since a cluster chooses its own claims.
const maxClasses = 10_000

// Book is all the policies of a hub, as of one moment. It may be used by several goroutines.
type Book struct {
	// Policies are sorted by name.
	Policies []*Policy

	mu      sync.Mutex
	classes map[string]*Class
}

// NewBook reads policies, which must not be changed afterwards.
func NewBook(objects []v1alpha1.RolloutPolicy) *Book {
	b := &Book{classes: map[string]*Class{}}
	for i := range objects {
		b.Policies = append(b.Policies, Read(&objects[i]))
	}
	slices.SortFunc(b.Policies, func(x, y *Policy) int { return cmp.Compare(x.Name, y.Name) })
	return b
}

// ReadsNamespaces reports whether a Subject needs its NamespaceLabels.
func (b *Book) ReadsNamespaces() bool {
	return slices.ContainsFunc(b.Policies, (*Policy).ReadsNamespaces)
}

// HasSlots reports whether any policy limits what is in flight.
func (b *Book) HasSlots() bool { return slices.ContainsFunc(b.Policies, (*Policy).HasSlots) }

// Bind returns the policies that select a rollout, or nil if there is none. The clusters are by name.
func (b *Book) Bind(rollout Subject, clusters map[string]*clusterv1.ManagedCluster) *Binding {
	return b.Only(func(p *Policy) bool { return p.Binds(rollout) }, clusters)
}

// Only is Bind for the policies that pass a test.
func (b *Book) Only(test func(*Policy) bool, clusters map[string]*clusterv1.ManagedCluster) *Binding {
	binding := &Binding{book: b, clusters: clusters}
	for _, p := range b.Policies {
		if test(p) {
			binding.policies = append(binding.policies, p)
		}
	}
	if len(binding.policies) == 0 {
		return nil
	}
	return binding
}

// Binding is some of a Book's policies, and the clusters that they may select.
type Binding struct {
	book     *Book
	policies []*Policy
	clusters map[string]*clusterv1.ManagedCluster
}

// ClassOf returns nil for a cluster that no policy selects, and so for any if the Binding is nil. Clusters with the same policies
// and zones get the same pointer.
func (b *Binding) ClassOf(name string) *Class {
	if b == nil {
		return nil
	}
	cluster := b.clusters[name]
	key := make([]byte, 0, 256)
	for _, p := range b.policies {
		if p.Selects(cluster) {
			// With its length, no zone that a cluster gives can pass for further policies.
			zone := p.ownZone(cluster)
			key = append(key, p.Name...)
			key = append(key, 0)
			key = binary.AppendUvarint(key, uint64(len(zone)))
			key = append(key, zone...)
		}
	}
	if len(key) == 0 {
		return nil
	}

	book := b.book
	book.mu.Lock()
	defer book.mu.Unlock()
	if class := book.classes[string(key)]; class != nil {
		return class
	}
	if len(book.classes) >= maxClasses {
		clear(book.classes)
	}
	class := newClass(b.policies, cluster)
	book.classes[string(key)] = class
	return class
}
