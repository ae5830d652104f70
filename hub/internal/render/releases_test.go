package render_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

const job = `{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, spec: {ttlSecondsAfterFinished: 0, backoffLimit: 1}}`

// application has a Job, the Deployment web, which is released by name, and the StatefulSet db, which is by default.
func application(releaseFields, defaults string, more ...string) *v1alpha1.FleetRollout {
	asDB := strings.NewReplacer("kind: Deployment", "kind: StatefulSet", "namespace: shop, name: web", "name: db")
	db := asDB.Replace(fixture.Deployment("v1"))
	rollout := fixture.Releasing(append([]string{job, edited("namespace: shop,", ""), db}, more...)...)
	rollout.Spec.TargetNamespace = "shop"
	rollout.Spec.ReleaseDefaults = fixture.Decode[*v1alpha1.ReleaseDefaults](defaults)
	rollout.Spec.Releases[0] = fixture.Decode[v1alpha1.Release]("{" + releaseFields + "}")
	rollout.Spec.Releases[0].WorkloadRef = fixture.Web
	return rollout
}

func releaseAt(w render.Work, i int) v1alpha1.Release {
	return fixture.Decode[v1alpha1.BatchRelease](manifest(w, i)).Spec.Release
}

func TestAJobIsNamedForItsContentAndRunsOnce(t *testing.T) {
	g := NewWithT(t)
	rollout := application(`after: [{kind: Job, name: migrate}, {kind: StatefulSet, name: db}]`,
		`{after: [{kind: Job, name: migrate}, {kind: StatefulSet, name: db}]}`)
	w := firstWork(g, rollout)
	// A change to this name would run every Job again.
	id := workv1.ResourceIdentifier{Group: "batch", Resource: "jobs", Namespace: "shop", Name: "migrate-3b2387dd7c"}
	g.Expect(metadata(g, w, 0).Name).To(Equal(id.Name))
	g.Expect(manifest(w, 0)).NotTo(ContainSubstring("ttl"))
	g.Expect(config(w, id).UpdateStrategy.Type).To(Equal(workv1.UpdateStrategyTypeCreateOnly))
	g.Expect(conditions(w, id)).To(ConsistOf(render.ConditionHealthy, render.ConditionFailed))
	migrate := v1alpha1.Predecessor{Kind: "Job", Name: id.Name}
	g.Expect(releaseAt(w, 3).After).To(ConsistOf(migrate, v1alpha1.Predecessor{Kind: "StatefulSet", Name: "db"}))
	g.Expect(releaseAt(w, 4).After).To(ConsistOf(migrate))

	rollout.Spec.ManifestWorkTemplate.Workload.Manifests[0] = fixture.Manifests(strings.Replace(job, "Limit: 1", "Limit: 2", 1))[0]
	g.Expect(metadata(g, firstWork(g, rollout), 0).Name).NotTo(Equal(id.Name))
}

func TestDefaultsCoverWhatIsNotNamed(t *testing.T) {
	g := NewWithT(t)
	w := firstWork(g, application("", `{onFailure: Hold, rolloutPlan: {numBatches: 2, rolloutStrategy: IncreaseFirst}}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader}}`,
		`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: x},
			spec: {group: example.com, scope: Cluster, names: {kind: Tenant}}}`,
		`{apiVersion: example.com/v1, kind: Tenant, metadata: {name: blue}}`,
		`{apiVersion: v1, kind: Service, metadata: {name: web, namespace: own}}`))
	for i, namespace := range []string{"shop", "shop", "shop", "", "", "", "own"} {
		g.Expect(metadata(g, w, i).Namespace).To(Equal(namespace), manifest(w, i))
	}
	g.Expect(releaseAt(w, 7).RolloutPlan.NumBatches).To(BeNil())
	g.Expect(releaseAt(w, 8)).To(And(HaveField("WorkloadRef.Name", "db"), HaveField("OnFailure", v1alpha1.FailureHold),
		HaveField("RolloutPlan", v1alpha1.RolloutPlan{NumBatches: new(int32(2))})))
}

func TestAnOrderThatCannotBeMetIsNamed(t *testing.T) {
	var many []string
	for i := range 63 {
		many = append(many, edited("name: web", fmt.Sprint("name: web", i)))
	}
	for want, rollout := range map[string]*v1alpha1.FleetRollout{
		`spec.releases[0].after[0]: Invalid value: "Job seed"`:     application(`after: [{kind: Job, name: seed}]`, `{}`),
		`after[0]: Invalid value: "StatefulSet db"`:                application(`after: [{kind: StatefulSet, name: db}]`, `null`),
		`spec.releaseDefaults.after[0]: Invalid value: "Job seed"`: application("", `{after: [{kind: Job, name: seed}]}`),
		"Deployment shop/web would wait for itself": application(`after: [{kind: StatefulSet, name: db}]`,
			`{after: [{kind: Deployment, name: web}]}`),
		"spec.releaseDefaults: Invalid value: it makes 65 releases": application("", `{}`, many...),
	} {
		_, err := parse(rollout)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestHasteLeavesOutTimersAndThenGates(t *testing.T) {
	g := NewWithT(t)
	const gates = `canaryMetric: [{name: errors}]`
	rollout := application(`after: [{kind: Job, name: migrate}], traffic: {httpRoute: web, service: web, rolloutDuration: 5m},
		rolloutPlan: {batchPartition: 0, `+gates+`,
			rolloutBatches: [{replicas: 1, pause: 1h, instanceInterval: 9, trafficPercent: 5, `+gates+`}]}`, "null")
	for haste, want := range map[render.Haste]string{
		render.Expedited:   `{` + gates + `, rolloutBatches: [{replicas: 1, trafficPercent: 5, ` + gates + `}]}`,
		render.RollingBack: `{rolloutBatches: [{replicas: 1}]}`,
	} {
		release := releaseAt(work(g, render.Input{Revision: content(g, rollout), Haste: haste}, render.Work{}, nil), 3)
		g.Expect(release.RolloutPlan).To(Equal(fixture.Decode[v1alpha1.RolloutPlan](want)))
		g.Expect(release.Traffic.RolloutDuration).To(BeNil())
		g.Expect(release.After == nil).To(Equal(haste == render.RollingBack))
	}
}

func TestAQueuedRevisionLendsTheRunningOneNoJobAndNoRoute(t *testing.T) {
	g := NewWithT(t)
	running := application(`after: [{kind: Job, name: migrate}]`, "null")
	queued := application(`after: [{kind: Job, name: next}], traffic: {httpRoute: web, service: web},
		rolloutPlan: {rolloutBatches: [{trafficPercent: 5}]}`, "null")
	release := releaseAt(
		work(g, render.Input{Revision: content(g, running), Releases: queued.Spec.Releases, Outdated: true}, render.Work{}, nil), 3)
	g.Expect(release).To(And(HaveField("After", ConsistOf(HaveField("Name", HavePrefix("migrate-")))), HaveField("Traffic", BeNil()),
		HaveField("RolloutPlan.RolloutBatches", ConsistOf(BeZero()))))
}
