package e2e_test

import (
	"encoding/json"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// cli runs bin/fleetwave, checks its exit code, and returns its stdout.
func cli(code int, cluster, stdin string, args ...string) string {
	GinkgoHelper()
	command := fleet.Beside(ctx, "fleetwave", append(args, "--kubeconfig", fleet.Kubeconfig(cluster))...)
	command.Stdin = strings.NewReader(stdin)
	session, err := gexec.Start(command, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	Eventually(session).Should(gexec.Exit(code))
	return string(session.Out.Contents())
}

func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch v := value.(type) {
	case map[string]any:
		for key, field := range v {
			table.RawSetString(key, toLua(state, field))
		}
	case []any:
		for _, item := range v {
			table.Append(toLua(state, item))
		}
	case int64:
		return lua.LNumber(v)
	case string:
		return lua.LString(v)
	default:
		return lua.LBool(v == true)
	}
	return table
}

// health returns what Argo CD and Flux make of an object as it is now. Argo CD gives its checks no Lua library.
func health(c client.Client, kind string, name client.ObjectKey) func() string {
	return func() string {
		GinkgoHelper()
		object := &unstructured.Unstructured{}
		object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
		Expect(c.Get(ctx, name, object)).To(Succeed())
		flux, err := status.Compute(object)
		Expect(err).NotTo(HaveOccurred())
		script, err := os.ReadFile("../manifests/argocd/health.lua")
		Expect(err).NotTo(HaveOccurred())
		state := lua.NewState(lua.Options{SkipOpenLibs: true})
		defer state.Close()
		lua.OpenBase(state)
		state.SetGlobal("obj", toLua(state, object.Object))
		Expect(state.DoString(string(script))).To(Succeed())
		Expect(state.GetField(state.Get(-1), "message").String()).To(ContainSubstring(" "))
		return state.GetField(state.Get(-1), "status").String() + "/" + flux.Status.String()
	}
}

// created returns the rollout that `fleetwave create` writes for the app's Deployment, with an image.
func (a *app) created(image string) string {
	GinkgoHelper()
	setImage(a.web, image)
	manifest, err := json.Marshal(embed(a.web))
	Expect(err).NotTo(HaveOccurred())
	return cli(0, "hub", string(manifest), "create", a.name, "--placement", a.name, "--filename", "-")
}

func (a *app) applyFile(file string) {
	GinkgoHelper()
	Expect(fleet.Kubectl(ctx, "hub", file, "apply", "--filename", "-")).To(ContainSubstring(a.name))
}

var _ = Describe("The CLI, Argo CD and Flux", func() {
	It("follow a rollout that create has made, from its install to its rollback", func() {
		a := newApp(cluster1)
		rolloutHealth := health(fleet.Hub, "FleetRollout", client.ObjectKey(a.reference()))
		releaseName := client.ObjectKey{Namespace: a.name, Name: a.reference().ReleaseName(a.release().WorkloadRef)}
		releaseHealth := health(fleet.Clusters[cluster1], "BatchRelease", releaseName)

		start := stop("hub-controller")
		a.applyFile(a.created(v1))
		DeferCleanup(fleet.Hub.Delete, ctx, &v1alpha1.FleetRollout{ObjectMeta: a.meta()})
		Expect(rolloutHealth()).To(Equal("Progressing/InProgress"))
		Expect(cli(3, "hub", "", "wait", a.name, "--timeout", "0")).To(say("has not seen this spec"))
		start()
		Expect(cli(0, "hub", "", "wait", a.name)).To(say("1 of 1 clusters succeeded"))
		Expect([]string{rolloutHealth(), releaseHealth()}).To(HaveEach("Healthy/Current"))
		Expect(handleOf[corev1.Namespace](fleet.Clusters[cluster1], metav1.NamespaceNone, a.name).exists()).To(BeTrue())

		bad := a.created(broken)
		Expect(cli(0, "hub", bad, "plan", "--filename", "-")).To(say("gets a new revision", "wave 1  group 0  cluster1\n", "batch 2  2 pods", "+      - image: "+broken, "cluster2 cluster3"))
		a.applyFile(bad)
		Eventually(a.on(cluster1).running).Should(Equal(pods{v1: 5, broken: 1}))
		Eventually(cli).WithArguments(0, "hub", "", "status", a.name).Should(say("web: 0/5 pods, batch 1/3", "not Ready (ContainersNotReady)"))
		Expect([]string{rolloutHealth(), releaseHealth()}).To(HaveEach("Progressing/InProgress"))

		cli(0, "hub", "", "pause", a.name)
		Expect(rolloutHealth()).To(Equal("Suspended/InProgress"))
		Eventually(releaseHealth).Should(Equal("Suspended/InProgress"))
		cli(0, cluster1, "", "release", "abort", releaseName.Name, "--namespace", a.name)
		Eventually(releaseHealth).Should(Equal("Degraded/Failed"))
		Eventually(rolloutHealth).Should(Equal("Degraded/Failed"))
		cli(0, "hub", "", "resume", a.name)
		Eventually(a.rollout).Should(beStalled(v1alpha1.ReasonRolledBack))
		Expect(cli(2, "hub", "", "wait", a.name)).To(say("rolled back revision 2", "Next: fleetwave retry"))
	})
})
