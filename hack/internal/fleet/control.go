package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"regexp"

	"github.com/fleetwave/fleetwave/hack/internal/link"
	"github.com/fleetwave/fleetwave/hack/internal/process"
)

var restartable = regexp.MustCompile(`^(hub-controller|cluster\d+-(work-)?agent)$`)

// Down ends every process of the sandbox and discards its clusters. The logs stay.
func (d Dir) Down(ctx context.Context) error {
	if _, err := os.Stat(d.state()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return d.locked(func() error { return d.teardown(ctx) })
}

// teardown cannot be interrupted, and does not ask nicely: no process has anything worth saving.
func (d Dir) teardown(ctx context.Context) error {
	if err := d.processes().KillAll(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	return os.RemoveAll(d.run())
}

// Stop ends the named process, if it is running.
func (d Dir) Stop(ctx context.Context, name string) error {
	return d.withProcess(name, func(process.Record) error { return d.processes().Stop(ctx, name) })
}

// Start runs the named process again, unless it is running, and waits until it is ready.
func (d Dir) Start(ctx context.Context, name string) error {
	return d.withProcess(name, func(record process.Record) error { return d.processes().Start(ctx, record.Spec) })
}

func (d Dir) withProcess(name string, action func(process.Record) error) error {
	if !restartable.MatchString(name) {
		return fmt.Errorf("cannot stop or start %q: name hub-controller, clusterN-agent or clusterN-work-agent", name)
	}
	return d.locked(func() error {
		record, err := d.processes().Lookup(name)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("no sandbox with a process %s is up in %s", name, d)
		}
		if err != nil {
			return err
		}
		return action(record)
	})
}

// Cut parts a cluster's agents from the hub.
func (d Dir) Cut(ctx context.Context, cluster string) error {
	return d.tellLink(ctx, cluster, link.CutPath)
}

// Heal undoes Cut.
func (d Dir) Heal(ctx context.Context, cluster string) error {
	return d.tellLink(ctx, cluster, link.HealPath)
}

func (d Dir) tellLink(ctx context.Context, cluster, path string) error {
	return d.locked(func() error {
		// The address of a link that has ended may be another sandbox's by now.
		running, err := d.processes().Running(cluster + "-link")
		if err != nil {
			return err
		}
		if !running {
			return fmt.Errorf("no sandbox with a cluster %q is up in %s", cluster, d)
		}
		record, err := d.processes().Lookup(cluster + "-link")
		if err != nil {
			return err
		}
		return record.Call(ctx, http.MethodPost, path)
	})
}
