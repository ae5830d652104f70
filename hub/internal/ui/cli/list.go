package cli

import (
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
)

// withScope gives a command the flag -A, and returns what tells the namespace, or "" for all.
func (a *App) withScope(command *cobra.Command) func() string {
	all := command.Flags().BoolP("all-namespaces", "A", false, "Show the rollouts of every namespace")
	return func() string {
		if *all {
			return metav1.NamespaceAll
		}
		return a.namespace()
	}
}

func (a *App) listCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List rollouts", Args: cobra.NoArgs}
	scope := a.withScope(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := a.connect(); err != nil {
			return err
		}
		rollouts, err := a.viewer().List(command.Context(), scope())
		if err != nil {
			return err
		}
		return show(a, rollouts, func(screen.Screen) []screen.Line {
			rows := [][]screen.Line{screen.Header("NAMESPACE", "NAME", "REVISION", "STATE", "PROGRESS", "CLUSTERS", "AGE")}
			for _, r := range rollouts {
				rows = append(rows, []screen.Line{
					plain(r.Namespace), plain(r.Name), plain(r.Revision), screen.Text(styleOf(r), "%s", r.Reason),
					clusterBar(r.Summary), plain(fraction(r.Summary)), age(r.Created),
				})
			}
			return screen.Table(rows)
		})
	}
	return a.withOutput(command)
}
