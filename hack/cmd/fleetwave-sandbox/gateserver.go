package main

import (
	"github.com/spf13/cobra"

	"github.com/fleetwave/fleetwave/hack/internal/gateserver"
)

func gateServerCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "gate-server"}
	listen := cmd.Flags().String("listen", "", "address that gates call")
	clusters := cmd.Flags().StringToString("cluster", nil, "a cluster's name and kubeconfig, as NAME=PATH; may be repeated")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return gateserver.Run(cmd.Context(), *listen, *clusters) }
	return cmd
}
