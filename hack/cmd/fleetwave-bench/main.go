// Command fleetwave-bench measures Fleetwave on a sandbox fleet.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetwave/fleetwave/hack/internal/fleet"
	"github.com/fleetwave/fleetwave/hack/internal/process"
)

func main() {
	if err := run(); err != nil {
		log.New(os.Stderr, "fleetwave-bench: ", 0).Fatal(err)
	}
}

func run() error {
	flags := flag.NewFlagSet("fleetwave-bench", flag.ExitOnError)
	rounds := flags.Uint("rounds", 10, "releases to time, with batches and again without")
	if err := flags.Parse(os.Args[1:]); err != nil {
		return err
	}
	if err := process.WithholdInheritedFiles(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctrllog.SetLogger(klog.Background())

	self, err := os.Executable()
	if err != nil {
		return err
	}
	options, err := fleet.NewOptions(filepath.Join(filepath.Dir(self), "fleetwave-sandbox"), handoffClusters, log.New(os.Stderr, "", 0))
	if err != nil {
		return err
	}
	return fleet.Borrow(ctx, options, func(dir fleet.Dir) error {
		return measureHandoffs(ctx, string(dir), max(1, int(*rounds)), log.New(os.Stdout, "", 0))
	})
}
