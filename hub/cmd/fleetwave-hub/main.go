// Command fleetwave-hub rolls FleetRollouts across the clusters of an Open Cluster Management hub.
package main

import (
	"flag"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/fleetwave/fleetwave/hub/internal/controller"
	"github.com/fleetwave/fleetwave/pkg/daemon"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

func main() {
	removalGrace := flag.Duration("removal-grace-period", 10*time.Minute, "How long a cluster that left its Placement keeps its ManifestWork.")
	guard := &gate.Guard{}
	guard.AddFlag(flag.CommandLine)
	daemon.Main("fleetwave-hub", controller.ManagerOptions(), func(manager ctrl.Manager) error {
		return controller.Setup(manager, *removalGrace, guard)
	})
}
