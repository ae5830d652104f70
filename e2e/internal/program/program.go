// Package program finds, and runs, the programs that some specs need beside the sandbox.
package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
)

// Find returns the path of a program: from PATH, or else from a conda-forge package, which it installs in the user's cache.
func Find(ctx context.Context, name, pkg, version string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "fleetwave", name+"-"+version)
	path := filepath.Join(prefix, "bin", name)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	install := exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", pkg+"="+version)
	if output, err := install.CombinedOutput(); err != nil {
		return "", fmt.Errorf("put %s or micromamba on PATH: %w: %s", name, err, output)
	}
	return path, nil
}

// handedOut has the addresses that FreeAddress has returned. The kernel may offer a port again before its program has bound it.
var handedOut sync.Map

// FreeAddress returns a loopback address that nothing listens on. Its host is this process's own, so no sandbox and no
// outgoing connection can take the port before it is used.
func FreeAddress() (string, error) {
	pid := os.Getpid()
	for {
		listener, err := net.Listen("tcp", fmt.Sprintf("127.%d.%d.%d:0", 1+pid>>16, byte(pid>>8), byte(pid)))
		if err != nil {
			return "", err
		}
		address := listener.Addr().String()
		if err := listener.Close(); err != nil {
			return "", err
		}
		_, taken := handedOut.LoadOrStore(address, true)
		if !taken {
			return address, nil
		}
	}
}

// Start runs a command until stop is called, which may be more than once, or this process ends.
func Start(command *exec.Cmd, log io.Writer) (stop func(), err error) {
	command.Stdout, command.Stderr = log, log
	command.SysProcAttr = cmp.Or(command.SysProcAttr, &syscall.SysProcAttr{})
	command.SysProcAttr.Pdeathsig = syscall.SIGKILL
	return func() {
		// Both fail for a process that has ended already.
		_ = errors.Join(command.Process.Kill(), command.Wait())
	}, command.Start()
}
