package bed

import (
	"context"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/e2e/internal/promise"
	"github.com/fleetwave/fleetwave/e2e/internal/sandbox"
)

// The sandbox's clusters, and the namespaces of Fleetwave's programs.
const (
	Cluster1 = "cluster1"
	Cluster2 = "cluster2"
	Cluster3 = "cluster3"
	Cluster4 = "cluster4"

	HubNamespace   = "fleetwave-system"
	AgentNamespace = "open-cluster-management-agent-addon"
)

// RemovalGrace is how long the hub keeps the work of a cluster that has left a rollout.
const RemovalGrace = 2 * time.Second

var (
	// Ctx is for every call that a spec makes.
	Ctx = context.Background()
	// Fleet is the one that the helpers use.
	Fleet sandbox.Fleet
	// Watcher speaks to the fleet's promise watcher.
	Watcher promise.Client
	// HostedWatcher is that watcher itself. Only the process that started the fleet has it.
	HostedWatcher *promise.Watcher
)

// StartFleet makes a new Fleet, which lasts until the suite or the spec ends.
func StartFleet(clusters int, flags ...string) {
	dir, err := os.MkdirTemp("", "fleetwave-e2e-")
	Expect(err).NotTo(HaveOccurred())
	Fleet = sandbox.Fleet{Program: Fleet.Program, Dir: dir}
	DeferCleanup(takeDown)
	err = Fleet.Up(Ctx, clusters, append(flags, "--hub-arg=--removal-grace-period="+RemovalGrace.String())...)
	if err != nil {
		keepLogs()
	}
	Expect(err).NotTo(HaveOccurred())

	watching, stopWatching := context.WithCancel(Ctx)
	DeferCleanup(func() { stopWatching() })
	HostedWatcher, err = promise.Watch(watching, Fleet.Hub, Fleet.Clusters)
	Expect(err).NotTo(HaveOccurred())
	Expect(HostedWatcher.Serve(watching, watcherSocket())).To(Succeed())
	dialWatcher()
	DeferCleanup(expectNoBreachLeft)
}

// joinFleet takes up one that another process has started.
func joinFleet(dir string, clusters int) {
	Fleet.Dir = dir
	Expect(Fleet.Connect(clusters)).To(Succeed())
	dialWatcher()
}

func watcherSocket() string { return filepath.Join(Fleet.Dir, "watcher") }

func dialWatcher() {
	var err error
	Watcher, err = promise.Dial(watcherSocket())
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(Watcher.Close)
}

func expectNoBreachLeft() {
	breaches, err := HostedWatcher.Unclaimed(Ctx)
	if len(breaches) > 0 {
		keepLogs()
	}
	Expect(breaches, err).To(BeEmpty(), "promises were broken, and no spec has failed for it")
}

// keepLogs leaves a mark in the fleet's folder, because the spec that failed may be in another process than takeDown.
func keepLogs() { Expect(os.WriteFile(failureMark(), nil, 0o600)).To(Succeed()) }

func failureMark() string { return filepath.Join(Fleet.Dir, "failed") }

func takeDown() {
	Expect(Fleet.Run(Ctx, "down")).To(Succeed())
	Expect(Fleet.Crashes()).To(BeEmpty())
	if exists(failureMark()) || CurrentSpecReport().Failed() {
		AddReportEntry("The logs are in " + filepath.Join(Fleet.Dir, "logs"))
		return
	}
	Expect(os.RemoveAll(Fleet.Dir)).To(Succeed())
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
