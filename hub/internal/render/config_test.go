package render_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// configured releases Web, whose pods read the ConfigMaps web and flags and the Secrets token and key.
func configured(tag, value string) *v1alpha1.FleetRollout {
	pod := `containers: [{name: web, envFrom: [{configMapRef: {name: web}}, {secretRef: {name: token}}, {configMapRef: {name: elsewhere}}],
		env: [{name: A, valueFrom: {configMapKeyRef: {name: flags, key: a}}}],`
	config := func(kind, name, versioned string) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: %s, metadata: {namespace: shop, name: %s, annotations: {fleetwave.io/versioned: %q}},
			data: {a: %s}}`, kind, name, versioned, value)
	}
	const volumes = "volumes: [{name: k, projected: {sources: [{secret: {name: key}}]}}], "
	web := strings.ReplaceAll(fixture.Deployment(tag), "containers: [{name: web,", volumes+pod)
	return fixture.Releasing(web, config("ConfigMap", "web", ""), config("ConfigMap", "flags", "false"), config("Secret", "token", ""),
		config("Secret", "key", "true"))
}

// variant is a revision as a cluster is sent it.
type variant struct {
	parsed, delivered *render.Content
	copies            string
}

func (v variant) then(g *WithT, rollout *v1alpha1.FleetRollout) (next variant) {
	var err error
	next.parsed, err = parse(rollout)
	g.Expect(err).NotTo(HaveOccurred())
	next.copies = next.parsed.Copies(v.parsed, v.copies)
	next.delivered, err = next.parsed.Deliver(next.copies)
	g.Expect(err).NotTo(HaveOccurred())
	return next
}

// data returns the value of each ConfigMap and Secret. A copy is called "NAME copy".
func data(g *WithT, w render.Work) (values []string) {
	for _, m := range w.Spec.Workload.Manifests {
		var c corev1.ConfigMap
		g.Expect(json.Unmarshal(m.Raw, &c)).To(Succeed())
		if c.Data != nil {
			if original := c.Annotations[v1alpha1.OriginalAnnotation]; original != "" {
				g.Expect(c.Immutable).To(HaveValue(BeTrue()))
				c.Name = original + " copy"
			}
			values = append(values, c.Name+"="+c.Data["a"])
		}
	}
	return values
}

func TestConfigIsCopiedOnlyWithAChangeThatReplacesThePods(t *testing.T) {
	g := NewWithT(t)
	v1 := variant{}.then(g, configured("v1", "one"))
	g.Expect(v1.copies).To(BeEmpty(), "a workload that already runs must not restart")
	resized := configured("v1", "one")
	resized.Spec.Releases[0].RolloutPlan.TargetSize = new(int32(7))
	g.Expect(v1.then(g, resized).copies).To(BeEmpty())
	g.Expect(v1.then(g, configured("v2", "one")).copies).NotTo(BeEmpty())

	v2 := v1.then(g, configured("v1", "two"))
	during := work(g, render.Input{Revision: v2.delivered, Stable: v1.delivered}, render.Work{}, nil)
	g.Expect(data(g, during)).To(ConsistOf("web=one", "web copy=two", "key=one", "key copy=two", "flags=two", "token=two"))
	// These names are in pod templates, so a change to them would replace every pod.
	g.Expect(manifest(during, 7)).To(
		say(`"configMapRef":{"name":"web-62371e4b50"}`, `"secret":{"name":"key-b076bb1423"}`, `{"name":"elsewhere"}`, `{"name":"token"}`))
	g.Expect(data(g, work(g, render.Input{Revision: v2.delivered, Stable: v2.delivered}, during, nil))).To(
		ContainElements("web=two", "key=two"))

	withdrawn := configured("v1", "two")
	withdrawn.Spec.Releases = nil
	g.Expect(v2.then(g, withdrawn).copies).To(Equal(v2.copies), "removing the release must restart nothing")
	withdrawn = configured("v3", "two")
	withdrawn.Spec.Releases = nil
	g.Expect(v2.then(g, withdrawn).copies).To(BeEmpty())
}

func say(phrases ...string) OmegaMatcher {
	var all []OmegaMatcher
	for _, phrase := range phrases {
		all = append(all, ContainSubstring(phrase))
	}
	return And(all...)
}

func TestNoWayBackRevivesARotatedSecret(t *testing.T) {
	g := NewWithT(t)
	v1 := variant{}.then(g, configured("v1", "old"))
	v2 := v1.then(g, configured("v2", "new"))
	for name, in := range map[string]render.Input{
		"a revert":   {Revision: v2.delivered, Stable: v1.delivered, Reverted: true},
		"a rollback": {Revision: v1.delivered, Stable: v2.delivered, Secrets: v2.delivered},
	} {
		g.Expect(data(g, work(g, in, render.Work{}, nil))).To(ConsistOf("web=old", "flags=old", "key=old", "token=new"), name)
	}
}

func TestCopiesAreOrphanedWithTheirWorkloadAndDeletedWhenNobodyNeedsThem(t *testing.T) {
	g := NewWithT(t)
	v2 := variant{}.then(g, configured("v1", "one")).then(g, configured("v2", "two"))
	v3 := v2.then(g, configured("v2", "three"))
	rendering, err := render.Render(render.Input{Revision: v3.delivered})
	g.Expect(err).NotTo(HaveOccurred())
	for _, option := range []*workv1.DeleteOption{
		{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan},
		{PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan,
			SelectivelyOrphan: &workv1.SelectivelyOrphan{OrphaningRules: []workv1.OrphaningRule{workv1.OrphaningRule(webID)}}},
	} {
		previous := work(g, render.Input{Revision: v2.delivered}, render.Work{}, option)
		old := workv1.ResourceIdentifier{Resource: "configmaps", Namespace: "shop", Name: metadata(g, previous, 5).Name}
		kept, err := rendering.Work(previous, render.Keep, option, nil)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(render.Orphans(kept.Spec.DeleteOption, old)).To(BeTrue())

		shed, err := rendering.Work(kept, render.Shed, option, nil)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(render.Orphans(shed.Spec.DeleteOption, old)).To(BeFalse())
		g.Expect(config(shed, old).UpdateStrategy.Type).To(Equal(workv1.UpdateStrategyTypeCreateOnly), "only then does the work own it again")
	}
}

func metadata(g *WithT, w render.Work, i int) (object metav1.PartialObjectMetadata) {
	g.Expect(json.Unmarshal(w.Spec.Workload.Manifests[i].Raw, &object)).To(Succeed())
	return object
}

func TestOtherReadersOfFrozenConfigGetTheNewOne(t *testing.T) {
	g := NewWithT(t)
	reads := "containers: [{name: web, envFrom: [{configMapRef: {name: web}}],"
	version := func(tag, value string) *v1alpha1.FleetRollout {
		rollout := configured(tag, value)
		manifests := fixture.Manifests(
			strings.NewReplacer("shop, name: web", "shop, name: worker", "containers: [{name: web,", reads).Replace(fixture.Deployment(tag)),
			`{apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: migrate}, spec: {template: {spec: {`+reads+`}]}}}}`)
		rollout.Spec.ManifestWorkTemplate.Workload.Manifests = append(manifests, rollout.Spec.ManifestWorkTemplate.Workload.Manifests...)
		return rollout
	}
	v1 := variant{}.then(g, version("v1", "one"))
	before := work(g, render.Input{Revision: v1.delivered}, render.Work{}, nil)
	during := work(g, render.Input{Revision: v1.then(g, version("v2", "two")).delivered, Stable: v1.delivered}, render.Work{}, nil)
	g.Expect([]string{manifest(during, 0), manifest(during, 1)}).To(HaveEach(ContainSubstring(`"configMapRef":{"name":"web-62371e4b50"}`)))
	g.Expect(metadata(g, during, 1).Name).NotTo(Equal(metadata(g, before, 1).Name), "the Job runs again for new config")
}
