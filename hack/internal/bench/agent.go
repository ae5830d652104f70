package bench

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetwave/fleetwave/hack/internal/fleet"
	"github.com/fleetwave/fleetwave/hack/internal/kube"
	"github.com/fleetwave/fleetwave/hack/internal/trial"
)

const unrelatedPods = 10_000

// AgentResult is what an agent costs on a busy cluster.
type AgentResult struct {
	UnrelatedPods  int     `json:"unrelatedPods"`
	PeakRSSMB      float64 `json:"agentPeakRSSMB"`
	ReleaseSeconds float64 `json:"releaseSeconds"`
}

// Agent releases on one cluster, among other pods in the same namespace.
func Agent(ctx context.Context, sandbox fleet.Options) (result AgentResult, err error) {
	sandbox.Clusters = 1
	err = fleet.Borrow(ctx, sandbox, func(dir fleet.Dir) error {
		sandbox.Log.Printf("Creating %d pods", unrelatedPods)
		if err := createUnrelatedPods(ctx, dir.Kubeconfig("cluster1")); err != nil {
			return err
		}
		t, err := trial.Start(ctx, string(dir), 1)
		if err != nil {
			return err
		}
		var began time.Time
		for _, tag := range []string{"v1", "v2", "v3"} {
			began = time.Now()
			if err := t.Release(ctx, trial.Version{Image: imagePrefix + tag, Deadline: time.Minute}, func(string) {}); err != nil {
				return err
			}
		}
		usage, err := dir.Usage("cluster1-agent")
		result = AgentResult{UnrelatedPods: unrelatedPods, PeakRSSMB: megabytes(usage.PeakRSS), ReleaseSeconds: seconds(time.Since(began))}
		return err
	})
	return result, err
}

func createUnrelatedPods(ctx context.Context, kubeconfig string) error {
	c, err := kube.NewClient(kubeconfig)
	if err != nil {
		return err
	}
	return forEach(ctx, unrelatedPods, func(ctx context.Context, i int) error {
		pod := &corev1.Pod{
			ObjectMeta: named(fmt.Sprint("other-", i)),
			// The nodes have no room for so many.
			Spec: corev1.PodSpec{SchedulerName: "none", Containers: []corev1.Container{container("other")}},
		}
		pod.Labels = map[string]string{"app": "other"}
		return c.Create(ctx, pod)
	})
}
