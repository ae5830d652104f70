// Command fleetwave-sandbox runs a hub and its clusters as local processes.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
	"go.etcd.io/etcd/server/v3/etcdmain"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetwave/fleetwave/hack/internal/fleet"
	"github.com/fleetwave/fleetwave/hack/internal/kubebin"
	"github.com/fleetwave/fleetwave/hack/internal/process"
)

func main() {
	// envtest runs this program through the link that `assets` makes.
	if filepath.Base(os.Args[0]) == "etcd" {
		etcdmain.Main(os.Args)
		return
	}
	if err := run(); err != nil {
		log.New(os.Stderr, "fleetwave-sandbox: ", 0).Fatal(err)
	}
}

func run() error {
	if err := process.WithholdInheritedFiles(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A reader that goes away must not kill `up` halfway, with nothing cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctrllog.SetLogger(klog.Background())

	root := &cobra.Command{
		Use:               "fleetwave-sandbox",
		Short:             "Run a hub and its clusters as local processes, with Fleetwave installed",
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(
		upCommand(),
		dirCommand("down", "End the fleet", cobra.NoArgs, func(ctx context.Context, dir fleet.Dir, _ []string) error {
			return dir.Down(ctx)
		}),
		namedCommand("stop NAME", "Stop hub-controller, clusterN-agent or clusterN-work-agent", fleet.Dir.Stop),
		namedCommand("start NAME", "Start what stop stopped", fleet.Dir.Start),
		namedCommand("upgrade NAME", "Give hub-controller or clusterN-agent the chart and the program of this build", upgrade),
		namedCommand("cut CLUSTER", "Part a cluster from the hub", fleet.Dir.Cut),
		namedCommand("heal CLUSTER", "Join a cluster that was cut to the hub again", fleet.Dir.Heal),
		demoCommand(),
		assetsCommand(),
	)
	for _, child := range childCommands() {
		child.Hidden = true
		root.AddCommand(child)
	}
	return root.ExecuteContext(ctx)
}

func upCommand() *cobra.Command {
	var clusters int
	var bare bool
	var hubArgs []string
	var release string
	cmd := dirCommand("up", "Start a fleet, and return when it is ready", cobra.NoArgs,
		func(ctx context.Context, dir fleet.Dir, _ []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			options, err := fleet.NewOptions(self, clusters, log.New(os.Stderr, "", 0))
			if err != nil {
				return err
			}
			options.Bare = bare
			options.HubArgs = hubArgs
			if release != "" {
				options.Release, err = filepath.Abs(release)
				if err != nil {
					return err
				}
			}
			return dir.Up(ctx, options)
		})
	cmd.Long = cmd.Short + ".\n\nWith OCM_BIN set to a folder of OCM's registration, placement and work programs, " +
		"those run in place of the stand-ins."
	cmd.Flags().IntVar(&clusters, "clusters", 3, "number of clusters besides the hub")
	cmd.Flags().BoolVar(&bare, "bare", false, "install no Fleetwave, so that you can try its chart")
	cmd.Flags().StringVar(&release, "release", "", "take the chart and the programs from this built checkout, to try an upgrade")
	cmd.Flags().StringArrayVar(&hubArgs, "hub-arg", nil, "extra argument for fleetwave-hub; may be repeated")
	return cmd
}

func upgrade(dir fleet.Dir, ctx context.Context, name string) error { //nolint:revive // It has the form of Dir's methods.
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return dir.Upgrade(ctx, self, name)
}

func assetsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "assets",
		Short: "Print a directory for envtest's KUBEBUILDER_ASSETS",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			finder, err := kubebin.NewFinder(log.New(os.Stderr, "", 0))
			if err != nil {
				return err
			}
			dir, err := finder.Assets(cmd.Context(), self)
			if err != nil {
				return err
			}
			_, err = fmt.Println(dir)
			return err
		},
	}
}

func namedCommand(use, short string, action func(fleet.Dir, context.Context, string) error) *cobra.Command {
	return dirCommand(use, short, cobra.ExactArgs(1), func(ctx context.Context, dir fleet.Dir, args []string) error {
		return action(dir, ctx, args[0])
	})
}

func dirCommand(use, short string, args cobra.PositionalArgs, action func(context.Context, fleet.Dir, []string) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: args}
	dir := cmd.Flags().String("dir", "", "the sandbox's directory (required)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *dir == "" {
			return fmt.Errorf("%s needs --dir", cmd.Name())
		}
		path, err := filepath.Abs(*dir)
		if err != nil {
			return err
		}
		return action(cmd.Context(), fleet.Dir(path), args)
	}
	return cmd
}
