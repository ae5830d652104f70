// Command fleetwave-hub rolls FleetRollouts across the clusters of an Open Cluster Management hub.
package main

import (
	"context"
	"errors"
	"flag"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/hub/internal/addon"
	"github.com/fleetwave/fleetwave/hub/internal/controller"
	"github.com/fleetwave/fleetwave/hub/internal/metrics"
	"github.com/fleetwave/fleetwave/pkg/daemon"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

func main() {
	removalGrace := flag.Duration("removal-grace-period", 10*time.Minute, "How long a cluster that left its Placement keeps its ManifestWork.")
	uninstall := daemon.UninstallFlag("once the add-on is gone from every cluster, remove the finalizers of FleetRollouts and FleetRevisions")
	guard := &gate.Guard{}
	guard.AddFlag(flag.CommandLine)
	daemon.Main("fleetwave-hub", controller.ManagerOptions(), func(ctx context.Context, manager ctrl.Manager) error {
		if uninstall.Name == "" {
			return errors.Join(
				controller.Setup(manager, *removalGrace, guard),
				addon.Setup(manager),
				daemon.ExportMetrics(manager, metrics.Collector(manager.GetCache())),
			)
		}
		live, err := client.New(manager.GetConfig(), client.Options{Scheme: manager.GetScheme()})
		if err != nil {
			return err
		}
		if err := addon.Uninstall(ctx, live, *uninstall); err != nil {
			return err
		}
		return daemon.ErrDone
	})
}
