// Package podlabel works out which pods to label with their rollout and their batch. It holds no client.
package podlabel

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/batch"
)

// Patch is labels to add to a pod.
type Patch struct {
	Pod    *corev1.Pod
	Labels map[string]string
}

// Progress is the plan that labels follow.
type Progress struct {
	ID string
	// Batches are counted over the whole workload, in a rollback too. Current is an index into them.
	Batches []batch.Batch
	Current int32
	// Replaced is how many pods a rollback has replaced once its current batch is done.
	Replaced int32
}

// Plan returns a patch for each pod that lacks its labels. The pods are those on the revision that is moved to, in the
// order in which the workload replaces them.
//
// Each batch has as many places as it adds pods. A valid label keeps its place, and the free places are filled from
// the current batch backwards. In a rollback, the pods that it replaced come first, and untouched ones take only the
// places that those will not need. A pod for which there is no place stays unlabelled.
func Plan(pods []*corev1.Pod, r Progress) []Patch {
	free := make([]int32, len(r.Batches))
	var before int32
	for i, b := range r.Batches {
		free[i] = b.Total - before
		before = b.Total
	}
	spare := r.Batches[r.Current].Total - r.Replaced

	var replaced, untouched []*corev1.Pod
	for _, pod := range pods {
		number, err := strconv.Atoi(pod.Labels[v1alpha1.BatchLabel])
		isUntouched := pod.Labels[v1alpha1.UntouchedByLabel] == r.ID
		switch {
		case pod.DeletionTimestamp != nil:
		case pod.Labels[v1alpha1.RolloutIDLabel] == r.ID && err == nil && number >= 1 && number <= len(free):
			free[number-1]--
			if isUntouched {
				spare--
			}
		case isUntouched:
			untouched = append(untouched, pod)
		default:
			replaced = append(replaced, pod)
		}
	}

	var patches []Patch
	i := r.Current
	for _, pod := range append(replaced, untouched[:max(0, min(len(untouched), int(spare)))]...) {
		for i >= 0 && free[i] <= 0 {
			i--
		}
		if i < 0 {
			break
		}
		free[i]--
		labels := map[string]string{v1alpha1.RolloutIDLabel: r.ID, v1alpha1.BatchLabel: strconv.Itoa(int(i + 1))}
		patches = append(patches, Patch{Pod: pod, Labels: labels})
	}
	return patches
}

// MarkUntouched returns the patches with which a rollback begins, for the pods that already have its revision.
func MarkUntouched(pods []*corev1.Pod, id string) []Patch {
	var patches []Patch
	for _, pod := range pods {
		if pod.Labels[v1alpha1.UntouchedByLabel] != id {
			patches = append(patches, Patch{Pod: pod, Labels: map[string]string{v1alpha1.UntouchedByLabel: id}})
		}
	}
	return patches
}
