package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

const (
	smallHasWorker = "overrides: [{clusterSelector: {matchLabels: {size: small}}, helmValues: {replicas: 2, worker: true}}]"
	secretValues   = "valuesFrom: [{kind: Secret, name: values}]"
	deliversPager  = "manifestsFrom: [{kind: Secret, name: pager}]"
	listSecrets    = "you lack the right to list secrets in namespace apps"
)

func TestPlanRendersAChartForEachInput(t *testing.T) {
	s := newSourceShell(t)
	first := s.shop("1.0.0", "", smallHasWorker)
	s.Expect(s.asViewer().with("plan", first)).To(shows(
		"apps/store is new", "/shop 1.0.0\n  sha256:", "probe", "Secret keys: data.password is made up for the first time",
		"web, size 3\n", "web, size 2, by an override on 1", "worker, size 7", "wave 1", "for the fleet"))

	s.release(first)
	s.charts.Down.Store(true)
	s.Expect(s.with("plan", first)).To(And(shows("is unchanged", "web, size 3"), showsNo("Diff")))
	s.Expect(s.with("plan", strings.Replace(first, "pause: 1m", "pause: 2m", 1))).To(shows("keeps its revision", "pause 2m0s"))
	upgraded := fixture.Cluster("a", nil)[0]
	s.Expect(s.hub.Patch(t.Context(), upgraded, client.RawPatch(types.MergePatchType,
		[]byte(`{"status":{"version":{"kubernetes":"v1.34.0"}}}`)))).To(Succeed())
	s.Expect(s.with("plan", first)).To(shows("is unchanged"), "the stored chart serves for new inputs")

	s.charts.Down.Store(false)
	s.Expect(s.with("plan", s.shop("1.1.0", "", smallHasWorker))).To(And(shows(
		"gets a new revision", "-        image: example.com/web:1.0.0\n+        image: example.com/web:1.1.0\n", "+    version: 1.1.0",
		"data.password is made up earlier, and kept"), showsNo("Secret/keys")))
	s.Expect(s.with("plan", s.shop("1.0.0", "", ""))).To(shows(
		"@@ for what was kube=, overrides=0\n--- Deployment/web", "-  replicas: 2\n+  replicas: 3\n", "--- Deployment/worker"))
}

func TestPlanNamesWhyASourceCannotBeResolved(t *testing.T) {
	s := newSourceShell(t)
	s.charts.Publish("2.0.0", map[string]string{"templates/bad.yaml": "\n{{ .Values.no.such }}"})
	twice := `manifestWorkTemplate: {workload: {manifests: [` + fixture.Object("Secret", "keys", "") + `]}}`
	for file, phrases := range map[string][]string{
		s.shop("3.0.0", "", ""):            {"NotFound", "3.0.0"},
		s.shop("2.0.0", "", ""):            {"BuildFailed", "templates/bad.yaml:2"},
		s.shop("1.0.0", secretValues, ""):  {"Missing", "valuesFrom[0]: Secret apps/values does not exist"},
		s.shop("1.0.0", "", deliversPager): {"Missing", "spec.manifestsFrom[0]"},
		s.shop("1.0.0", "", twice):         {"InvalidSpec", "Secret shop/keys is in both"},
	} {
		s.Expect(s.with("plan", file)).To(And(fails(phrases...), HaveField("Out", says("Not resolved", "wave 1")), showsNo("Shortest")))
	}
	s.Expect(s.with("plan --offline", s.shop("1.x", "", ""))).To(fails("spec.source", "not an exact one"))

	first := s.shop("1.0.0", "", "")
	s.release(first)
	s.Expect(s.hub.DeleteAllOf(t.Context(), &corev1.Secret{}, client.InNamespace("apps"))).To(Succeed())
	s.Expect(s.with("plan", first)).To(fails("Lost", "restore them"))
	s.Expect(s.run("fleetwave history store 1 -n apps")).To(shows("the manifests of revision 1 are gone"))
}

