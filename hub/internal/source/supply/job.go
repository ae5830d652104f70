package supply

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

const (
	// A fault that may pass is tried again after firstRetry, and then less and less often.
	firstRetry = time.Second
	lastRetry  = time.Minute
	// lastingRetry is for any other. A build can run out of time on a busy hub, and a tag can be pushed again.
	lastingRetry = 15 * time.Minute
)

// job is work in the background. It outlasts the pass that began it.
type job[Result any] struct {
	cancel context.CancelFunc
	done   chan struct{}
	// result and err may be read once done is closed.
	result Result
	err    error
}

func start[Result any](ctx context.Context, wake func(), do func(context.Context) (Result, error)) *job[Result] {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	j := &job[Result]{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer cancel()
		j.result, j.err = do(ctx)
		close(j.done)
		wake()
	}()
	return j
}

func (j *job[Result]) ended() bool {
	if j == nil {
		return false
	}
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

func (j *job[Result]) stop() {
	if j != nil {
		j.cancel()
	}
}

// retry is when a job that has failed may run again. The zero value allows it at once.
type retry struct {
	at      time.Time
	backoff backoff.BackOff
}

func (r *retry) after(fault *source.Fault, now time.Time) {
	if r.backoff == nil {
		r.backoff = backoff.NewExponentialBackOff(
			backoff.WithInitialInterval(firstRetry), backoff.WithMaxInterval(lastRetry), backoff.WithMaxElapsedTime(0))
	}
	r.at = now.Add(lastingRetry)
	if fault.Cause.MayPass() {
		r.at = now.Add(r.backoff.NextBackOff())
	}
}

func faultOf(err error) *source.Fault {
	if fault, isFault := errors.AsType[*source.Fault](err); isFault {
		return fault
	}
	return &source.Fault{Cause: source.Internal, Message: err.Error()}
}
