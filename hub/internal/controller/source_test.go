package controller_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

type files = map[string]string

// shopChart gives Web with the tag in its values, and a ConfigMap that shows what it was rendered for.
func shopChart(mark string) files {
	return files{
		"values.yaml":        "size: normal\n",
		"templates/web.yaml": fixture.Deployment("{{ .Values.tag }}"),
		"templates/about.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: about, annotations: {fleetwave.io/versioned: "false"}},
  data: {for: "` + mark + ` {{ .Release.Name }} {{ .Values.size }} {{ .Capabilities.KubeVersion.Version }}"}}`,
	}
}

func values(yaml string) *apiextensionsv1.JSON {
	return new(fixture.Decode[apiextensionsv1.JSON](yaml))
}

func charted(charts *fixture.Charts, version, tag string) *v1alpha1.FleetRollout {
	rollout := fixture.Rollout()
	rollout.Spec.TargetNamespace = fixture.Web.Namespace
	rollout.Spec.ReleaseDefaults = &v1alpha1.ReleaseDefaults{}
	rollout.Spec.Source = &v1alpha1.Source{
		Helm: &v1alpha1.HelmSource{Repository: charts.URL, Chart: "shop", Version: version, Values: values("tag: " + tag)},
	}
	return rollout
}

func publishing(t *testing.T, chart files) *fixture.Charts {
	charts := fixture.ServeCharts(t)
	charts.Publish("1.0.0", chart)
	return charts
}

func (h *hub) setVersion(name, version string) {
	cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: h.cluster(name)}}
	h.setStatus(cluster, func() { cluster.Status.Version.Kubernetes = version })
}

func (h *hub) expectSent(name, kind, text string) {
	h.t.Helper()
	h.Eventually(h.sent).WithArguments(name).Should(HaveKeyWithValue(kind, ContainSubstring(text)))
}

func (h *hub) act(annotation, argument string) {
	h.t.Helper()
	h.annotate(annotation, h.rollout().Status.Attempt.ID+argument)
}

func TestAChartIsRenderedForEachClusterAndNeverFetchedAgain(t *testing.T) {
	h, charts := newHub(t, "a b"), publishing(t, shopChart("first"))
	h.setVersion("a", "v1.31.2")
	h.setVersion("b", "v1.31.2")
	h.label("b", "size", "small")
	withOverride := func(tag string) *v1alpha1.FleetRollout {
		rollout := charted(charts, "1.0.0", tag)
		rollout.Spec.Overrides = []v1alpha1.Override{{
			ClusterSelector: fixture.Decode[*metav1.LabelSelector](`matchExpressions: [{key: size, operator: Exists}]`),
			HelmValues:      values(`size: "{{ cluster.labels.size }}"`),
		}}
		return rollout
	}
	h.install(withOverride("v1"))
	h.expectSent("a", "ConfigMap", "first store normal v1.31.2")
	h.expectSent("b", "ConfigMap", "first store small v1.31.2")
	h.Expect(h.release(h.work("a"))).NotTo(BeNil())
	h.Expect(h.rollout().Status.Source).To(And(HaveField("State", v1alpha1.SourceResolved), HaveField("Digest", HavePrefix("sha256:"))))

	charts.Publish("1.0.0", shopChart("moved"))
	charts.Requests.Store(0)
	writes := h.writes.Load()
	h.restart()
	h.setVersion("a", "v1.32.0")
	h.Consistently(h.writes.Load, time.Second).Should(Equal(writes), "neither a restart, a moved tag nor an upgrade changes anything")

	h.register("joiner")
	h.label("joiner", "size", "huge")
	h.setVersion("joiner", "v1.33.1")
	h.place("a b joiner")
	h.pass("v1", "joiner")
	h.expectSent("joiner", "ConfigMap", "first store huge v1.33.1")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 1: 3 of 3")
	h.Expect(charts.Requests.Load()).To(BeZero())

	h.submit(withOverride("v2"), allAtOnce)
	h.pass("v2", "a", "b", "joiner")
	h.expectSent("a", "ConfigMap", "moved store normal v1.32.0")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 2: 3 of 3")

	charts.Down.Store(true)
	h.restart()
	h.submit(withOverride("v1"), allAtOnce)
	h.pass("v1", "a", "b", "joiner")
	h.expectSent("a", "ConfigMap", "first store normal v1.32.0")
	h.expectSent("joiner", "ConfigMap", "first store huge v1.33.1")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 1: 3 of 3")
}

func TestARunningAttemptGoesOnPastASourceThatFails(t *testing.T) {
	h, charts := newHub(t, "a b c"), publishing(t, shopChart("first"))
	h.install(charted(charts, "1.0.0", "v1"))
	h.submit(charted(charts, "1.0.0", "v2"), oneByOne)
	h.await("v2", "a")

	charts.Publish("2.0.0", files{"templates/web.yaml": "\n{{ .Values.no.such }}"})
	h.submit(charted(charts, "2.0.0", "v3"), oneByOne)
	h.expectState(stalled, v1alpha1.ReasonSourceFailed, "shop/templates/web.yaml:2")
	h.pass("v2", "a")

	h.submit(charted(charts, "3.0.0", "v3"), oneByOne)
	h.expectState(stalled, v1alpha1.ReasonSourceFailed, "3.0.0")
	h.Expect(h.rollout().Status.Source.Cause).To(Equal("NotFound"))
	h.pass("v2", "b")

	charts.Down.Store(true)
	h.expectState(reconciling, v1alpha1.ReasonSourceRetrying, "Meanwhile, revision 2: 2 of 3")
	h.pass("v2", "c")
	h.expectState(reconciling, v1alpha1.ReasonSourceRetrying, "Meanwhile, revision 2: 3 of 3")

	charts.Publish("3.0.0", shopChart("third"))
	charts.Down.Store(false)
	h.pass("v3", "a", "b", "c")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 3")
}

func TestAFirstSourceThatFailsSendsNothing(t *testing.T) {
	h, charts := newHub(t, "a"), publishing(t, shopChart("first"))
	rollout := charted(charts, "1.0.0", "v1")
	rollout.Spec.Source.SecretRef = &v1alpha1.SourceLogin{Name: "login"}
	h.submit(rollout, allAtOnce)
	h.expectState(reconciling, v1alpha1.ReasonSourceRetrying, "spec.source.secretRef: Secret "+h.Namespace+"/login does not exist")
	h.Expect(h.rollout().Status.Holds).To(BeEmpty())

	rollout = charted(charts, "1.0.0", "v1")
	rollout.Spec.ManifestWorkTemplate.Workload.Manifests = fixture.Manifests(fixture.Deployment("v1"))
	h.submit(rollout, allAtOnce)
	h.expectState(stalled, v1alpha1.ReasonInvalidSpec,
		"Deployment shop/web is in both spec.manifestWorkTemplate.workload.manifests[0] and spec.source")
	h.Expect(h.works()).To(BeEmpty())
	h.Expect(h.stored()).To(BeEmpty())
}

func TestAClusterThatTheChartRefusesHoldsOnlyWhileItIsSelected(t *testing.T) {
	chart := shopChart("first")
	chart["templates/check.yaml"] = `{{ if eq .Capabilities.KubeVersion.Minor "19" }}{{ fail "too old" }}{{ end }}`
	h, charts := newHub(t, "a"), publishing(t, chart)
	h.install(charted(charts, "1.0.0", "v1"))
	h.register("old")
	h.setVersion("old", "v1.19.0")
	h.place("a old")
	h.expectState(stalled, v1alpha1.ReasonInvalidSpec, "too old")
	h.Expect(h.works()).To(HaveLen(1))

	h.setVersion("old", "v1.33.0")
	h.pass("v1", "old")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 1: 2 of 2")
}

func TestADeletionWaitsForAnHeirWhoseSourceIsNotResolved(t *testing.T) {
	h, charts := newHub(t, "a"), publishing(t, shopChart("first"))
	h.install(charted(charts, "1.0.0", "v1"))
	charts.Down.Store(true)
	heir := charted(charts, "1.0.0", "v1")
	heir.Namespace, heir.Name = h.Namespace, "renamed"
	h.create(heir)
	h.delete(h.rollout())
	h.expectState(reconciling, v1alpha1.ReasonDeleting, "renamed may want the same objects")
	h.Consistently(h.works, time.Second).Should(HaveLen(1))

	h.delete(heir)
	h.expectGone()
	h.Expect(h.works()).To(BeEmpty())
}

func TestADroppedObjectWaitsForAnHeirWhoseSourceIsNotResolved(t *testing.T) {
	h, charts := newHub(t, "a"), publishing(t, shopChart("first"))
	both, one := fixture.Rollout(fixture.Deployment("v1"), account), fixture.Rollout(account)
	both.Spec.TargetNamespace, one.Spec.TargetNamespace = "shop", "shop"
	h.install(both)
	charts.Down.Store(true)
	heir := charted(charts, "1.0.0", "v1")
	heir.Namespace, heir.Name = h.Namespace, "web"
	h.create(heir)
	h.submit(one, allAtOnce)
	h.Eventually(func() int64 { return h.work("a").Generation }).Should(BeNumerically(">", 1))
	h.apply("a")
	h.expectState(ready, v1alpha1.ReasonSucceeded, "revision 2")
	h.Consistently(h.sent, time.Second).WithArguments("a").Should(HaveKey("Deployment"))

	h.delete(heir)
	h.Eventually(h.sent).WithArguments("a").ShouldNot(HaveKey("Deployment"))
}

func TestAChartWaitsForItsFirstClustersAndSaysSo(t *testing.T) {
	h, charts := newHub(t, "a"), publishing(t, shopChart("first"))
	h.deletePages()
	h.submit(charted(charts, "1.0.0", "v1"), allAtOnce)
	h.expectState(reconciling, v1alpha1.ReasonResolving, "waiting for the Placements' decisions")
	h.place("a")
	h.await("v1", "a")
}
