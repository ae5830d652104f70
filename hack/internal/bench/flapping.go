package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hack/internal/fleet"
)

const (
	// One in flapShare clusters flaps, and changes once in each flapPeriod.
	flapShare  = 10
	flapPeriod = 4 * time.Second
	// healthyCondition is the one by which the hub's rules say that a workload has its pods.
	healthyCondition = "FleetwaveHealthy"
)

// FlappingResult is what clusters cost a hub when their pods come and go after the rollout has completed.
type FlappingResult struct {
	Clusters         int     `json:"clusters"`
	Releases         bool    `json:"releases"`
	FlappingClusters int     `json:"flappingClusters"`
	Seconds          float64 `json:"seconds"`
	// Changes is how many the hub was told of. The simulated clusters hold none back, as a real agent would.
	Changes                   int     `json:"changes"`
	HubWrites                 int     `json:"hubWrites"`
	HubWritesPerClusterMinute float64 `json:"hubWritesPerFlappingClusterPerMinute"`
	CPUSeconds                float64 `json:"hubCPUSeconds"`
	// SecondsToShow is from when they and one more stay degraded until the status counts them all.
	SecondsToShow float64 `json:"secondsToShow"`
}

// Flapping completes one rollout, and then lets a tenth of its clusters flap for load.Rest.
func Flapping(ctx context.Context, sandbox fleet.Options, load Load) (FlappingResult, error) {
	if load.Rollouts != 1 || load.Clusters < flapShare {
		return FlappingResult{}, fmt.Errorf("--measure flapping needs --rollouts 1, and --clusters of at least %d", flapShare)
	}
	sandbox.Clusters = 0
	sandbox.Measured = true
	f := &flapping{run: newRun(sandbox, load)}
	f.result = FlappingResult{Clusters: load.Clusters, Releases: load.Releases, FlappingClusters: load.Clusters / flapShare}
	err := f.through(ctx, sandbox, f.install, f.flap, f.stayDegraded)
	return f.result, err
}

type flapping struct {
	*run
	result FlappingResult
}

func (f *flapping) flap(ctx context.Context) error {
	before, err := f.settle(ctx)
	if err != nil {
		return err
	}
	f.clusters.await()
	f.log.Printf("Letting %d clusters flap", f.result.FlappingClusters)
	ticker := time.NewTicker(flapPeriod / time.Duration(f.result.FlappingClusters))
	defer ticker.Stop()
	began := time.Now()
	for ; time.Since(began) < f.Rest; f.result.Changes++ {
		round, i := f.result.Changes/f.result.FlappingClusters, f.result.Changes%f.result.FlappingClusters
		if err := f.setHealth(ctx, i, round%2 == 1); err != nil {
			return err
		}
		<-ticker.C
	}
	took := time.Since(began)
	usage, usageErr := f.dir.Usage(fleet.HubController)
	writes, err := f.dir.Writes()
	f.result.Seconds = seconds(took)
	f.result.HubWrites = writes - before.writes
	f.result.HubWritesPerClusterMinute = ratio(float64(f.result.HubWrites), float64(f.result.FlappingClusters)*took.Minutes())
	f.result.CPUSeconds = seconds(usage.CPU - before.CPU)
	return errors.Join(usageErr, err)
}

// stayDegraded checks that the hub has not saved its writes by looking away. One more cluster makes a count that the status has
// not had before.
func (f *flapping) stayDegraded(ctx context.Context) error {
	degraded := f.result.FlappingClusters + 1
	err := forEach(ctx, degraded, func(ctx context.Context, i int) error { return f.setHealth(ctx, i, false) })
	if err != nil {
		return err
	}
	began := time.Now()
	rollout := &v1alpha1.FleetRollout{ObjectMeta: named(f.names[0])}
	err = wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
		err := f.clusters.hub.Get(ctx, client.ObjectKeyFromObject(rollout), rollout)
		return rollout.Status.Health != nil && int(rollout.Status.Health.Degraded) == degraded, err
	})
	if err != nil {
		return fmt.Errorf("waiting for the status to count every degraded cluster: %w", err)
	}
	f.result.SecondsToShow = seconds(time.Since(began))
	if !meta.IsStatusConditionTrue(rollout.Status.Conditions, v1alpha1.ConditionReady) {
		return errors.New("the rollout is no longer Ready")
	}
	return nil
}

// setHealth tells the hub of one cluster, as its agent would or else as OCM's work agent would.
func (f *flapping) setHealth(ctx context.Context, i int, healthy bool) error {
	hub := f.clusters.hub
	rollout := v1alpha1.RolloutReference{Namespace: metav1.NamespaceDefault, Name: f.names[0]}
	name := client.ObjectKey{Namespace: clusterName(i), Name: rollout.WorkName()}
	if f.Releases {
		report := &v1alpha1.ClusterRolloutStatus{}
		if err := hub.Get(ctx, name, report); err != nil {
			return err
		}
		live := report.Status.Releases[0].Live
		live.Health, live.Message = v1alpha1.HealthHealthy, ""
		if !healthy {
			live.Health, live.Message = v1alpha1.HealthDegraded, "no pod is ready"
		}
		return hub.Update(ctx, report)
	}
	work := &workv1.ManifestWork{}
	if err := hub.Get(ctx, name, work); err != nil {
		return err
	}
	meta.SetStatusCondition(&work.Status.ResourceStatus.Manifests[0].Conditions, conditionOf(work, healthyCondition, healthy))
	return f.clusters.writeStatus(ctx, work, work.Status)
}
