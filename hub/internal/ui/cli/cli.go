// Package cli is the commands of fleetwave.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
)

// The exit codes besides 0.
const (
	exitError    = 1
	exitFailed   = 2
	exitTimedOut = 3
)

// exit is an error with a code of its own.
type exit struct {
	error
	code int
}

// App is one run of the CLI.
type App struct {
	genericiooptions.IOStreams
	// Version defaults to that of the Go module.
	Version string
	// Hub is made from kubectl's flags, unless it is set.
	Hub client.Client

	flags  *genericclioptions.ConfigFlags
	output string
}

// Run takes the whole command line, and returns the exit code.
func (a *App) Run(ctx context.Context, args []string) int {
	log.SetLogger(logr.Discard())
	a.flags = genericclioptions.NewConfigFlags(true)
	root := &cobra.Command{Use: "fleetwave", Short: "Show and operate rollouts across a fleet of clusters", SilenceUsage: true, SilenceErrors: true}
	program, args := strings.TrimSuffix(filepath.Base(args[0]), ".exe"), args[1:]
	if strings.HasPrefix(program, "kubectl") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl fleetwave"}
	}
	if program == "kubectl_complete-fleetwave" {
		args = slices.Insert(args, 0, cobra.ShellCompRequestCmd)
	}
	a.flags.AddFlags(root.PersistentFlags())
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Write:", []*cobra.Command{a.createCommand(), a.convertCommand(), a.planCommand()}},
		{"Follow:", []*cobra.Command{a.listCommand(), a.statusCommand(), a.waitCommand(), a.historyCommand(), a.dashboardCommand()}},
		{"Operate:", append(a.actionCommands(), a.releaseCommand())},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(a.versionCommand())
	root.SetArgs(args)
	root.SetOut(a.Out)
	root.SetErr(a.ErrOut)

	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	} else if meta.IsNoMatchError(err) {
		err = fmt.Errorf("%w; is this the right cluster, and is Fleetwave installed on it?", err)
	}
	a.note("error", err.Error())
	if coded, ok := errors.AsType[exit](err); ok {
		return coded.code
	}
	return exitError
}

// note writes to stderr. If that fails, there is nowhere to say so.
func (a *App) note(label, text string) {
	lines := linesOf(label + ": " + text)
	_ = screen.New(a.ErrOut).Print(lines...)
}

func linesOf(text string) (lines []screen.Line) {
	for line := range strings.Lines(text) {
		lines = append(lines, screen.Text(screen.Plain, "%s", strings.TrimSuffix(line, "\n")))
	}
	return lines
}

func (a *App) say(format string, args ...any) error {
	return screen.New(a.Out).Print(screen.Text(screen.Plain, format, args...))
}

// withOutput gives a command the flag -o.
func (a *App) withOutput(command *cobra.Command) *cobra.Command {
	formats := []string{"json", "yaml"}
	command.Flags().FuncP("output", "o", "Output `format`: json or yaml", func(format string) error {
		if a.output = format; !slices.Contains(formats, format) {
			return errors.New("must be json or yaml")
		}
		return nil
	})
	cobra.CheckErr(command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return command
}

// show prints a value in the format of -o, or else as text.
func show[T any](a *App, value T, text func(screen.Screen) []screen.Line) error {
	if a.output != "" {
		return screen.Encode(a.Out, a.output, value)
	}
	s := screen.New(a.Out)
	return s.Print(text(s)...)
}

func (a *App) versionCommand() *cobra.Command {
	return a.withOutput(&cobra.Command{Use: "version", Short: "Print the version of this program", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		build, _ := debug.ReadBuildInfo()
		version := map[string]string{"version": cmp.Or(a.Version, build.Main.Version), "go": runtime.Version(), "platform": runtime.GOOS + "/" + runtime.GOARCH}
		return show(a, version, func(screen.Screen) []screen.Line {
			return linesOf(fmt.Sprintf("fleetwave %s (%s, %s)", version["version"], version["go"], version["platform"]))
		})
	}})
}
