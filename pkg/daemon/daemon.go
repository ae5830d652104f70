// Package daemon is the start-up that fleetwave-hub and fleetwave-agent share: flags, JSON logs, leader election,
// health probes, metrics and uninstalling.
package daemon

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/prometheus/client_golang/prometheus"
	_ "golang.org/x/crypto/x509roots/fallback" // The images have no CA certificates, which gates need.
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
)

// Main parses the command line, builds a manager from options, hands it to setup, and runs it until a signal arrives.
// The name is that of the leader's Lease. It exits the process on an error.
func Main(name string, options ctrl.Options, setup func(context.Context, ctrl.Manager) error) {
	flag.BoolVar(&options.LeaderElection, "leader-elect", true, "Act only while holding the leader's Lease.")
	flag.StringVar(&options.LeaderElectionNamespace, "leader-election-namespace", "",
		"Namespace of the Lease. In a pod, the default is the pod's own.")
	flag.StringVar(&options.HealthProbeBindAddress, "health-probe-bind-address", ":8081",
		"Address that serves /healthz and /readyz, or 0 for none.")
	flag.StringVar(&options.Metrics.BindAddress, "metrics-bind-address", "0", "Address that serves /metrics, or 0 for none.")
	flag.StringVar(&options.PprofBindAddress, "pprof-bind-address", "0",
		"Address that serves /debug/pprof to anyone who can reach it, or 0 for none.")
	var logging zap.Options
	logging.BindFlags(flag.CommandLine)
	flag.Parse()

	logger := zap.New(zap.UseFlagOptions(&logging))
	ctrl.SetLogger(logger)
	klog.SetLogger(logger)

	options.LeaderElectionID = name
	options.LeaderElectionReleaseOnCancel = true
	if err := run(ctrl.SetupSignalHandler(), options, setup); err != nil && !errors.Is(err, ErrDone) {
		logger.Error(err, "Exiting")
		os.Exit(1)
	}
}

func run(ctx context.Context, options ctrl.Options, setup func(context.Context, ctrl.Manager) error) error {
	config, err := ctrl.GetConfig()
	if err != nil {
		return fmt.Errorf("loading the kubeconfig: %w", err)
	}
	manager, err := ctrl.NewManager(config, options)
	if err != nil {
		return fmt.Errorf("creating the manager: %w", err)
	}
	if err := manager.AddHealthzCheck("ping", healthz.Ping); err != nil {
		return err
	}
	if err := manager.AddReadyzCheck("ping", healthz.Ping); err != nil {
		return err
	}
	if err := setup(ctx, manager); err != nil {
		return err
	}
	return manager.Start(ctx)
}

// ExportMetrics serves a collector's metrics from when the manager leads, so that two replicas do not count twice.
func ExportMetrics(m ctrl.Manager, collector prometheus.Collector) error {
	return m.Add(manager.RunnableFunc(func(context.Context) error { return metrics.Registry.Register(collector) }))
}
