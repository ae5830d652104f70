// Package process runs programs that outlive the command that started them, and finds them again by name.
//
// Each program inherits a lock on its own pid file, and the kernel releases that lock when the program ends. A pid is
// signalled only while its file is locked, so a pid that was reused, even after a reboot, is left alone.
package process

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// ProbeAddress stands, in a Spec's arguments, for a loopback address that is chosen anew at every start.
const ProbeAddress = "{probe-address}"

const (
	pollInterval = 20 * time.Millisecond
	// A controller-runtime manager may take 30 seconds to stop its controllers.
	stopGrace   = 35 * time.Second
	killTimeout = 30 * time.Second
	logTail     = 8
)

// Spec says how to run one program.
type Spec struct {
	Name  string
	Path  string
	Args  []string
	Env   []string
	Log   string
	Probe Probe
}

// Record is what the table remembers of a program's latest start.
type Record struct {
	Spec
	// Address is what ProbeAddress stood for.
	Address string
}

// Table holds the records of a set of programs in a directory.
type Table struct {
	Dir string
	// OnExit, if set, is told when a program that this Table started ends.
	OnExit func(error)
}

// Start runs the program unless it is running, and returns when it is ready.
func (t Table) Start(ctx context.Context, spec Spec) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	running, err := t.Running(spec.Name)
	if err != nil {
		return err
	}
	if !running {
		if err := t.spawn(spec); err != nil {
			return fmt.Errorf("start %s: %w", spec.Name, err)
		}
	}
	record, err := t.Lookup(spec.Name)
	if err != nil {
		return err
	}
	return t.awaitReady(ctx, record)
}

func (t Table) spawn(spec Spec) (err error) {
	record := Record{Spec: spec}
	if spec.Probe != ProbeNone {
		record.Address, err = FreeAddress()
		if err != nil {
			return err
		}
	}
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if err := os.WriteFile(t.file(spec.Name, ".json"), data, 0o600); err != nil {
		return err
	}
	log, err := os.OpenFile(spec.Log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	pidFile, err := Lock(t.file(spec.Name, ".pid"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pidFile.Close()) }()
	if err := pidFile.Truncate(0); err != nil {
		return err
	}

	cmd := &exec.Cmd{
		Path:       spec.Path,
		Args:       []string{spec.Path},
		Env:        append(os.Environ(), spec.Env...),
		Dir:        t.Dir,
		Stdout:     log,
		Stderr:     log,
		ExtraFiles: []*os.File{pidFile},
		// Its own session keeps the terminal's signals away from it.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	for _, arg := range spec.Args {
		cmd.Args = append(cmd.Args, strings.ReplaceAll(arg, ProbeAddress, record.Address))
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		status := cmd.Wait()
		if t.OnExit != nil {
			t.OnExit(errors.Join(exited(spec), status))
		}
	}()
	if _, err := pidFile.WriteString(strconv.Itoa(cmd.Process.Pid)); err != nil {
		return errors.Join(err, cmd.Process.Kill())
	}
	return nil
}

// Lookup returns the record of a program that was started at some time. Otherwise the error is fs.ErrNotExist.
func (t Table) Lookup(name string) (Record, error) {
	var record Record
	data, err := os.ReadFile(t.file(name, ".json"))
	if err != nil {
		return record, err
	}
	err = json.Unmarshal(data, &record)
	return record, err
}

// Running reports whether the named program is alive.
func (t Table) Running(name string) (bool, error) {
	file, err := os.Open(t.file(name, ".pid"))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return true, file.Close()
	}
	return false, errors.Join(err, file.Close())
}

// Alive names the programs that are running.
func (t Table) Alive() ([]string, error) {
	entries, err := os.ReadDir(t.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		name, isPidFile := strings.CutSuffix(entry.Name(), ".pid")
		if !isPidFile {
			continue
		}
		running, err := t.Running(name)
		if err != nil {
			return nil, err
		}
		if running {
			names = append(names, name)
		}
	}
	return names, nil
}

// Stop sends SIGTERM, or in the end SIGKILL, and returns when the program is gone.
func (t Table) Stop(ctx context.Context, name string) error {
	if err := t.signal(name, syscall.SIGTERM); err != nil {
		return err
	}
	if err := t.awaitExit(ctx, name, stopGrace); err == nil || ctx.Err() != nil {
		return err
	}
	if err := t.signal(name, syscall.SIGKILL); err != nil {
		return err
	}
	return t.awaitExit(ctx, name, killTimeout)
}

// KillAll sends SIGKILL to every running program, and returns when they are gone.
func (t Table) KillAll(ctx context.Context) error {
	names, err := t.Alive()
	for _, name := range names {
		err = errors.Join(err, t.signal(name, syscall.SIGKILL))
	}
	for _, name := range names {
		err = errors.Join(err, t.awaitExit(ctx, name, killTimeout))
	}
	return err
}

// Pid returns that of a program which the caller knows to be running.
func (t Table) Pid(name string) (int, error) {
	data, err := os.ReadFile(t.file(name, ".pid"))
	if err != nil {
		return 0, err
	}
	pid, err := strconv.Atoi(string(data))
	if err != nil || pid <= 1 {
		return 0, fmt.Errorf("%s is running, but %s holds no pid", name, t.file(name, ".pid"))
	}
	return pid, nil
}

func (t Table) signal(name string, signal syscall.Signal) error {
	if running, err := t.Running(name); err != nil || !running {
		return err
	}
	pid, err := t.Pid(name)
	if err != nil {
		return err
	}
	// The whole group is signalled, in case the program is a wrapper script.
	if err := syscall.Kill(-pid, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
		return fmt.Errorf("signal %s (pid %d): %w", name, pid, err)
	}
	return nil
}

func (t Table) awaitExit(ctx context.Context, name string, timeout time.Duration) error {
	err := wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(context.Context) (bool, error) {
		running, err := t.Running(name)
		return !running, err
	})
	if err != nil {
		return fmt.Errorf("wait for %s to end: %w", name, err)
	}
	return nil
}

func (t Table) file(name, extension string) string {
	return filepath.Join(t.Dir, name+extension)
}

func exited(spec Spec) error {
	log, err := os.ReadFile(spec.Log)
	if err != nil {
		return fmt.Errorf("%s ended, and its log is unreadable: %w", spec.Name, err)
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	lines = lines[max(0, len(lines)-logTail):]
	return fmt.Errorf("%s ended; the last lines of %s are:\n  %s", spec.Name, spec.Log, strings.Join(lines, "\n  "))
}
