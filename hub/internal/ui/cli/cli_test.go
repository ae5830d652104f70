package cli_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/types"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/server"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
)

// These tests have a hub with no controller. hub/internal/controller tests the commands that need one.

func TestMain(m *testing.M) {
	server.Main()
	// No test may find the user's own cluster.
	utilruntime.Must(os.Setenv("KUBECONFIG", os.DevNull))
	utilruntime.Must(os.Unsetenv("KUBERNETES_SERVICE_HOST"))
	os.Exit(m.Run())
}

type shell struct {
	*WithT
	t     *testing.T
	hub   client.Client
	stdin string
}

// newShell has no hub, unless it is given objects.
func newShell(t *testing.T, objects ...client.Object) *shell {
	s := &shell{WithT: NewWithT(t), t: t}
	if len(objects) > 0 {
		byName := func(o client.Object) []string { return []string{o.GetName()} }
		s.hub = fake.NewClientBuilder().WithScheme(input.Scheme()).WithObjects(objects...).
			WithIndex(&coordinationv1.Lease{}, metav1.ObjectNameField, byName).
			WithIndex(&addonv1alpha1.ManagedClusterAddOn{}, metav1.ObjectNameField, byName).Build()
	}
	return s
}

type result struct {
	Code     int
	Out, Err string
}

func (s *shell) run(line string) result {
	var out, errOut strings.Builder
	streams := genericiooptions.IOStreams{In: strings.NewReader(s.stdin), Out: &out, ErrOut: &errOut}
	app := cli.App{IOStreams: streams, Hub: s.hub, Version: "v1.2.3"}
	code := app.Run(s.t.Context(), strings.Fields(line))
	return result{code, out.String(), errOut.String()}
}

// start runs a command until the test ends.
func (s *shell) start(line string) *gbytes.Buffer {
	out := gbytes.NewBuffer()
	code := make(chan int)
	ctx, cancel := context.WithCancel(context.Background())
	app := cli.App{IOStreams: genericiooptions.IOStreams{Out: out, ErrOut: out}, Hub: s.hub}
	go func() { code <- app.Run(ctx, strings.Fields(line)) }()
	s.t.Cleanup(func() {
		cancel()
		s.Expect(<-code).To(BeZero())
	})
	return out
}

func (s *shell) ok(line string) string {
	s.t.Helper()
	r := s.run(line)
	s.Expect(r.Code).To(BeZero(), r.Err)
	return r.Out
}

func (s *shell) file(name, content string) string {
	path := filepath.Join(s.t.TempDir(), name)
	s.Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

func says(phrases ...string) types.GomegaMatcher {
	var all []types.GomegaMatcher
	for _, phrase := range phrases {
		all = append(all, ContainSubstring(phrase))
	}
	return And(all...)
}

func fails(phrases ...string) types.GomegaMatcher {
	return And(HaveField("Code", 1), HaveField("Err", says(phrases...)))
}

func TestVersionHelpAndCompletion(t *testing.T) {
	s := newShell(t, fixture.MidRollout(3, "failed")...)
	s.Expect(s.ok("fleetwave version")).To(HavePrefix("fleetwave v1.2.3 (go"))
	s.Expect(s.ok("fleetwave version -o json")).To(ContainSubstring(`"version": "v1.2.3"`))
	s.Expect(s.ok("/bin/kubectl-fleetwave status --help")).To(says("kubectl fleetwave status NAME", "--context"))
	s.Expect(s.ok("fleetwave completion bash")).To(ContainSubstring("__complete"))
	s.Expect(s.ok("kubectl_complete-fleetwave -n apps status s")).To(HavePrefix("store\n"))
	s.Expect(s.run("fleetwave list -o wide")).To(fails("must be json or yaml"))
	s.Expect(s.run("fleetwave status")).To(fails("usage: fleetwave status NAME"))
	s.Expect(newShell(t).run("fleetwave list")).To(fails("no cluster is configured"))
}

func TestDashboardServesOnLoopback(t *testing.T) {
	s := newShell(t, fixture.MidRollout(3, "failed")...)
	out := s.start("fleetwave dashboard -A --port 0")
	s.Eventually(out).Should(gbytes.Say(`^http://127.0.0.1:\d+/\n`))
	reply, err := http.Get(strings.TrimSpace(string(out.Contents())) + "api/rollouts")
	s.Expect(reply, err).To(HaveHTTPBody(ContainSubstring(`"name":"store"`)))
	s.Expect(reply.Body.Close()).To(Succeed())
}
