package revision_test

import (
	"testing"

	. "github.com/onsi/gomega"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
)

func name(t *testing.T, rollout *v1alpha1.FleetRollout) string {
	t.Helper()
	stored, err := revision.Of(rollout)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return stored.Name
}

func configured() *v1alpha1.FleetRollout {
	rollout := fixture.Releasing(fixture.Deployment("v1"), fixture.Object("ConfigMap", "settings", `data: {page: "<b>é</b> & more"}`))
	other := fixture.Web
	other.Name = "api"
	rollout.Spec.Releases = append(rollout.Spec.Releases, v1alpha1.Release{WorkloadRef: other})
	rollout.Spec.ManifestWorkTemplate.ManifestConfigs = fixture.Decode[[]workv1.ManifestConfigOption](`[{
		resourceIdentifier: {resource: configmaps, namespace: shop, name: "*"}, feedbackScrapeType: Poll,
		updateStrategy: {type: ServerSideApply, serverSideApply: {force: true, fieldManager: work-agent}},
		conditionRules: [{condition: Filled, type: CEL, celExpressions: ["has(object.data)"]}]}]`)
	return rollout
}

// If one of these changes, an upgrade starts an attempt on every fleet. Mend the code, not the test.
func TestRevisionHashesAreFixed(t *testing.T) {
	NewWithT(t).Expect([]string{
		name(t, fixture.Rollout(fixture.Deployment("v1"))), name(t, fixture.Releasing(fixture.Deployment("v1"))), name(t, configured()),
	}).To(Equal([]string{"store-6a9012230de1", "store-0dbb21cf5d96", "store-aad342409fb6"}))
}

func TestOnlyContentMakesANewRevision(t *testing.T) {
	type spec = v1alpha1.FleetRolloutSpec
	setSecond := func(raw string) func(*spec) {
		return func(s *spec) { s.ManifestWorkTemplate.Workload.Manifests[1].Raw = []byte(raw) }
	}
	const reordered = `{"data": {"page": "<b>\u00e9</b> & more"},
		"metadata": {"name": "settings", "namespace": "shop"}, "kind": "ConfigMap", "apiVersion": "v1"`
	for change, c := range map[string]struct {
		edit  func(*spec)
		isNew bool
	}{
		"paused":            {edit: func(s *spec) { s.Paused = true }},
		"stages":            {edit: func(s *spec) { s.PlacementRefs[0].Name = "edge" }},
		"a plan":            {edit: func(s *spec) { s.Releases[0].RolloutPlan.RolloutBatches = []v1alpha1.RolloutBatch{{}} }},
		"order of releases": {edit: func(s *spec) { s.Releases[0], s.Releases[1] = s.Releases[1], s.Releases[0] }},
		"deleteOption":      {edit: func(s *spec) { s.ManifestWorkTemplate.DeleteOption = &workv1.DeleteOption{PropagationPolicy: "Orphan"} }},
		"an empty setting":  {edit: func(s *spec) { s.ManifestWorkTemplate.Executor = &workv1.ManifestWorkExecutor{} }},
		"spelling of JSON":  {edit: setSecond(reordered + `}`)},

		"a false in a manifest": {setSecond(reordered + `, "immutable": false}`), true},
		"an image": {func(s *spec) {
			s.ManifestWorkTemplate.Workload.Manifests[0] = fixture.Manifests(fixture.Deployment("v2"))[0]
		}, true},
		"a release withdrawn": {func(s *spec) { s.Releases = s.Releases[:1] }, true},
		"a rule":              {func(s *spec) { s.ManifestWorkTemplate.ManifestConfigs[0].ConditionRules = nil }, true},
	} {
		t.Run(change, func(t *testing.T) {
			edited := configured()
			c.edit(&edited.Spec)
			if isNew := name(t, edited) != name(t, configured()); isNew != c.isNew {
				t.Errorf("it makes a new revision: got %t, want %t", isNew, c.isNew)
			}
		})
	}
}

func TestRevisionLeavesTheDeleteOptionToTheRollout(t *testing.T) {
	g := NewWithT(t)
	rollout := configured()
	rollout.Spec.ManifestWorkTemplate.DeleteOption = &workv1.DeleteOption{PropagationPolicy: "Orphan"}
	stored, err := revision.Of(rollout)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(stored.Spec.ManifestWorkTemplate).To(Equal(configured().Spec.ManifestWorkTemplate))
	g.Expect(rollout.Spec.ManifestWorkTemplate.DeleteOption).NotTo(BeNil())
}
