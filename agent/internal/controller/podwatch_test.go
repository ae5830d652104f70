package controller

import (
	"context"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
)

func TestAWatchKeepsTheLastEvictedPodsThoughTheyAreDeleted(t *testing.T) {
	g, events, web := NewWithT(t), watch.NewFake(), types.NamespacedName{Name: "web"}
	woken := make(chan types.NamespacedName, 1)
	w := &podWatches{
		running: map[types.NamespacedName]podWatch{}, wake: func(release types.NamespacedName) { woken <- release },
		client: interceptor.NewClient(nil, interceptor.Funcs{
			Watch: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) (watch.Interface, error) {
				return events, nil
			},
		}),
	}
	defer events.Stop()
	w.sync(t.Context(), web, labels.Everything())
	for i := range maxEvicted + 1 {
		pod := &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted"}}
		pod.UID = types.UID(fmt.Sprint(i))
		pod.Status.ContainerStatuses = make([]corev1.ContainerStatus, 1)
		for _, change := range []watch.EventType{watch.Modified, watch.Deleted} {
			events.Action(change, pod)
			g.Eventually(woken).Should(Receive(Equal(web)))
		}
	}
	g.Expect(w.evicted(web)).To(HaveLen(maxEvicted))
	g.Expect(w.evicted(web)[0].UID).To(BeEquivalentTo("1"))
	w.sync(t.Context(), web, nil)
	g.Expect(w.evicted(web)).To(BeEmpty())
}
