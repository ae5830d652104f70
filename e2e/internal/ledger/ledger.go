// Package ledger records every change to some kinds in one cluster, so that a spec can tell what came first, and what was made twice.
package ledger

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
)

// Write is one change to an object. A sandbox has one etcd, so versions order those of all kinds.
type Write struct {
	Type       watch.EventType
	Kind, Name string
	UID        types.UID
	Labels     map[string]string
	Version    uint64
}

// Ledger has the writes to an app's objects: those in its namespace, and those with its name in theirs.
type Ledger struct {
	mu     sync.Mutex
	writes []Write
	// ended has the kinds whose watches have ended, and left a gap.
	ended []string
}

// Keep records the kinds of some objects until the spec ends.
func Keep(cluster, app string, kinds ...client.Object) *Ledger {
	GinkgoHelper()
	l, c := &Ledger{}, bed.Fleet.Clusters[cluster]
	ctx, cancel := context.WithCancel(bed.Ctx)
	DeferCleanup(func() { cancel() })
	for _, object := range kinds {
		kind, err := c.GroupVersionKindFor(object)
		Expect(err).NotTo(HaveOccurred())
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		watcher, err := c.Watch(ctx, list)
		Expect(err).NotTo(HaveOccurred())
		go l.record(app, kind, watcher)
	}
	return l
}

func (l *Ledger) record(app string, kind schema.GroupVersionKind, watcher watch.Interface) {
	for event := range watcher.ResultChan() {
		object, ok := event.Object.(*metav1.PartialObjectMetadata)
		if !ok || object.Namespace != app && !strings.Contains(object.Name, app) {
			continue
		}
		version, err := strconv.ParseUint(object.ResourceVersion, 10, 64)
		if err != nil {
			break
		}
		l.mu.Lock()
		l.writes = append(l.writes, Write{event.Type, kind.Kind, object.Name, object.UID, object.Labels, version})
		l.mu.Unlock()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = append(l.ended, kind.Kind)
}

// Writes returns those of some kinds, or with none of all, in order.
func (l *Ledger) Writes(kinds ...string) []Write {
	GinkgoHelper()
	l.mu.Lock()
	defer l.mu.Unlock()
	Expect(l.ended).To(BeEmpty(), "the ledger has a gap")
	writes := slices.DeleteFunc(slices.Clone(l.writes), func(e Write) bool { return len(kinds) > 0 && !slices.Contains(kinds, e.Kind) })
	slices.SortFunc(writes, func(a, b Write) int { return cmp.Compare(a.Version, b.Version) })
	return writes
}

// Remade names the objects that have had more than one UID.
func (l *Ledger) Remade() (names []string) {
	GinkgoHelper()
	uids := map[string]types.UID{}
	for _, e := range l.Writes() {
		name := e.Kind + " " + e.Name
		if cmp.Or(uids[name], e.UID) != e.UID {
			names = append(names, name)
		}
		uids[name] = e.UID
	}
	return names
}
