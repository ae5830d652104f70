package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/wait"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/hack/internal/fleet"
	"github.com/fleetwave/fleetwave/hack/internal/process"
)

// buildsMetric has a series for each result.
const buildsMetric = "fleetwave_source_builds_total"

// ChartResult is what a large chart costs a hub.
type ChartResult struct {
	Clusters int  `json:"clusters"`
	Releases bool `json:"releases"`
	// ManifestBytes and Works are what one cluster is sent.
	ManifestBytes int       `json:"manifestBytesPerCluster"`
	Works         int       `json:"worksPerCluster"`
	Install       ChartCost `json:"install"`
	Update        ChartCost `json:"update"`
	// Restart is that of a new process, from its start until it has made a pass.
	Restart ChartCost `json:"restart"`
}

// ChartCost is that of one step.
type ChartCost struct {
	WallSeconds float64 `json:"wallSeconds"`
	CPUSeconds  float64 `json:"hubCPUSeconds"`
	// PeakRSSMB includes the process's earlier steps, and leaves out the build's process.
	PeakRSSMB      float64 `json:"hubPeakRSSMB"`
	BuildPeakRSSMB float64 `json:"buildPeakRSSMB"`
	Builds         int     `json:"builds"`
	// ClustersWritten counts those of which a work's spec has changed.
	ClustersWritten int `json:"clustersWritten"`
}

// Chart installs a chart of 2 MB on simulated clusters, updates every object of it, and restarts the hub.
func Chart(ctx context.Context, sandbox fleet.Options, load Load) (ChartResult, error) {
	if load.Rollouts != 1 || load.Prune {
		return ChartResult{}, errors.New("--measure chart needs --rollouts 1, and takes no --prune")
	}
	charts, chartsErr := chartRepository(firstTag, "v2")
	metrics, err := process.FreeAddress()
	if err := errors.Join(chartsErr, err); err != nil {
		return ChartResult{}, err
	}
	server := httptest.NewServer(http.FileServerFS(charts))
	defer server.Close()
	load.repository = server.URL
	sandbox.Clusters = 0
	sandbox.Measured = true
	sandbox.HubArgs = append(sandbox.HubArgs, "--metrics-bind-address", metrics)
	c := &charted{run: newRun(sandbox, load), metrics: metrics, result: ChartResult{Clusters: load.Clusters, Releases: load.Releases}}
	err = c.through(ctx, sandbox, c.register, c.installChart, c.updateChart, c.restart)
	return c.result, err
}

type charted struct {
	*run
	metrics string
	result  ChartResult
	// cpu and builds are what the hub's process had spent before this step.
	cpu    time.Duration
	builds int
}

func (c *charted) installChart(ctx context.Context) (err error) {
	c.log.Print("Installing")
	c.result.Install, err = c.release(ctx, firstTag)
	return err
}

func (c *charted) updateChart(ctx context.Context) (err error) {
	c.log.Print("Updating")
	c.result.Update, err = c.release(ctx, "v2")
	return err
}

func (c *charted) release(ctx context.Context, tag string) (ChartCost, error) {
	before, err := c.settle(ctx)
	if err != nil {
		return ChartCost{}, err
	}
	c.cpu = before.CPU
	c.clusters.forget()
	began := time.Now()
	if err := c.submitAll(ctx, tag); err != nil {
		return ChartCost{}, err
	}
	// The build ends before the first work is written.
	var buildPeak uint64
	err = wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, patience, true, func(context.Context) (bool, error) {
		peak, err := c.dir.PeakRSSOfChildren(fleet.HubController)
		buildPeak = max(buildPeak, peak)
		return c.clusters.written() > 0, err
	})
	if err != nil {
		return ChartCost{}, errors.Join(err, c.rollouts.await(ctx, c.names...))
	}
	cost, err := c.finished(ctx, began)
	cost.BuildPeakRSSMB = megabytes(buildPeak)
	if err != nil {
		return cost, err
	}
	return cost, c.checkParts(ctx, tag)
}

func (c *charted) restart(ctx context.Context) (err error) {
	c.log.Print("Restarting the hub")
	if err := c.dir.Stop(ctx, fleet.HubController); err != nil {
		return err
	}
	c.cpu, c.builds = 0, 0
	c.clusters.forget()
	began := time.Now()
	// Another concurrency makes no revision, and the hub can answer it only once it has read every work.
	if err := errors.Join(
		c.rollouts.submit(ctx, c.names[0], "all", "v2", intstr.FromInt32(1)), c.dir.Start(ctx, fleet.HubController)); err != nil {
		return err
	}
	c.result.Restart, err = c.finished(ctx, began)
	return err
}

// finished waits for the rollout, and returns what the step has cost.
func (c *charted) finished(ctx context.Context, began time.Time) (ChartCost, error) {
	if err := c.rollouts.await(ctx, c.names...); err != nil {
		return ChartCost{}, err
	}
	took := time.Since(began)
	after, err := c.settle(ctx)
	if err != nil {
		return ChartCost{}, err
	}
	builds, err := c.countBuilds(ctx)
	cost := ChartCost{
		WallSeconds: seconds(took), CPUSeconds: seconds(after.CPU - c.cpu), PeakRSSMB: megabytes(after.PeakRSS),
		Builds: builds - c.builds, ClustersWritten: c.clusters.written(),
	}
	c.builds = builds
	c.log.Printf("The hub's peak RSS is %.0f MB, after %d build(s)", cost.PeakRSSMB, cost.Builds)
	return cost, err
}

// checkParts does not take the controller's word that it has finished. It reads the works of the cluster that goes last.
func (c *charted) checkParts(ctx context.Context, tag string) error {
	var works workv1.ManifestWorkList
	if err := c.clusters.hub.List(ctx, &works, client.InNamespace(clusterName(c.Clusters-1))); err != nil {
		return err
	}
	c.result.Works, c.result.ManifestBytes = len(works.Items), 0
	updated := 0
	for _, work := range works.Items {
		for _, manifest := range work.Spec.Workload.Manifests {
			c.result.ManifestBytes += len(manifest.Raw)
			if bytes.Contains(manifest.Raw, []byte(chartName+"-"+chartVersion(tag))) {
				updated++
			}
		}
	}
	if updated < chartObjects {
		return fmt.Errorf("the controller says that it has finished, but only %d of %d objects have %s", updated, chartObjects, tag)
	}
	return nil
}

func (c *charted) countBuilds(ctx context.Context) (builds int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+c.metrics+"/metrics", nil)
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("the hub's metrics answer with %s", response.Status)
	}
	text, err := io.ReadAll(response.Body)
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, buildsMetric) {
			count, unread := strconv.Atoi(strings.Fields(line)[1])
			builds, err = builds+count, errors.Join(err, unread)
		}
	}
	return builds, err
}
