package cli

import (
	"github.com/spf13/cobra"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/push"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
)

func (a *App) pushCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "push FOLDER oci://HOST/REPOSITORY:TAG", Short: "Upload a folder to a registry, as an OCI artifact", Args: between(2, 2),
	}
	var options push.Options
	flags := command.Flags()
	flags.StringVar(&options.Username, "username", "", "Log in with this `name`, and not with your docker login")
	flags.BoolVar(&options.PasswordStdin, "password-stdin", false, "Read the password of --username from stdin")
	flags.StringVar(&options.CAFile, "ca-file", "", "Also trust the PEM certificates in this `file`")
	flags.BoolVar(&options.Insecure, "insecure", false, "Use plain HTTP")
	command.RunE = func(command *cobra.Command, args []string) error {
		pushed, err := options.Run(command.Context(), args[0], args[1], a.In)
		if err != nil {
			return err
		}
		return show(a, pushed, func(screen.Screen) []screen.Line { return linesOf(pushed.Reference) })
	}
	return a.withOutput(command)
}
