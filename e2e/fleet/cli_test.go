package fleet_test

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/e2e/internal/app"
	"github.com/fleetwave/fleetwave/e2e/internal/be"
	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/handle"
)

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
		script, err := os.ReadFile("../../manifests/argocd/health.lua")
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

var _ = Describe("The CLI, Argo CD and Flux", func() {
	It("follow a rollout that create has made, from its install to its rollback", Serial, func() {
		a := app.New(cluster1)
		rolloutHealth := health(bed.Fleet.Hub, "FleetRollout", client.ObjectKey(a.Reference()))
		releaseName := client.ObjectKey{Namespace: a.Name, Name: a.Reference().ReleaseName(a.Release().WorkloadRef)}
		releaseHealth := health(bed.Fleet.Clusters[cluster1], "BatchRelease", releaseName)

		start := bed.Stop("hub-controller")
		a.ApplyFile(a.Created(v1))
		DeferCleanup(bed.Fleet.Hub.Delete, ctx, &v1alpha1.FleetRollout{ObjectMeta: a.Meta()})
		Expect(rolloutHealth()).To(Equal("Progressing/InProgress"))
		Expect(bed.CLI(3, "hub", "", "wait", a.Name, "--timeout", "0")).To(be.Saying("fleetwave-hub is not running", "has not seen this spec"))
		start()
		Expect(bed.CLI(0, "hub", a.Created(v1), "wait", "--filename", "-")).To(be.Saying("1 of 1 clusters succeeded"))
		Expect([]string{rolloutHealth(), releaseHealth()}).To(HaveEach("Healthy/Current"))
		Expect(handle.Of[corev1.Namespace](bed.Fleet.Clusters[cluster1], metav1.NamespaceNone, a.Name).Exists()).To(BeTrue())

		bad := a.Created(broken)
		Expect(bed.CLI(0, "hub", bad, "plan", "--filename", "-")).To(
			be.Saying("gets a new revision", "wave 1  group 0  cluster1\n", "batch 2  2 pods", "+      - image: "+broken, "cluster2 cluster3"))
		a.ApplyFile(bad)
		Eventually(a.On(cluster1).Running).Should(Equal(pods{v1: 5, broken: 1}))
		Eventually(bed.CLI).WithArguments(0, "hub", "", "status", a.Name).Should(
			be.Saying("web: 0/5 pods, batch 1/3", "not Ready (ContainersNotReady)"))
		Expect([]string{rolloutHealth(), releaseHealth()}).To(HaveEach("Progressing/InProgress"))

		bed.CLI(0, "hub", "", "pause", a.Name)
		Expect(rolloutHealth()).To(Equal("Suspended/InProgress"))
		Eventually(releaseHealth).Should(Equal("Suspended/InProgress"))
		bed.CLI(0, cluster1, "", "release", "abort", releaseName.Name, "--namespace", a.Name)
		Eventually(releaseHealth).Should(Equal("Degraded/Failed"))
		Eventually(rolloutHealth).Should(Equal("Degraded/Failed"))
		bed.CLI(0, "hub", "", "resume", a.Name)
		Eventually(a.Rollout).Should(be.Stalled(v1alpha1.ReasonRolledBack))
		Expect(bed.CLI(2, "hub", "", "wait", a.Name)).To(be.Saying("rolled back revision 2", "Next: fleetwave retry"))
	})
})
