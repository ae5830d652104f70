// Command fleetwave shows and operates FleetRollouts. Under the name kubectl-fleetwave, it is a plugin of kubectl.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/fleetwave/fleetwave/hub/internal/source/build/server"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli"
)

// version is set by `make dist`.
var version string

func main() {
	// This program also does the builds of fleetwave-hub, which thus needs no memory for Helm and Kustomize.
	server.Main()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A command that is reading stdin does not see the context, so a second signal must end it.
	context.AfterFunc(ctx, stop)
	app := cli.App{IOStreams: genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}, Version: version}
	os.Exit(app.Run(ctx, os.Args))
}
