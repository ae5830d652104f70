package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetwave/fleetwave/hub/internal/ui/dashboard"
)

func (a *App) dashboardCommand() *cobra.Command {
	command := &cobra.Command{Use: "dashboard", Short: "Serve a live, read-only page on loopback, with your credentials", Args: cobra.NoArgs}
	scope := a.withScope(command)
	port := command.Flags().Uint16("port", 8427, "The port to listen on, or 0 for any that is free")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := a.connect(); err != nil {
			return err
		}
		if _, err := a.viewer().List(command.Context(), scope()); err != nil {
			return err
		}
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", *port))
		if err != nil {
			return fmt.Errorf("--port: %w", err)
		}
		server := &http.Server{Handler: dashboard.Handler(a.viewer(), scope()), ReadHeaderTimeout: 10 * time.Second}
		context.AfterFunc(command.Context(), func() { _ = server.Close() })
		if err := a.say("http://%s/", listener.Addr()); err != nil {
			return err
		}
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	}
	return command
}
