// Command fleetwave-agent releases workloads in batches on one cluster, and reports to a hub if it is given one.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"k8s.io/client-go/tools/clientcmd"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/fleetwave/fleetwave/agent/internal/controller"
	"github.com/fleetwave/fleetwave/agent/internal/report"
	"github.com/fleetwave/fleetwave/pkg/daemon"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

func main() {
	hubKubeconfig := flag.String("hub-kubeconfig", os.Getenv("HUB_KUBECONFIG"), "Kubeconfig for reports to the hub. The default is $HUB_KUBECONFIG; with none, nothing is reported.")
	cluster := flag.String("cluster-name", os.Getenv("CLUSTER_NAME"), "This cluster's name on the hub. The default is $CLUSTER_NAME.")

	guard := &gate.Guard{}
	guard.AddFlag(flag.CommandLine)

	daemon.Main("fleetwave-agent", controller.ManagerOptions(), func(manager ctrl.Manager) error {
		caller := &gate.Caller{Reader: manager.GetAPIReader(), Guard: guard, Cluster: *cluster}
		if err := controller.Setup(manager, caller); err != nil || *hubKubeconfig == "" {
			return err
		}
		if *cluster == "" {
			return errors.New("--cluster-name is needed with --hub-kubeconfig")
		}
		hubConfig, err := clientcmd.BuildConfigFromFlags("", *hubKubeconfig)
		if err != nil {
			return fmt.Errorf("--hub-kubeconfig: %w", err)
		}
		return report.Setup(manager, hubConfig, *cluster)
	})
}
