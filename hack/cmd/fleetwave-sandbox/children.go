package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"
	"go.etcd.io/etcd/server/v3/etcdmain"

	"github.com/fleetwave/fleetwave/hack/internal/link"
	"github.com/fleetwave/fleetwave/hack/internal/nodes"
	"github.com/fleetwave/fleetwave/hack/internal/standin/placement"
	"github.com/fleetwave/fleetwave/hack/internal/standin/registration"
	"github.com/fleetwave/fleetwave/hack/internal/standin/work"
	"github.com/fleetwave/fleetwave/hack/internal/standin/workwebhook"
)

// childCommands are the parts of a fleet that are linked into this program. `up` runs each as a process.
func childCommands() []*cobra.Command {
	var hub, spoke, cluster, probe string
	standIn := func(name string, run func(context.Context) error) *cobra.Command {
		cmd := &cobra.Command{Use: name, RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd.Context()) }}
		cmd.Flags().StringVar(&hub, "hub-kubeconfig", "", "kubeconfig for the hub")
		cmd.Flags().StringVar(&spoke, "kubeconfig", "", "kubeconfig for the cluster")
		cmd.Flags().StringVar(&cluster, "cluster-name", "", "name of the cluster")
		cmd.Flags().StringVar(&probe, "probe-address", "", "address for /readyz")
		return cmd
	}
	return []*cobra.Command{
		{Use: "etcd", DisableFlagParsing: true, Run: runEtcd},
		linkCommand(),
		gateServerCommand(),
		workWebhookCommand(),
		standIn("kubelet", func(ctx context.Context) error { return nodes.Run(ctx, spoke, probe) }),
		standIn("placement", func(ctx context.Context) error { return placement.Run(ctx, hub, probe) }),
		standIn("registration-hub", func(ctx context.Context) error { return registration.RunHub(ctx, hub, probe) }),
		standIn("registration-agent", func(ctx context.Context) error { return registration.RunAgent(ctx, hub, spoke, cluster) }),
		standIn("work-agent", func(ctx context.Context) error { return work.Run(ctx, hub, spoke, cluster, probe) }),
	}
}

// runEtcd calls etcd's main function, which parses os.Args itself.
func runEtcd(cmd *cobra.Command, args []string) {
	os.Args = append([]string{cmd.Name()}, args...)
	etcdmain.Main(os.Args)
}

func linkCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "link"}
	listen := cmd.Flags().String("listen", "", "address that the cluster's agents dial")
	target := cmd.Flags().String("target", "", "address of the hub")
	control := cmd.Flags().String("control", "", "address for cut, heal and /readyz")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return link.Run(cmd.Context(), *listen, *target, *control) }
	return cmd
}

func workWebhookCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "work-webhook"}
	listen := cmd.Flags().String("listen", "", "address that the hub's API server calls")
	cert := cmd.Flags().String("cert", "", "file of the serving certificate")
	key := cmd.Flags().String("key", "", "file of its key")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return workwebhook.Run(cmd.Context(), *listen, *cert, *key)
	}
	return cmd
}
