package render_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

const hostile = "x\",\"replicas\":0}\n{{ cluster.name }} \\"

var small = func() *clusterv1.ManagedCluster {
	cluster := fixture.Decode[*clusterv1.ManagedCluster](`{metadata: {name: edge-7, labels: {size: small, example.com/region: eu}}}`)
	cluster.Status.ClusterClaims = []clusterv1.ManagedClusterClaim{{Name: "motto.example.com", Value: hostile}}
	return cluster
}()

// sentTo returns what a cluster is sent of Web.
func sentTo(cluster *clusterv1.ManagedCluster, overrides []v1alpha1.Override) (web []byte, inputs string, err error) {
	rollout := fixture.Releasing(fixture.Deployment("v1"))
	rollout.Spec.Overrides = overrides
	c, err := parse(rollout)
	if err == nil {
		inputs, err = c.InputsFor(cluster)
	}
	if err == nil {
		c, err = c.With(inputs)
	}
	if err != nil {
		return nil, "", err
	}
	rendering, err := render.Render(render.Input{Revision: c})
	if err != nil {
		return nil, "", err
	}
	w, err := rendering.Work(render.Work{}, render.Keep, nil, nil)
	if err != nil {
		return nil, "", err
	}
	var release v1alpha1.BatchRelease
	err = json.Unmarshal([]byte(manifest(w, 1)), &release)
	return release.Spec.Workload.Raw, inputs, err
}

func overridden(overrides string) (appsv1.Deployment, string, error) {
	web, inputs, err := sentTo(small, fixture.Decode[[]v1alpha1.Override](overrides))
	return fixture.Decode[appsv1.Deployment](string(web)), inputs, err
}

func patch(operations string) string {
	return `[{target: {kind: Deployment}, patch: [` + operations + `]}]`
}

func TestOverridesApplyInOrderAndAValueStaysAValue(t *testing.T) {
	g := NewWithT(t)
	web, inputs, err := overridden(`
- {target: {kind: Deployment, name: web}, patch: [{op: replace, path: /spec/replicas, value: 9}]}
- clusterSelector: {matchLabels: {size: large}}
  target: {kind: Deployment}
  patch: [{op: add, path: /x, value: "{{ cluster.labels.absent }}"}]
- clusterSelector: {matchLabels: {size: small}}
  target: {apiVersion: apps/v1, kind: Deployment, namespace: shop}
  patch:
  - {op: replace, path: /spec/replicas, value: 2}
  - op: add
    path: /metadata/annotations
    value:
      host: "{{cluster.name}}.{{ cluster.labels.example.com/region }}"
      motto: "{{ cluster.claims.motto.example.com }}"
      other: "{{ cluster }}"`)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(web.Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
	g.Expect(web.Annotations).To(Equal(map[string]string{"host": "edge-7.eu", "motto": hostile, "other": "{{ cluster }}"}))
	// Works store this form, and a change to it would start an attempt in every fleet.
	g.Expect(inputs).To(HaveSuffix("&labels.example.com%2Fregion=eu&name=edge-7&overrides=0.2"))
}

func TestAMistakeInAnOverrideIsNamed(t *testing.T) {
	var many strings.Builder
	for i := range 33 {
		fmt.Fprintf(&many, "{{ cluster.labels.k%d }}", i)
	}
	doubling := strings.Repeat(`, {op: copy, from: /spec, path: /a/0}, {op: copy, from: /a, path: /a/0}`, 30)
	for _, c := range []struct{ overrides, want string }{
		{`[{target: {kind: Deployment, name: api}, patch: [{op: remove, path: /spec}]}]`,
			`spec.overrides[0].target: Invalid value: "Deployment api"`},
		{`[{clusterSelector: {matchExpressions: [{key: a, operator: Is}]}, target: {kind: Deployment}}]`, "spec.overrides[0].clusterSelector"},
		{patch(`{op: add, path: /a, value: 1}, {op: replace, path: /spec/absent/x, value: 1}`),
			"spec.overrides[0].patch[1]: does not apply to Deployment shop/web"},
		{patch(`{op: test, path: /spec/replicas, value: 4}`), "patch[0]: does not apply"},
		{patch(`{op: add, path: /a}`), "patch[0].value: Invalid"},
		{patch(`{op: remove, path: /a, from: /b}`), "patch[0].from: Invalid"},
		{patch(`{op: add, path: "/{{ cluster.name }}", value: 1}`), "patch[0].path: Invalid"},
		{patch(`{op: add, path: /a, value: "{{ cluster.label.size }}"}`), "a cluster has name, labels.KEY and claims.NAME"},
		{patch(`{op: add, path: /a, value: "{{ cluster.labels.zone }}"}`), "patch[0].value: the cluster has no value for cluster.labels.zone"},
		{patch(`{op: add, path: /a, value: "` + many.String() + `"}`), "may use 32 different values"},
		{patch(`{op: replace, path: /metadata/name, value: api}`), "cannot change the apiVersion, kind, namespace or name"},
		{patch(`{op: replace, path: /spec/replicas, value: "{{ cluster.name }}"}`),
			"after spec.overrides[0]: spec.manifestWorkTemplate.workload.manifests[0]"},
		{patch(`{op: add, path: /a, value: []}` + doubling), "it grows past"},
	} {
		_, _, err := overridden(c.overrides)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c.want)), c.overrides)
	}
}
