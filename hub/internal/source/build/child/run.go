// Package child runs a build in a second process, under limits of time and memory.
//
// The parent writes a task to the child's stdin and keeps that open, so the child sees it end when the parent dies. The child writes a
// greeting and then its answer to stdout. Its stderr is dropped, since libraries log values there.
package child

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"time"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

// marker is the child's only argument. It looks like a flag, so that a program that does not call Serve refuses it.
const marker = "--fleetwave-build-child"

// The child's exit codes.
const (
	// exitCrashed is the Go runtime's, for a panic, a stack overflow or an allocation that the system refuses.
	exitCrashed    = 2
	exitOverMemory = 3
	exitCutOff     = 4
)

// pollInterval is how often memory is measured. A process can fill a few megabytes in that time.
const pollInterval = 2 * time.Millisecond

// Limits bound one child.
type Limits struct {
	Time time.Duration
	// Memory and Answer are in bytes.
	Memory uint64
	Answer int64
}

type task[In any] struct {
	Memory uint64
	Input  In
}

type answer[Out any] struct {
	Output Out
	Fault  *source.Fault
	// Error is any other error's text.
	Error string
}

// Run starts a program, by default the running one, and has it call the function that it gave to Serve. A build that exceeds a limit or
// crashes gives a Fault. If ctx ends, or something else kills the child, the error is no Fault.
func Run[In, Out any](ctx context.Context, program string, limits Limits, input In) (Out, error) {
	var none Out
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Time, overTime(limits))
	defer cancel()
	command, stdin, stdout, err := start(ctx, program)
	if errors.Is(err, fs.ErrNotExist) {
		return none, fmt.Errorf("the program that builds charts and artifacts is missing; install it, in this program's version: %w", err)
	}
	if err != nil {
		return none, fmt.Errorf("starting the build's process: %w", err)
	}
	// A child that stops reading has ended, and Wait says why.
	go func() { _ = gob.NewEncoder(stdin).Encode(task[In]{Memory: limits.Memory, Input: input}) }()
	go func() {
		if awaitMemory(ctx, limits.Memory, func() uint64 { return residentBytes(command.Process.Pid) }) {
			stop(overMemory(limits))
		}
	}()

	bounded := &io.LimitedReader{R: stdout, N: limits.Answer}
	got, greeted, readErr := receive[Out](bounded)
	if readErr != nil && bounded.N == 0 {
		stop(source.Faultf(source.OverLimit, "the build gives more than %d MiB; split the application", limits.Answer>>20))
	}
	waitErr := command.Wait()
	switch code := command.ProcessState.ExitCode(); {
	case readErr == nil:
		return got.Output, got.err()
	case ctx.Err() != nil:
		return none, context.Cause(ctx)
	case greeted && code == exitOverMemory:
		return none, overMemory(limits)
	case greeted && code == exitCrashed:
		return none, source.Faultf(source.BuildFailed, "the build crashed; look for endless recursion, or for a value of enormous size")
	default:
		return none, fmt.Errorf("the build's process, of %s, gave no answer: %w", command.Path, errors.Join(waitErr, readErr))
	}
}

func start(ctx context.Context, program string) (command *exec.Cmd, stdin io.WriteCloser, stdout io.Reader, err error) {
	if program == "" {
		program, err = os.Executable()
	}
	if err != nil {
		return nil, nil, nil, err
	}
	command = exec.CommandContext(ctx, program, marker)
	command.Env = []string{}
	stdin, inErr := command.StdinPipe()
	stdout, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, nil, nil, err
	}
	return command, stdin, stdout, command.Start()
}

func receive[Out any](from io.Reader) (got answer[Out], greeted bool, err error) {
	decoder := gob.NewDecoder(from)
	if err := decoder.Decode(&greeted); err != nil {
		return got, false, err
	}
	err = decoder.Decode(&got)
	return got, greeted, err
}

func (a answer[Out]) err() error {
	switch {
	case a.Fault != nil:
		return a.Fault
	case a.Error != "":
		return errors.New(a.Error)
	default:
		return nil
	}
}

func overTime(limits Limits) error {
	return source.Faultf(source.OverLimit, "the build takes longer than %s; look for a loop that does not end", limits.Time)
}

func overMemory(limits Limits) error {
	return source.Faultf(source.OverLimit,
		"the build takes more than %d MiB of memory; look for a loop, a recursion or a patch that multiplies a value", limits.Memory>>20)
}
