package trial

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/hack/internal/kube"
)

// Pod is the life of one pod. Its times are when a watch delivered the change, since the API keeps whole seconds only.
type Pod struct {
	Cluster, Image string
	// ReadyAt is zero for a pod that has never been Ready.
	CreatedAt, ReadyAt time.Time
	Ready, Gone        bool
	uid                types.UID
}

type podLog struct {
	mu   sync.Mutex
	pods []Pod
}

// Pods returns every pod that the application has had, oldest first.
func (t *Trial) Pods() []Pod {
	t.pods.mu.Lock()
	defer t.pods.mu.Unlock()
	return slices.Clone(t.pods.pods)
}

func (l *podLog) watch(ctx context.Context, cluster, kubeconfig string) error {
	c, err := kube.NewClient(kubeconfig)
	if err != nil {
		return err
	}
	stream, err := c.Watch(ctx, &corev1.PodList{}, client.InNamespace(metav1.NamespaceDefault), client.MatchingLabels{"app": Name})
	if err != nil {
		return err
	}
	go func() {
		for event := range stream.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok {
				l.note(cluster, pod, event.Type == watch.Deleted)
			}
		}
	}()
	return nil
}

func (l *podLog) note(cluster string, pod *corev1.Pod, deleted bool) {
	now := time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.pods, func(known Pod) bool { return known.uid == pod.UID })
	if i < 0 {
		i = len(l.pods)
		l.pods = append(l.pods, Pod{Cluster: cluster, Image: pod.Spec.Containers[0].Image, CreatedAt: now, uid: pod.UID})
	}
	l.pods[i].Gone = deleted || pod.DeletionTimestamp != nil
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodReady {
			l.pods[i].Ready = c.Status == corev1.ConditionTrue
		}
	}
	if l.pods[i].Ready && l.pods[i].ReadyAt.IsZero() {
		l.pods[i].ReadyAt = now
	}
}
