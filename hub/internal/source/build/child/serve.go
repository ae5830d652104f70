package child

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

// maxMessage keeps a Fault fit for a status. Endless recursion gives a line for each call.
const maxMessage = 2000

// Serve returns at once, unless Run started this process. It then answers with what work returns, and exits.
func Serve[In, Out any](work func(In) (Out, error)) {
	if !slices.Equal(os.Args[1:], []string{marker}) {
		return
	}
	if err := serve(work); err != nil {
		os.Exit(exitCutOff)
	}
	os.Exit(0)
}

func serve[In, Out any](work func(In) (Out, error)) error {
	answers := gob.NewEncoder(os.Stdout)
	// Whatever a library prints must stay out of the answer.
	os.Stdout = os.Stderr
	var t task[In]
	if err := errors.Join(answers.Encode(true), gob.NewDecoder(os.Stdin).Decode(&t)); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(exitCutOff)
	}()
	// One thread builds, and one collects garbage and keeps watch.
	runtime.GOMAXPROCS(2)
	// Garbage alone must not reach the limit.
	debug.SetMemoryLimit(int64(t.Memory / 4 * 3))
	go func() {
		awaitMemory(context.Background(), t.Memory, claimedBytes)
		os.Exit(exitOverMemory)
	}()
	return answers.Encode(answerOf(work(t.Input)))
}

func answerOf[Out any](output Out, err error) answer[Out] {
	switch fault, isFault := errors.AsType[*source.Fault](err); {
	case isFault:
		return answer[Out]{Fault: &source.Fault{Cause: fault.Cause, Message: shortened(fault.Message)}}
	case err != nil:
		return answer[Out]{Error: shortened(err.Error())}
	default:
		return answer[Out]{Output: output}
	}
}

// shortened keeps both ends, which have the place and the cause.
func shortened(message string) string {
	if len(message) > maxMessage {
		message = message[:maxMessage/2] + " ... " + message[len(message)-maxMessage/2:]
	}
	return strings.ToValidUTF8(message, "")
}
