package render_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

var (
	account   = fixture.Object("ServiceAccount", "runner", "")
	accountID = workv1.ResourceIdentifier{Resource: "serviceaccounts", Namespace: "shop", Name: "runner"}
	claim     = fixture.Object("PersistentVolumeClaim", "data", "")
	claimID   = workv1.ResourceIdentifier{Resource: "persistentvolumeclaims", Namespace: "shop", Name: "data"}
)

func TestDroppedObjectsAreKeptUntilPruned(t *testing.T) {
	g := NewWithT(t)
	v2 := render.Input{Revision: content(g, fixture.Rollout(fixture.Deployment("v2")))}
	w := work(g, v2, firstWork(g, fixture.Rollout(account, claim, fixture.Deployment("v1"))), nil)
	g.Expect(w.Kept).To(Equal(2))
	g.Expect(manifest(w, 1)).To(ContainSubstring("runner"))
	g.Expect(config(w, accountID).UpdateStrategy.Type).To(Equal(workv1.UpdateStrategyTypeReadOnly))
	g.Expect(render.Orphans(w.Spec.DeleteOption, claimID)).To(BeTrue())
	g.Expect(work(g, v2, w, nil)).To(Equal(w), "rendering again must change nothing")

	sent, err := render.AsSent(w)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(sent.Work(w, render.Keep, nil, nil)).To(Equal(w))

	g.Expect(work(g, v2, render.Work{}, nil).Spec.Workload.Manifests).To(HaveLen(1))
}

func TestObjectThatWasOnlyReadIsNotKept(t *testing.T) {
	g := NewWithT(t)
	v1 := fixture.Rollout(account, fixture.Deployment("v1"))
	v1.Spec.ManifestWorkTemplate.ManifestConfigs = []workv1.ManifestConfigOption{
		{ResourceIdentifier: accountID, UpdateStrategy: &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeReadOnly}},
	}
	w := work(g, render.Input{Revision: content(g, fixture.Rollout(fixture.Deployment("v2")))}, firstWork(g, v1), nil)
	g.Expect(w.Spec.Workload.Manifests).To(HaveLen(1))
}

