package cli_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

const shopInRegistry = "shop --chart oci://registry.example.com/charts/shop --version 1.2.3 "

func TestCreateRefersToAChart(t *testing.T) {
	s := newShell(t)
	base := s.file("base.yaml", "\ufeffimage: {tag: v1, pull: Always}\r\nports: [80, 443]\r\nbytes: 10000000\r\n")
	s.stdin = "image: {tag: v2}\nports: [8080]"
	rollout, r := s.created("shop --chart web --repo https://charts.example.com --version 1.2.3 --release-name web --secret login " +
		"--values " + base + " --values - --set image.pull=Never,replicas=2 --placement prod --soak 5m")
	s.Expect(r).To(And(HaveField("Err", ""), showsNo("manifestWorkTemplate")))
	s.Expect(*rollout.Spec.Source).To(Equal(fixture.Decode[v1alpha1.Source](`{secretRef: {name: login}, helm: {
		chart: web, repository: "https://charts.example.com", version: 1.2.3, releaseName: web,
		values: {image: {tag: v2, pull: Never}, ports: [8080], replicas: 2, bytes: 10000000}}}`)))
	s.Expect(rollout.Spec.ReleaseDefaults.RolloutPlan.RolloutBatches).To(HaveLen(3))
	s.Expect(rollout.Spec.PlacementRefs).To(ConsistOf(HaveField("Name", "prod")))

	rollout, _ = s.created(shopInRegistry + "-f " + s.file("flags.yaml", fixture.Object("ConfigMap", "flags", "")))
	s.Expect(rollout.Spec.TargetNamespace).To(Equal("shop"))
	s.Expect(rollout.Spec.ManifestWorkTemplate.Workload.Manifests).To(HaveLen(2), "with the Namespace")

	_, r = s.created(shopInRegistry + "--values " + s.file("null.yaml", "probes: {liveness: null}"))
	s.Expect(r).To(And(shows("liveness: null"), HaveField("Err", says("kubectl apply drops", "--server-side"))))
	_, r = s.created(shopInRegistry + "--values " + s.file("empty.yaml", ""))
	s.Expect(r.Err).To(says("empty.yaml: it has no values"))
	_, r = s.created(shopInRegistry + "--set kind=nullable")
	s.Expect(r.Err).To(BeEmpty())
}

func TestCreateRefersToAnArtifact(t *testing.T) {
	s := newShell(t)
	rollout, r := s.created("shop --artifact oci://registry.example.com/apps/shop:v7 --path prod --insecure --target-namespace shop")
	s.Expect(r.Err).To(says("Namespace shop is added"))
	s.Expect(*rollout.Spec.Source).To(Equal(
		fixture.Decode[v1alpha1.Source](`{insecure: true, oci: {url: "oci://registry.example.com/apps/shop:v7", path: prod}}`)))
}

func TestCreateNamesAMistakeInASource(t *testing.T) {
	s := newShell(t)
	for _, tc := range []struct{ args, phrase string }{
		{"--chart oci://example.com/shop --version 1.0.0", "give the rollout a NAME"},
		{"shop --chart oci://example.com/shop", "--chart needs --version"},
		{"shop --chart ./shop --version 1.0.0", "helm template"},
		{"shop --chart oci://example.com/shop:1 --version 1.0.0", "has a tag or a digest"},
		{"shop --chart oci://example.com/shop --version ^1", "not an exact one"},
		{"shop --chart shop --repo https://me:word@example.com --version 1.0.0", "with no login"},
		{"shop --chart shop --repo http://example.com --version 1.0.0 --secret login", "only with --insecure"},
		{"shop --artifact oci://example.com/shop", "--artifact: oci://example.com/shop names no version"},
		{"shop --artifact oci://example.com/shop:1 --set a=b", "--set needs --chart"},
		{"shop -f - --insecure", "--insecure needs --chart or --artifact"},
		{shopInRegistry + "--artifact oci://example.com/shop:1", "none of the others can be"},
		{shopInRegistry + "--path prod", "--path needs --artifact"},
		{shopInRegistry + "--secret Login", "spec.source.secretRef.name"},
		{shopInRegistry + "--set replicas", "KEY=VALUE"},
		{shopInRegistry + "--values - -f -", "only one of"},
		{shopInRegistry + "--values absent.yaml", "--values absent.yaml"},
		{shopInRegistry + "--values " + s.file("list.yaml", "- a"), "list.yaml"},
		{shopInRegistry + "-f " + s.file("job.yaml", "{apiVersion: v1, kind: Pod, metadata: {generateName: a}}"), "job.yaml"},
	} {
		s.Expect(s.run("fleetwave create "+tc.args)).To(And(fails(tc.phrase), HaveField("Out", "")), tc.args)
	}
}
