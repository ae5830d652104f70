package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

// requestTimeout is the default of --request-timeout. No command watches, so none should wait on one request for long.
const requestTimeout = 30 * time.Second

var errNoHub = errors.New("no cluster is configured; set KUBECONFIG, or give --kubeconfig")

// connect sets Hub. With no kubeconfig it does not try localhost:8080, as kubectl would.
func (a *App) connect() error {
	if a.Hub != nil {
		return nil
	}
	raw, err := a.flags.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return err
	} else if raw.CurrentContext+*a.flags.Context+*a.flags.ClusterName+*a.flags.APIServer+os.Getenv("KUBERNETES_SERVICE_HOST") == "" {
		return errNoHub
	}
	config, err := a.flags.ToRESTConfig()
	if err != nil {
		return err
	}
	config.QPS, config.Timeout, config.WarningHandler = -1, cmp.Or(config.Timeout, requestTimeout), rest.NoWarnings{}
	a.Hub, err = client.New(config, client.Options{Scheme: input.Scheme(), FieldOwner: "fleetwave"})
	return err
}

// namespace is that of -n, or else of the context.
func (a *App) namespace() string {
	// An error in the kubeconfig shows on connecting.
	namespace, _, _ := a.flags.ToRawKubeConfigLoader().Namespace()
	return cmp.Or(*a.flags.Namespace, namespace, metav1.NamespaceDefault)
}

// onRollout completes a command whose first argument names a FleetRollout.
func (a *App) onRollout(command *cobra.Command, run func(ctx context.Context, name client.ObjectKey, args []string) error) *cobra.Command {
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := a.connect(); err != nil {
			return err
		}
		return run(command.Context(), client.ObjectKey{Namespace: a.namespace(), Name: args[0]}, args[1:])
	}
	command.ValidArgsFunction = func(command *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
		if len(args) == 0 && a.connect() == nil {
			// A completion has no way to show an error.
			rollouts, _ := view.List(command.Context(), a.Hub, a.namespace())
			for _, rollout := range rollouts {
				names = append(names, rollout.Name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
	return command
}

// between is cobra.RangeArgs, with an error that shows the usage.
func between(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return errors.New("usage: " + command.UseLine())
		}
		return nil
	}
}