func TestDeleteOption(t *testing.T) {
	const (
		namespace = `{apiVersion: v1, kind: Namespace, metadata: {name: shop, namespace: added-by-a-tool}}`
		crd       = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: toys.example.com}}`
		gateway   = `{apiVersion: example.com/v1, kind: Gateway, metadata: {namespace: shop, name: door,
			annotations: {helm.sh/resource-policy: keep}}}`
	)
	web := fixture.Deployment("v1")
	for name, c := range map[string]struct {
		released   bool
		manifests  []string
		user, want string
	}{
		"no data": {manifests: []string{web, account}, user: "null", want: "null"},
		"data": {manifests: []string{web, namespace, claim, crd, gateway}, user: "null",
			want: `{propagationPolicy: SelectivelyOrphan, selectivelyOrphans: {orphaningRules: [
			{resource: namespaces, name: shop}, {resource: persistentvolumeclaims, namespace: shop, name: data},
			{group: apiextensions.k8s.io, resource: customresourcedefinitions, name: toys.example.com},
			{group: example.com, resource: gateways, namespace: shop, name: door}]}}`},
		"the user's rules add to the data": {manifests: []string{namespace, claim, account, web},
			user: `{propagationPolicy: SelectivelyOrphan, selectivelyOrphans: {orphaningRules: [
				{resource: serviceaccounts, namespace: shop, name: runner}]}}`,
			want: `{propagationPolicy: SelectivelyOrphan, selectivelyOrphans: {orphaningRules: [
				{resource: serviceaccounts, namespace: shop, name: runner},
				{resource: namespaces, name: shop}, {resource: persistentvolumeclaims, namespace: shop, name: data}]}}`},
		"no rules of the user's": {manifests: []string{namespace}, user: `{propagationPolicy: SelectivelyOrphan}`,
			want: `{propagationPolicy: SelectivelyOrphan, selectivelyOrphans: {orphaningRules: [{resource: namespaces, name: shop}]}}`},
		"the user's Foreground": {manifests: []string{claim}, user: `{propagationPolicy: Foreground}`, want: `{propagationPolicy: Foreground}`},
		"the user's Orphan":     {manifests: []string{web}, user: `{propagationPolicy: Orphan}`, want: `{propagationPolicy: Orphan}`},
		"Orphan spares no BatchRelease": {released: true, manifests: []string{web}, user: `{propagationPolicy: Orphan}`,
			want: `{propagationPolicy: SelectivelyOrphan, selectivelyOrphans: {orphaningRules: [
				{group: apps, resource: deployments, namespace: shop, name: web}]}}`},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			rollout := fixture.Rollout(c.manifests...)
			if c.released {
				rollout = fixture.Releasing(c.manifests...)
			}
			rollout.Spec.ManifestWorkTemplate.DeleteOption = fixture.Decode[*workv1.DeleteOption](c.user)
			g.Expect(firstWork(g, rollout).Spec.DeleteOption).To(Equal(fixture.Decode[*workv1.DeleteOption](c.want)))
		})
	}
}

func TestOrphanRuleUsesTheResourceThatTheClusterReports(t *testing.T) {
	g := NewWithT(t)
	rendering, err := render.Render(render.Input{Revision: content(g, fixture.Rollout(
		`{apiVersion: example.com/v1, kind: Mouse, metadata: {namespace: shop, name: one, annotations: {helm.sh/resource-policy: keep}}}`))})
	g.Expect(err).NotTo(HaveOccurred())
	status := fixture.Decode[workv1.ManifestWorkStatus](
		`{resourceStatus: {manifests: [{resourceMeta: {group: example.com, kind: Mouse, resource: mice, name: one}}]}}`)
	w, err := rendering.Work(render.Work{}, render.Keep, nil, render.ResourcesOf(status))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(w.Spec.DeleteOption.SelectivelyOrphan.OrphaningRules).To(
		ConsistOf(workv1.OrphaningRule{Group: "example.com", Resource: "mice", Name: "one"}))
}

func TestKeptObjectsAreCutToTheirNamesWhereTheWorkWouldNotFit(t *testing.T) {
	g := NewWithT(t)
	config := func(name string, size int) string {
		return fixture.Object("ConfigMap", name, "data: {k: "+strings.Repeat("x", size)+"}")
	}
	v1 := render.Input{Revision: content(g, fixture.Rollout(config("a", 300_000)))}
	v2 := firstWork(g, fixture.Rollout(config("a", 1), config("b", 300_000), config("c", 100)))
	back := work(g, v1, v2, nil)
	g.Expect(back.Kept).To(Equal(2))
	g.Expect(manifest(back, 1)).To(MatchJSON(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"namespace":"shop","name":"b"}}`))
	g.Expect(manifest(back, 2)).To(ContainSubstring("xxx"))
	g.Expect(work(g, v1, back, nil)).To(Equal(back))
}

func TestAServiceAccountsOwnFieldsAreApplied(t *testing.T) {
	g := NewWithT(t)
	pulling := fixture.Rollout(fixture.Object("ServiceAccount", "runner", "imagePullSecrets: [{name: key}]"))
	applied := HaveField("UpdateStrategy.Type", workv1.UpdateStrategyTypeServerSideApply)
	g.Expect(config(firstWork(g, pulling), accountID)).To(applied)
	g.Expect(config(firstWork(g, fixture.Rollout(account)), accountID).UpdateStrategy).To(BeNil())
	removing := render.Input{Revision: content(g, fixture.Rollout(account)), Stable: content(g, pulling)}
	g.Expect(config(work(g, removing, render.Work{}, nil), accountID)).To(applied)
}
