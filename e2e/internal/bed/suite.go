// Package bed is the test bed of an e2e suite: one sandbox fleet under the promise watcher, which all of the suite's Ginkgo
// processes share. With OCM_BIN set, the fleet runs OCM's own controllers.
package bed

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

// Root is the repository's, seen from the folder of a suite.
const Root = "../.."

// Suite says what the specs of one folder need.
type Suite struct {
	Name string
	// Clusters is the size of the fleet that they share. With 0 there is none, and each starts what it needs.
	Clusters int
	// SetUp, if set, is called once on that fleet, before any spec.
	SetUp func()
	// OneByOne is how long to allow for all of them in a single process.
	OneByOne time.Duration
}

// Run runs the specs of the calling package.
func (s Suite) Run(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a fleet")
	}
	if s.wouldTimeOut(t) {
		t.Skipf("needs -timeout %s, or `make test` and `make test-full`, which run specs side by side", s.OneByOne)
	}
	program, err := filepath.Abs(filepath.Join(Root, "bin", "fleetwave-sandbox"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(program); err != nil {
		Lacking(t, fmt.Errorf("run `make build` first: %w", err))
	}
	Fleet.Program = program

	logf.SetLogger(GinkgoLogr)
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultConsistentlyDuration(time.Second)
	SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	if s.Clusters > 0 {
		s.shareFleet()
	}
	BeforeEach(pace)
	JustAfterEach(describeFailure)
	RunSpecs(t, s.Name)
}

// wouldTimeOut is true if `go test` would kill a run of the whole suite, which would leave its fleet running.
func (s Suite) wouldTimeOut(t *testing.T) bool {
	config, _ := GinkgoConfiguration()
	if len(config.FocusStrings) > 0 || len(config.FocusFiles) > 0 || config.LabelFilter != "" || config.DryRun {
		return false
	}
	deadline, limited := t.Deadline()
	return limited && time.Until(deadline).Round(time.Minute) < s.OneByOne
}

// shareFleet has the first process start the fleet. Ginkgo runs that one's cleanups once all the others have ended.
func (s Suite) shareFleet() {
	SynchronizedBeforeSuite(func() []byte {
		StartFleet(s.Clusters)
		if s.SetUp != nil {
			s.SetUp()
		}
		return []byte(Fleet.Dir)
	}, func(dir []byte) {
		if GinkgoParallelProcess() > 1 {
			joinFleet(string(dir), s.Clusters)
		}
	})
	BeforeEach(func() {
		owned = nil
		// This cleanup is the first to be registered, so it runs after those of the spec.
		DeferCleanup(func() { Expect(Breaches()).To(BeEmpty()) })
	})
	ReportAfterEach(func(report SpecReport) {
		if report.Failed() {
			keepLogs()
		}
	})
}

// pace has a spec look less often while others run beside it. Each look costs the API server CPU that they could use.
func pace() {
	interval := 100 * time.Millisecond
	if report := CurrentSpecReport(); report.RunningInParallel && !report.IsSerial {
		interval = 400 * time.Millisecond
	}
	SetDefaultEventuallyPollingInterval(interval)
}

func describeFailure() {
	if !CurrentSpecReport().Failed() || Fleet.Hub == nil {
		return
	}
	GinkgoWriter.Println("This spec's names:", owned)
	GinkgoWriter.Println(Kubectl("hub", "get", "--all-namespaces", "fleetrollouts,clusterrolloutstatuses"))
	for name := range Fleet.Clusters {
		GinkgoWriter.Println(name + ":\n" + Kubectl(name, "get", "--all-namespaces", "batchreleases,replicasets,statefulsets,daemonsets"))
	}
}

// Skipper is a *testing.T, or GinkgoT().
type Skipper interface {
	Fatal(args ...any)
	Skip(args ...any)
}

// Lacking skips a test for want of a program, or in CI fails it.
func Lacking(t Skipper, why error) {
	if os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}

var full = flag.Bool("full", false, "run the specs that have two sizes, such as those labelled chaos or soak, at the larger")

// Sized picks the usual size, or the one for -full.
func Sized(usual, large int) int {
	if *full {
		return large
	}
	return usual
}
