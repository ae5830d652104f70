// Package fleet assembles a hub and its clusters from local processes, and controls them afterwards.
package fleet

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetwave/fleetwave/hack/internal/kubebin"
	"github.com/fleetwave/fleetwave/hack/internal/ocmcrd"
	"github.com/fleetwave/fleetwave/hack/internal/process"
)

// Options describe the fleet to start.
type Options struct {
	Clusters int
	// Bare installs no Fleetwave.
	Bare bool
	// Measured leaves a hub with only its API server and its rollout controller, whose writes are logged. If it is
	// Bare, that controller is OCM's own for ManifestWorkReplicaSets.
	Measured bool
	// HubArgs are extra flags for fleetwave-hub.
	HubArgs []string
	// Release is a built checkout whose chart and programs are used in place of those of Self.
	Release string
	// OCMBin is a folder of OCM's programs. If it is empty the stand-ins run.
	OCMBin string
	// Self is the path of fleetwave-sandbox. Fleetwave's own programs are beside it.
	Self   string
	Finder kubebin.Finder
	Log    *log.Logger
}

// NewOptions returns the options that the environment gives, for the fleetwave-sandbox at self.
func NewOptions(self string, clusters int, logger *log.Logger) (Options, error) {
	finder, err := kubebin.NewFinder(logger)
	return Options{Clusters: clusters, OCMBin: os.Getenv("OCM_BIN"), Self: self, Finder: finder, Log: logger}, err
}

// fleet is a sandbox that is coming up.
type fleet struct {
	Options
	dir                Dir
	processes          process.Table
	kubernetes         kubebin.Programs
	hubCRDs, spokeCRDs [][]byte
	hubSide, agentSide side
	etcd               string
	hub                *cluster
	// hubInstalled is closed once the hub's API can take a cluster.
	hubInstalled chan struct{}
}

// Up starts a fleet and returns when it is ready. If it fails or is interrupted, it leaves no process behind.
func (d Dir) Up(ctx context.Context, options Options) error {
	f := &fleet{Options: options, dir: d, processes: d.processes(), hubInstalled: make(chan struct{})}
	if err := f.gather(ctx); err != nil {
		return err
	}
	if err := os.MkdirAll(d.state(), 0o700); err != nil {
		return err
	}
	return d.locked(func() error {
		alive, err := f.processes.Alive()
		if err != nil {
			return err
		}
		if len(alive) > 0 {
			return fmt.Errorf("a sandbox is already running in %s: end it with `fleetwave-sandbox down --dir %[1]s`", d)
		}
		if err := d.reset(); err != nil {
			return err
		}
		ctx, abort := context.WithCancelCause(ctx)
		defer abort(nil)
		f.processes.OnExit = abort

		began := time.Now()
		if err := f.start(ctx); err != nil {
			if cause := context.Cause(ctx); cause != nil {
				err = cause
			}
			return errors.Join(err, d.teardown(ctx))
		}
		f.Log.Printf("Ready in %.1fs. Try: %s --kubeconfig %s get managedclusters",
			time.Since(began).Seconds(), d.path("bin", "kubectl"), f.hub.adminKubeconfig)
		return nil
	})
}

// gather finds everything that the fleet is made of, before anything is started.
func (f *fleet) gather(ctx context.Context) (err error) {
	if f.Clusters < 0 {
		return fmt.Errorf("--clusters is %d: it cannot be negative", f.Clusters)
	}
	f.hubCRDs, err = ocmcrd.Hub()
	if err != nil {
		return err
	}
	f.spokeCRDs, err = ocmcrd.Spoke()
	if err != nil {
		return err
	}
	for _, name := range []string{hubProgram, agentProgram} {
		if _, err := exec.LookPath(f.program(name)); err != nil {
			return fmt.Errorf("%s is not built: run `make build`: %w", name, err)
		}
	}
	if err := errors.Join(f.renderChart(), f.findOCM()); err != nil {
		return err
	}
	f.kubernetes, err = f.Finder.Find(ctx)
	return err
}

func (f *fleet) start(ctx context.Context) error {
	f.Log.Printf("Starting a hub and %d cluster(s) with %s; logs are in %s", f.Clusters, f.ocmFlavour(), f.dir.path("logs"))
	kubectl, err := f.dir.claim("bin/kubectl")
	if err != nil {
		return err
	}
	if err := os.Symlink(f.kubernetes[kubebin.Kubectl], kubectl); err != nil {
		return err
	}
	if err := f.startEtcd(ctx); err != nil {
		return err
	}
	f.hub, err = f.newCluster("hub")
	if err != nil {
		return err
	}
	steps := []step{f.startHub}
	for i := 1; i <= f.Clusters; i++ {
		steps = append(steps, func(ctx context.Context) error { return f.startSpoke(ctx, fmt.Sprintf("cluster%d", i)) })
	}
	return inOrder(together(steps...), f.startGateServer)(ctx)
}

// A controller manager starts after the CRDs are in, because its garbage collector looks for new kinds only every
// 30 seconds.
func (f *fleet) startHub(ctx context.Context) error {
	controllers := together(f.hub.startHubControllers, f.startOCMOnHub, f.unlessBare(f.startFleetwaveOnHub))
	if f.Measured {
		controllers = f.startMeasured
	}
	return inOrder(
		f.hub.startAPIServer,
		together(f.installOCMOnHub, f.startWorkWebhook),
		f.unlessBare(f.installFleetwaveOnHub),
		func(context.Context) error { close(f.hubInstalled); return nil },
		controllers,
	)(ctx)
}

func (f *fleet) startSpoke(ctx context.Context, name string) error {
	c, err := f.newCluster(name)
	if err != nil {
		return err
	}
	s := &spoke{cluster: c}
	return inOrder(
		together(s.startAPIServer, s.startLink),
		together(s.installOCM, f.unlessBare(s.installFleetwave)),
		together(
			s.startSpokeControllers,
			s.startNodes,
			inOrder(f.awaitHub, s.register, together(s.startOCM, f.unlessBare(s.enableAddOn, s.startFleetwave))),
		),
	)(ctx)
}

func (f *fleet) awaitHub(ctx context.Context) error {
	select {
	case <-f.hubInstalled:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (f *fleet) run(ctx context.Context, spec process.Spec) (err error) {
	spec.Log, err = f.dir.claim("logs/" + spec.Name + ".log")
	if err != nil {
		return err
	}
	return f.processes.Start(ctx, spec)
}

type step func(context.Context) error

func inOrder(steps ...step) step {
	return func(ctx context.Context) error {
		for _, next := range steps {
			if err := next(ctx); err != nil {
				return err
			}
		}
		return nil
	}
}

func together(steps ...step) step {
	return func(ctx context.Context) error {
		group, ctx := errgroup.WithContext(ctx)
		for _, each := range steps {
			group.Go(func() error { return each(ctx) })
		}
		return group.Wait()
	}
}
