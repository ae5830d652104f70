package controller

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

// errOvertaken ends a pass whose plan no longer holds. The next one plans again.
var errOvertaken = errors.New("a policy has changed, or a window has closed")

// rulebook has the hub's RolloutPolicies. It is shared by the workers.
type rulebook struct {
	// changes counts the events that may have changed a rule.
	changes atomic.Int64

	mu       sync.Mutex
	versions map[types.UID]policyVersion
	latest   edition
}

type policyVersion struct{ generation, suspendedSince int64 }

func versionOf(object *v1alpha1.RolloutPolicy) policyVersion {
	return policyVersion{generation: object.Generation, suspendedSince: policy.SuspendedSince(object).Unix()}
}

// edition is the policies as one pass has read them.
type edition struct {
	book *policy.Book
	// ledger is nil unless a policy has slots. It lasts from one edition to the next.
	ledger *ledger
	// changes is the rulebook's count from before they were read.
	changes int64
}

func newRulebook() *rulebook { return &rulebook{latest: edition{book: policy.NewBook(nil)}} }

// read also returns the cache's own objects.
func (b *rulebook) read(ctx context.Context, hub client.Reader) (edition, []v1alpha1.RolloutPolicy, error) {
	// Under the lock, no edition can be replaced by an older one.
	b.mu.Lock()
	defer b.mu.Unlock()
	changes := b.changes.Load()
	var list v1alpha1.RolloutPolicyList
	if err := hub.List(ctx, &list, client.UnsafeDisableDeepCopy, client.DisableReadYourWritesConsistency); err != nil {
		return edition{}, nil, fmt.Errorf("listing RolloutPolicies: %w", err)
	}
	versions := make(map[types.UID]policyVersion, len(list.Items))
	for i := range list.Items {
		versions[list.Items[i].UID] = versionOf(&list.Items[i])
	}
	if !maps.Equal(versions, b.versions) {
		b.versions = versions
		b.latest = b.latest.next(policy.NewBook(list.Items))
	}
	b.latest.changes = changes
	return b.latest, list.Items, nil
}

func (e edition) next(book *policy.Book) edition {
	switch {
	case !book.HasSlots():
		return edition{book: book}
	case e.ledger == nil, book.ReadsNamespaces() && !e.book.ReadsNamespaces():
		// The old ledger has no namespace's labels.
		return edition{book: book, ledger: &ledger{}}
	default:
		return edition{book: book, ledger: e.ledger}
	}
}

// stillHolds returns a test of whether a plan's writes may go on. The plan expires at a time, unless that is zero.
func (r *Reconciler) stillHolds(e edition, expires time.Time) func() error {
	return func() error {
		if r.rulebook.changes.Load() != e.changes || !expires.IsZero() && !r.clock.Now().Before(expires) {
			return errOvertaken
		}
		return nil
	}
}

// ruleChanged overlooks what the hub writes of a policy, but for when its stop switch was thrown.
func ruleChanged(e event.UpdateEvent) bool {
	return versionOf(e.ObjectOld.(*v1alpha1.RolloutPolicy)) != versionOf(e.ObjectNew.(*v1alpha1.RolloutPolicy))
}

// zoneChanged reports whether a cluster has changed an annotation that a policy reads.
func (b *rulebook) zoneChanged(before, after *clusterv1.ManagedCluster) bool {
	if maps.Equal(before.Annotations, after.Annotations) {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.latest.book.Policies {
		if zone := p.Spec.TimeZone; zone != nil && before.Annotations[zone.FromAnnotation] != after.Annotations[zone.FromAnnotation] {
			return true
		}
	}
	return false
}

func namespaceMetadata() *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}}
}

// subjectOf fails for a namespace that the cache does not have yet, which would otherwise slip past a namespaceSelector.
func (r *Reconciler) subjectOf(ctx context.Context, book *policy.Book, rollout *v1alpha1.FleetRollout) (policy.Subject, error) {
	subject := policy.Subject{Labels: rollout.Labels}
	if !book.ReadsNamespaces() {
		return subject, nil
	}
	if err := r.watchNamespaces(); err != nil {
		return subject, err
	}
	namespace := namespaceMetadata()
	if err := r.metadata.cache.Get(ctx, client.ObjectKey{Name: rollout.Namespace}, namespace); err != nil {
		return subject, fmt.Errorf("reading the labels of namespace %s: %w", rollout.Namespace, err)
	}
	subject.NamespaceLabels = namespace.Labels
	return subject, nil
}
