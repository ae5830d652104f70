package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
)

func (a *App) versionCommand() *cobra.Command {
	command := &cobra.Command{Use: "version", Short: "Print the version of this program", Args: cobra.NoArgs}
	command.RunE = func(*cobra.Command, []string) error {
		build, _ := debug.ReadBuildInfo()
		about := struct {
			Go       string `json:"go"`
			Platform string `json:"platform"`
			Version  string `json:"version"`
		}{
			Go:       runtime.Version(),
			Platform: runtime.GOOS + "/" + runtime.GOARCH,
			Version:  cmp.Or(a.Version, build.Main.Version),
		}
		return show(a, about, func(screen.Screen) []screen.Line {
			return linesOf(fmt.Sprintf("fleetwave %s (%s, %s)", about.Version, about.Go, about.Platform))
		})
	}
	return a.withOutput(command)
}
