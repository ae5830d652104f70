package nodes

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// kubelet writes a pod's status only when its life moves on, so whatever a test sets there stays until then.
type kubelet struct {
	client   client.Client
	uncached client.Reader
	pods     *lives
}

func (k *kubelet) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	pod := &corev1.Pod{}
	err := k.client.Get(ctx, request.NamespacedName, pod)
	if apierrors.IsNotFound(err) {
		k.pods.forget(request.NamespacedName)
		return reconcile.Result{}, nil
	}
	if err != nil || pod.Spec.NodeName == "" {
		return reconcile.Result{}, err
	}
	node := &corev1.Node{}
	if err := k.client.Get(ctx, client.ObjectKey{Name: pod.Spec.NodeName}, node); err != nil {
		return reconcile.Result{}, err
	}
	l := k.pods.of(pod, node)
	t, err := timingOf(pod)
	switch {
	case pod.DeletionTimestamp != nil:
		return k.stop(ctx, pod, l, t.stopAfter)
	case pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed:
		return reconcile.Result{}, nil
	case err != nil:
		return reconcile.Result{}, k.warn(ctx, pod, "InvalidAnnotation", err.Error())
	}
	return k.run(ctx, pod, l, t)
}

func (k *kubelet) run(ctx context.Context, pod *corev1.Pod, l *life, t timing) (reconcile.Result, error) {
	if err := k.checkConfig(ctx, pod, l); err != nil {
		return reconcile.Result{}, err
	}
	// Each state is written before the next is reached.
	if !l.unwritten {
		l.unwritten = l.advance(t, time.Now())
	}
	if l.unwritten {
		l.describe(pod, metav1.Now())
		if err := k.client.Status().Update(ctx, pod); err != nil {
			return reconcile.Result{}, unlessOvertaken(err)
		}
		l.unwritten = false
	}
	if due, ok := l.due(t); ok {
		return reconcile.Result{RequeueAfter: max(time.Until(due), time.Millisecond)}, nil
	}
	return reconcile.Result{}, nil
}

func (k *kubelet) stop(ctx context.Context, pod *corev1.Pod, l *life, takes time.Duration) (reconcile.Result, error) {
	// A pod with no grace left is already going.
	if ptr.Deref(pod.DeletionGracePeriodSeconds, 0) == 0 {
		return reconcile.Result{}, nil
	}
	if l.stopping.IsZero() {
		l.stopping = time.Now()
	}
	if left := time.Until(l.stopping.Add(takes)); left > 0 {
		return reconcile.Result{RequeueAfter: left}, nil
	}
	// The UID spares a StatefulSet's next pod of that name.
	return reconcile.Result{}, unlessOvertaken(k.client.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID}))
}

// warn gives a pod one Event for each reason.
func (k *kubelet) warn(ctx context.Context, pod *corev1.Pod, reason, message string) error {
	return client.IgnoreAlreadyExists(k.client.Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: pod.Namespace, Name: string(pod.UID) + "." + strings.ToLower(reason)},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Source:         corev1.EventSource{Component: "kubelet", Host: pod.Spec.NodeName},
		Type:           corev1.EventTypeWarning, Reason: reason, Message: message,
		Count: 1, FirstTimestamp: metav1.Now(), LastTimestamp: metav1.Now(),
	}))
}

// unlessOvertaken drops the error of a write that another has overtaken, since the watch is about to bring that one.
func unlessOvertaken(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
