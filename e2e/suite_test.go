// Package e2e_test runs the real hub and agents on one sandbox fleet, under a watcher that holds every spec to the
// first promise. With OCM_BIN set, the fleet runs OCM's own controllers.
package e2e_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetwave/fleetwave/e2e/internal/promise"
	"github.com/fleetwave/fleetwave/e2e/internal/sandbox"
)

const (
	cluster1, cluster2, cluster3, cluster4 = "cluster1", "cluster2", "cluster3", "cluster4"

	removalGrace = 2 * time.Second
)

var (
	ctx     context.Context
	fleet   sandbox.Fleet
	watcher *promise.Watcher
)

func TestE2E(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a fleet")
	}
	var err error
	if fleet.Program, err = filepath.Abs("../bin/fleetwave-sandbox"); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(fleet.Program); err != nil {
		lacking(t, fmt.Errorf("run `make build` first: %w", err))
	}
	ctx = t.Context()
	logf.SetLogger(GinkgoLogr)
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	SetDefaultConsistentlyDuration(time.Second)
	SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "Fleetwave")
}

// lacking skips a test for want of a program, or in CI fails it.
func lacking(t interface {
	Fatal(...any)
	Skip(...any)
}, why error) {
	if os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}

var anySpecFailed bool

var _ = BeforeSuite(func() {
	if *releasedDir == "" {
		startFleet(4)
		setUpKruise()
	}
})

// startFleet makes the one that the helpers use, until the suite or the spec ends.
func startFleet(clusters int, flags ...string) {
	var err error
	clear(installed)
	fleet.Dir, err = os.MkdirTemp("", "fleetwave-e2e-")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		Expect(fleet.Run(ctx, "down")).To(Succeed())
		Expect(fleet.Crashes()).To(BeEmpty())
		if anySpecFailed || CurrentSpecReport().Failed() {
			AddReportEntry("The logs are in " + filepath.Join(fleet.Dir, "logs"))
			return
		}
		Expect(os.RemoveAll(fleet.Dir)).To(Succeed())
	})
	Expect(fleet.Up(ctx, clusters, append(flags, "--hub-arg=--removal-grace-period="+removalGrace.String())...)).To(Succeed())
	watching, stopWatching := context.WithCancel(ctx)
	DeferCleanup(func() { stopWatching() })
	watcher, err = promise.Watch(watching, fleet.Hub, fleet.Clusters)
	Expect(err).NotTo(HaveOccurred())
}

// This cleanup is the first to be registered, so it runs after those of the spec.
var _ = BeforeEach(func() {
	if *releasedDir == "" {
		DeferCleanup(func() { Expect(watcher.Breaches(ctx)).To(BeEmpty()) })
	}
})

var _ = ReportAfterEach(func(report SpecReport) { anySpecFailed = anySpecFailed || report.Failed() })

var _ = JustAfterEach(func() {
	if !CurrentSpecReport().Failed() {
		return
	}
	GinkgoWriter.Println(kubectl("hub", "get", "--all-namespaces", "fleetrollouts,clusterrolloutstatuses"))
	for name := range fleet.Clusters {
		GinkgoWriter.Println(name + ":\n" + kubectl(name, "get", "--all-namespaces", "batchreleases,replicasets,statefulsets,daemonsets"))
	}
})

func kubectl(cluster string, args ...string) string {
	GinkgoHelper()
	output, err := fleet.Kubectl(ctx, cluster, "", args...)
	Expect(err).NotTo(HaveOccurred())
	return output
}

// stop ends a process until the returned function is called, or the spec ends.
func stop(process string) (start func()) {
	GinkgoHelper()
	return disturb("stop", "start", process)
}

// cut parts a cluster from the hub until the returned function is called, or the spec ends.
func cut(cluster string) (heal func()) {
	GinkgoHelper()
	mend := disturb("cut", "heal", cluster)
	heal = func() {
		mend()
		Eventually(managedCluster(cluster)).Should(And(haveCondition("ManagedClusterConditionAvailable"), HaveField("Spec.Taints", BeEmpty())))
	}
	DeferCleanup(heal)
	return heal
}

func disturb(do, undo, name string) func() {
	GinkgoHelper()
	Expect(fleet.Run(ctx, do, name)).To(Succeed())
	mend := func() { Expect(fleet.Run(ctx, undo, name)).To(Succeed()) }
	DeferCleanup(mend)
	return mend
}
