package controller_test

import (
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (h *hub) stored() []corev1.Secret {
	var list corev1.SecretList
	h.Expect(admin.List(h.ctx, &list, client.InNamespace(h.Namespace), client.HasLabels{v1alpha1.StoredContentLabel})).To(Succeed())
	return list.Items
}

// storedFor returns the names of the revisions that have Secrets.
func (h *hub) storedFor() []string {
	names := sets.New[string]()
	for _, secret := range h.stored() {
		names.Insert(h.Name + "-" + secret.Labels[v1alpha1.StoredContentLabel])
	}
	return sets.List(names)
}

func TestStoredContentIsCutIntoSecretsAndOutlastsAFailedWrite(t *testing.T) {
	noise := make([]byte, 2<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	chart := shopChart("first")
	chart["files/noise"] = string(noise)
	h, charts := newHub(t, "a"), publishing(t, chart)
	var writes atomic.Int64
	h.beforeWrite.Store(new(func() error {
		// The finalizer and a status come first.
		if writes.Add(1) == 5 {
			return errors.New("the test refuses this request")
		}
		return nil
	}))
	h.install(charted(charts, "1.0.0", "v1"))
	h.Expect(len(h.stored())).To(BeNumerically(">", 3))
	for _, secret := range h.stored() {
		h.Expect(secret.Size()).To(BeNumerically("<", 1<<20))
		h.delete(&secret)
	}

	charts.Down.Store(true)
	h.restart()
	h.register("joiner")
	h.setVersion("joiner", "v1.33.0")
	h.place("a joiner")
	h.expectSent("joiner", "ConfigMap", "v1.33.0")
}

func TestStoredContentGoesWithItsRevision(t *testing.T) {
	h := newHub(t, "a")
	h.rotate("key 0")
	rollout := paging("v1")
	rollout.Spec.RevisionHistoryLimit = new(int32(0))
	h.install(rollout)
	first := h.storedFor()
	for _, key := range []string{"key 1", "key 2"} {
		h.rotate(key)
		h.expectSent("a", "Secret", encoded(key))
		h.pass("v1", "a")
	}
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 3")
	h.Eventually(h.storedFor).Should(And(HaveLen(2), Not(ContainElement(first[0]))))

	h.delete(h.rollout())
	h.expectGone()
	// This server collects no garbage.
	h.Eventually(h.stored).Should(HaveEach(And(HaveField("Finalizers", BeEmpty()), HaveField("OwnerReferences", HaveLen(1)))))
}

func TestLostContentIsNotResolvedAgainAndCanBeRestored(t *testing.T) {
	h, charts := newHub(t, "a"), publishing(t, chartWithPassword())
	h.install(charted(charts, "1.0.0", "v1"))
	versions, backup := h.versions(), h.stored()
	h.stop()
	for _, secret := range h.stored() {
		h.change(&secret, func() { secret.Finalizers = nil })
		h.delete(&secret)
	}
	h.start(shortGrace)
	h.expectState(stalled, v1alpha1.ReasonSourceFailed, "are gone; restore them")
	h.Consistently(h.versions, time.Second).Should(Equal(versions))

	for _, secret := range backup {
		secret.ResourceVersion, secret.OwnerReferences = "", nil
		h.create(&secret)
	}
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 1")
	h.Expect(h.versions()).To(Equal(versions))
	h.Eventually(h.stored).Should(HaveEach(HaveField("OwnerReferences", HaveLen(1))))
}
