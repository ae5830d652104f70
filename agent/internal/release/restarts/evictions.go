package restarts

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/agent/internal/workload"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// evicted lists the pods that a kubelet has evicted. One that has been deleted takes the role of a live pod of its
// revision, and is left out until there is one.
func (w Watch) evicted() []workload.Pod {
	f := w.Workload
	pods := slices.Clone(f.Evicted)
	for _, seen := range w.SeenEvicted {
		same := func(pod workload.Pod) bool { return pod.UID == seen.UID }
		revision := seen.Labels[f.RevisionLabel]
		peer := slices.IndexFunc(f.Members, func(pod workload.Pod) bool { return pod.Labels[f.RevisionLabel] == revision })
		if peer >= 0 && !slices.ContainsFunc(f.Evicted, same) && !slices.ContainsFunc(f.Members, same) {
			pods = append(pods, workload.Pod{Pod: seen, Role: f.Members[peer].Role})
		}
	}
	return pods
}

// takeBack undoes the counting of an evicted pod's containers. The kubelet can report their ends before the eviction,
// and no start has followed them.
func takeBack(account *v1alpha1.RestartStatus, pod *corev1.Pod) {
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		i := slices.IndexFunc(account.Seen, func(s v1alpha1.ContainerRestarts) bool { return s.PodUID == pod.UID && s.Name == c.Name })
		if i < 0 || account.Seen[i].Count <= c.RestartCount {
			continue
		}
		account.Seen[i].Count = c.RestartCount
		if account.SuspectTime != nil && account.ExcessMillis > oneRestart/2 {
			account.ExcessMillis -= oneRestart
		} else {
			account.Count = max(0, account.Count-1)
		}
	}
}
