// Package contract_test pins what the sandbox promises, and the behaviour of OCM that Fleetwave relies on. It runs
// bin/fleetwave-sandbox as a user would. With OCM_BIN set, the same specs run against OCM itself.
package contract_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetwave/fleetwave/hack/internal/kube"
)

var (
	ctx     = context.Background()
	program string
	// dir holds the fleet that the specs share.
	dir        string
	hub, spoke client.Client
)

func TestContract(t *testing.T) {
	var err error
	program, err = filepath.Abs("../../bin/fleetwave-sandbox")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(program); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("run `make build` first: %v", err)
		}
		t.Skipf("run `make build` first: %v", err)
	}
	logf.SetLogger(GinkgoLogr)
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(30 * time.Second)
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	SetDefaultConsistentlyDuration(time.Second)
	SetDefaultConsistentlyPollingInterval(50 * time.Millisecond)
	RunSpecs(t, "Sandbox contract")
}

var _ = BeforeSuite(func() {
	dir = sandboxDir()
	sandbox("up", "--dir", dir, "--clusters", "2")
	hub = connect(dir, "hub")
	spoke = connect(dir, "cluster1")
})

// sandboxDir returns a new directory, in which nothing is left running after the spec.
func sandboxDir() string {
	GinkgoHelper()
	path, err := filepath.EvalSymlinks(GinkgoT().TempDir())
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { sandbox("down", "--dir", path) })
	return path
}

// trySandbox reads the command's output through a pipe, so it would hang on a child that kept the pipe open.
func trySandbox(args ...string) (string, error) {
	output, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
	GinkgoWriter.Printf("%s", output)
	return string(output), err
}

func sandbox(args ...string) {
	GinkgoHelper()
	output, err := trySandbox(args...)
	Expect(err).NotTo(HaveOccurred(), output)
}

// processesIn maps the pids that work under dir to their command lines. It asks the kernel, not the sandbox.
func processesIn(dir string) map[int]string {
	GinkgoHelper()
	entries, err := os.ReadDir("/proc")
	Expect(err).NotTo(HaveOccurred())
	found := map[int]string{}
	for _, entry := range entries {
		pid, pidErr := strconv.Atoi(entry.Name())
		cwd, cwdErr := os.Readlink(filepath.Join("/proc", entry.Name(), "cwd"))
		if pidErr != nil || cwdErr != nil || !strings.HasPrefix(cwd, dir+"/") {
			continue
		}
		if command, err := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline")); err == nil {
			found[pid] = strings.ReplaceAll(string(command), "\x00", " ")
		}
	}
	return found
}

func connect(dir, name string) client.Client {
	GinkgoHelper()
	c, err := kube.NewClient(filepath.Join(dir, name+".kubeconfig"))
	Expect(err).NotTo(HaveOccurred())
	return c
}

func newNamespace(c client.Client) string {
	GinkgoHelper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "contract-"}}
	Expect(c.Create(ctx, namespace)).To(Succeed())
	return namespace.Name
}

// create makes an object that is deleted after the spec.
func create[T client.Object](c client.Client, object T) T {
	GinkgoHelper()
	Expect(c.Create(ctx, object)).To(Succeed())
	DeferCleanup(func() error { return client.IgnoreNotFound(c.Delete(ctx, object)) })
	return object
}

// latest returns a function for Eventually that reads the object afresh.
func latest[T any, P interface {
	*T
	client.Object
}](c client.Client, object P) func() (P, error) {
	key := client.ObjectKeyFromObject(object)
	return func() (P, error) {
		fresh := P(new(T))
		return fresh, c.Get(ctx, key, fresh)
	}
}

// exists returns a function for Eventually that reports whether the object is there.
func exists[T any, P interface {
	*T
	client.Object
}](c client.Client, object P) func() (bool, error) {
	return func() (bool, error) {
		_, err := latest(c, object)()
		return !apierrors.IsNotFound(err), client.IgnoreNotFound(err)
	}
}

// edit reads the object into place, changes it and writes it back.
func edit[T any, P interface {
	*T
	client.Object
}](c client.Client, object P, change func()) {
	GinkgoHelper()
	Expect(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		fresh, err := latest(c, object)()
		if err != nil {
			return err
		}
		*object = *fresh
		change()
		return c.Update(ctx, object)
	})).To(Succeed())
}

func condition[S ~string](conditionType string, status S, more ...OmegaMatcher) OmegaMatcher {
	return ContainElement(And(append(more,
		HaveField("Type", BeEquivalentTo(conditionType)), HaveField("Status", BeEquivalentTo(status)))...))
}

func haveCondition[S ~string](conditionType string, status S, more ...OmegaMatcher) OmegaMatcher {
	return HaveField("Status.Conditions", condition(conditionType, status, more...))
}

func reason(want string) OmegaMatcher {
	return HaveField("Reason", want)
}

func skipWithRealOCM() {
	if os.Getenv("OCM_BIN") != "" {
		Skip("OCM implements this")
	}
}
