package fleet

import (
	"context"
	"errors"
	"fmt"
	"os"
)

// Borrow starts a fleet in a temporary directory, and ends it once use returns. After a failure the logs stay.
func Borrow(ctx context.Context, options Options, use func(Dir) error) error {
	path, err := os.MkdirTemp("", "fleetwave-")
	if err != nil {
		return err
	}
	dir := Dir(path)
	if err := dir.Up(ctx, options); err != nil {
		return err
	}
	if err := errors.Join(use(dir), dir.Down(ctx)); err != nil {
		return fmt.Errorf("%w; the logs are in %s", err, dir.path("logs"))
	}
	return os.RemoveAll(path)
}
