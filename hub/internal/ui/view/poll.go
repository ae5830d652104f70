package view

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
)

// ErrTimedOut is what Poll ends with when its time is up.
var ErrTimedOut = errors.New("timed out")

// Poll looks, at least once, until look reports that it is done. It outlasts a hub that is away for a while: an error that
// may pass goes to warn.
func Poll(ctx context.Context, timeout time.Duration, warn func(error), look func(context.Context) (bool, error)) error {
	deadline := time.Now().Add(timeout)
	backoff := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 1.5, Steps: 20, Cap: time.Second}
	return backoff.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		done, err := look(ctx)
		switch {
		case err == nil && done:
			return true, nil
		case ctx.Err() != nil:
			return false, ctx.Err()
		case IsFinal(err):
			return false, err
		case err != nil:
			warn(err)
		}
		if time.Now().After(deadline) {
			return false, fmt.Errorf("%w after %s", ErrTimedOut, timeout)
		}
		return false, nil
	})
}

// IsFinal reports whether asking again would not help.
func IsFinal(err error) bool {
	return apierrors.IsNotFound(err) || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
}
