// Command fleetwave-agent releases workloads in batches on one cluster, and reports to a hub if it is given one.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/fleetwave/fleetwave/agent/internal/controller"
	"github.com/fleetwave/fleetwave/agent/internal/report"
	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/daemon"
)

func main() {
	hubKubeconfig := flag.String("hub-kubeconfig", os.Getenv("HUB_KUBECONFIG"), "Kubeconfig for reports to the hub. The default is $HUB_KUBECONFIG; with none, nothing is reported.")
	cluster := flag.String("cluster-name", os.Getenv("CLUSTER_NAME"), "This cluster's name on the hub. The default is $CLUSTER_NAME.")

	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	options := ctrl.Options{Scheme: scheme, Cache: cache.Options{DefaultTransform: cache.TransformStripManagedFields()}}

	daemon.Main("fleetwave-agent", options, func(manager ctrl.Manager) error {
		if err := controller.Setup(manager); err != nil || *hubKubeconfig == "" {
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