func TestPlanSaysWhatAViewerMayNotRead(t *testing.T) {
	s := newSourceShell(t)
	s.putSecret("values", "values.yaml", "replicas: 5")
	viewer := s.asViewer()
	s.Expect(viewer.with("plan", s.shop("1.0.0", secretValues, ""))).To(fails("Forbidden", "reading Secret apps/values"))

	s.release(s.shop("1.0.0", "", ""))
	s.Expect(viewer.with("plan", s.shop("1.1.0", "", ""))).To(And(
		fails(listSecrets), HaveField("Out", says("gets a new revision, as far as its spec tells", "+    version: 1.1.0"))))

	inline := `{apiVersion: fleetwave.io/v1alpha1, kind: FleetRollout, metadata: {name: store, namespace: apps},
		spec: {placementRefs: [{name: prod}], manifestWorkTemplate: {workload: {manifests: [` + fixture.Deployment("v2") + `]}}}}`
	s.Expect(viewer.with("plan", inline)).To(And(fails("the diff has only the spec", "is not checked", listSecrets), showsNo("cannot see")))
	rival := strings.Replace(inline, "name: store", "name: rival", 1)
	s.Expect(viewer.with("plan", rival).Out).To(says("FleetRollout apps/store may own some of the objects", listSecrets))
	s.Expect(s.with("plan", rival)).To(fails("apps/store", "Deployment shop/web"))
}

func TestPlanTakesASecretFromTheFilesBeforeTheHubs(t *testing.T) {
	s := newSourceShell(t)
	s.putSecret("values", "values.yaml", "replicas: 5")
	s.putSecret("pager", "key", "one")
	file := s.shop("1.0.0", secretValues, deliversPager)
	s.release(file)
	s.charts.Down.Store(true)
	s.Expect(s.with("plan", file, secretYAML("values", "values.yaml", "replicas: 5"), secretYAML("pager", "key", "one"))).To(
		shows("is unchanged", "size 5"))
	s.Expect(s.with("plan", file, secretYAML("values", "values.yaml", "replicas: 6"))).To(
		shows("gets a new revision", "size 6", "+spec.replicas: (hidden, changed)"))
	s.Expect(s.with("plan", file, secretYAML("pager", "key", "two"))).To(And(
		shows("gets a new revision", "+++ Secret/shop/pager", "+data.key: (hidden, changed)"), showsNo("+++ Deployment")))

	s.change(func(r *v1alpha1.FleetRollout) { r.Status.Outcome = v1alpha1.OutcomeHalted })
	s.Expect(s.with("plan", file, secretYAML("pager", "key", "two"))).To(shows("But the fleet has halted", "ends no halt"))
	s.Expect(s.with("plan", file)).To(shows("To release it: fleetwave retry store"))
}

func TestPlanWithNoHubResolvesWhatItCan(t *testing.T) {
	s := sourceShell{shell: newShell(t), charts: serveShop(t)}
	file := s.shop("1.0.0", secretValues, deliversPager)
	s.Expect(s.with("plan --offline", file)).To(shows("is valid, as far as its spec tells", "--offline fetches nothing"))
	s.Expect(s.with("plan", file)).To(shows("as far as its spec tells", "the files must have Secret values"))
	s.Expect(s.charts.Requests.Load()).To(BeZero())
	s.Expect(s.with("plan", file, secretYAML("values", "values.yaml", "replicas: 6"))).To(shows("is valid\n", "size 6", "batch 2"))
	s.charts.Down.Store(true)
	s.Expect(s.with("plan", s.shop("1.0.0", "", ""))).To(And(fails("Unavailable"), HaveField("Out", says("cannot be resolved"))))
}

func TestAnArtifactIsPushedCreatedAndPlanned(t *testing.T) {
	s := sourceShell{shell: newShell(t)}
	host, _ := fixture.Registry(t)
	address := "oci://" + host + "/apps/shop:v7"
	s.stdin = fixture.RegistryPassword
	pushed := s.ok("fleetwave push --insecure --password-stdin --username " + fixture.RegistryUser + " " +
		filepath.Dir(s.file("web.yaml", fixture.Deployment("v7"))) + " " + address)
	_, digest, _ := strings.Cut(pushed, "@")
	file := s.ok("fleetwave create shop -n apps --insecure --secret login --artifact " + address)
	login := func(password string) string {
		return strings.Replace(secretYAML("login", "password", password), "stringData: {", "stringData: {username: "+fixture.RegistryUser+", ", 1)
	}
	s.Expect(s.with("plan", file, login(fixture.RegistryPassword))).To(shows("/apps/shop v7\n  "+digest, "web, size 3"))
	s.Expect(s.with("plan", file, login("wrong"))).To(fails("LoginRefused"))
}
