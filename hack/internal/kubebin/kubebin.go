// Package kubebin finds the Kubernetes programs, and installs pinned ones in a cache when PATH lacks them.
package kubebin

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/fleetwave/fleetwave/hack/internal/process"
)

// Version is the Kubernetes release that is installed.
const Version = "1.34.3"

// The programs that a fleet needs.
const (
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
	Kubectl           = "kubectl"
)

var names = []string{APIServer, ControllerManager, Scheduler, Kubectl}

// Programs maps each program's name to its absolute path.
type Programs map[string]string

// Finder locates or installs the programs.
type Finder struct {
	CacheDir string
	// ReleaseURL is where Kubernetes publishes its releases.
	ReleaseURL string
	Log        *log.Logger
}

// NewFinder returns a Finder that uses the user's cache directory and the official releases.
func NewFinder(logger *log.Logger) (Finder, error) {
	cache, err := os.UserCacheDir()
	return Finder{CacheDir: filepath.Join(cache, "fleetwave"), ReleaseURL: "https://dl.k8s.io/release", Log: logger}, err
}

// Find takes all the programs from the first source that has them all, so that their versions agree.
func (f Finder) Find(ctx context.Context) (programs Programs, err error) {
	if programs, err := lookIn(""); err == nil {
		f.Log.Printf("Using the Kubernetes programs on PATH (%s)", programs[APIServer])
		return programs, nil
	}
	if err := os.MkdirAll(f.CacheDir, 0o750); err != nil {
		return nil, err
	}
	prefix := filepath.Join(f.CacheDir, "kubernetes-"+Version)
	lock, err := process.Lock(prefix + ".lock")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()

	// An interrupted install can leave programs that look whole, so only this file vouches for them.
	complete := filepath.Join(prefix, "complete")
	bin := filepath.Join(prefix, "bin")
	if _, err := os.Stat(complete); err == nil {
		if programs, err := lookIn(bin); err == nil {
			f.Log.Printf("Using Kubernetes %s from %s", Version, bin)
			return programs, nil
		}
	}
	var failures error
	for _, install := range []func(context.Context, string) error{f.micromamba, f.download} {
		if err := os.RemoveAll(prefix); err != nil {
			return nil, err
		}
		err := install(ctx, prefix)
		if err == nil {
			programs, err = lookIn(bin)
		}
		if err == nil {
			return programs, os.WriteFile(complete, nil, 0o600)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		failures = errors.Join(failures, err)
	}
	return nil, fmt.Errorf("no Kubernetes programs: install micromamba, or put %s (version %s) on PATH\n%w",
		strings.Join(names, ", "), Version, failures)
}

// lookIn finds every program in dir, or on PATH if dir is empty.
func lookIn(dir string) (Programs, error) {
	programs := Programs{}
	for _, name := range names {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		programs[name], err = filepath.Abs(path)
		if err != nil {
			return nil, err
		}
	}
	return programs, nil
}

func (f Finder) micromamba(ctx context.Context, prefix string) error {
	path, err := exec.LookPath("micromamba")
	if err != nil {
		return err
	}
	f.Log.Printf("Installing Kubernetes %s from conda-forge into %s with micromamba", Version, prefix)
	output, err := exec.CommandContext(ctx, path, "create", "--yes", "--quiet", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge",
		"kubernetes-server="+Version, "kubernetes-client="+Version).CombinedOutput()
	if err != nil {
		return fmt.Errorf("micromamba: %w: %s", err, strings.TrimSpace(string(output)))
	}
	return nil
}
