package render_test

import (
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
)

func parse(rollout *v1alpha1.FleetRollout) (*render.Content, error) {
	stored, err := revision.Of(rollout)
	if err != nil {
		return nil, err
	}
	return render.Parse(stored)
}

func edited(from, to string) string { return strings.Replace(fixture.Deployment("v1"), from, to, 1) }

func TestParseNamesTheInvalidField(t *testing.T) {
	const manifests = "spec.manifestWorkTemplate.workload.manifests"
	web := fixture.Deployment("v1")
	plain := fixture.Rollout
	releasing := fixture.Releasing
	const poser = `{apiVersion: fleetwave.io/v1alpha1, kind: BatchRelease, metadata: {name: x}, spec: {fleet: {}}}`
	unquoted := edited("name: web", "name: web, annotations: {scrape: true}")
	twice := releasing(web)
	twice.Spec.Releases = append(twice.Spec.Releases, twice.Spec.Releases[0])

	for name, c := range map[string]struct {
		rollout *v1alpha1.FleetRollout
		want    string
	}{
		"no manifest":           {plain(), manifests + ": Required"},
		"no kind":               {plain(web, `{apiVersion: v1}`), manifests + "[1]: Invalid"},
		"a list":                {plain(`{apiVersion: v1, kind: List, items: []}`), manifests + "[0].kind: Invalid"},
		"no name":               {plain(edited("name: web", "generateName: web")), manifests + "[0].metadata.name: Required"},
		"no namespace":          {plain(edited("namespace: shop,", "")), manifests + "[0].metadata.namespace: Required"},
		"an annotation of true": {plain(unquoted), manifests + "[0].metadata.annotations: Invalid"},
		"repeated":              {plain(web, edited("apps/v1", "apps/v1beta2")), manifests + "[1]: Duplicate"},
		"poses as a fleet's":    {plain(poser), manifests + "[0].spec.fleet: Forbidden"},
		"missing workload":      {releasing(edited("name: web", "name: wbe")), "spec.releases[0].workloadRef: Invalid"},
		"released twice":        {twice, "spec.releases[1].workloadRef: Duplicate"},
		"mistyped field":        {releasing(edited("replicas", "replica")), manifests + `[0]: Invalid value: unknown field "spec.replica"`},
		"old API version":       {releasing(edited("apps/v1", "apps/v1beta2")), manifests + "[0].apiVersion: Unsupported"},
		"paused":                {releasing(edited("replicas: 3", "paused: true")), manifests + "[0].spec.paused: Forbidden"},
		"wrong selector":        {releasing(edited("app: web", "app: api")), manifests + "[0].spec.selector: Invalid"},
		"no container":          {releasing(edited("containers", "initContainers")), manifests + "[0].spec.template.spec.containers: Required"},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(parse(c.rollout)).Error().To(MatchError(HavePrefix(c.want)))
		})
	}
}

func TestAMistakeInAManifestSaysWhichOne(t *testing.T) {
	other := fixture.Object("ConfigMap", "settings", "")
	for want, rollout := range map[string]*v1alpha1.FleetRollout{
		"Invalid value: is not a Kubernetes object": fixture.Rollout(other, `{apiVersion: v1}`),
		"Duplicate value":              fixture.Rollout(other, other),
		"metadata.name: Required":      fixture.Rollout(other, edited("name: web", "generateName: web")),
		"spec.paused: Forbidden":       fixture.Releasing(other, edited("replicas: 3", "paused: true")),
		"Invalid value: unknown field": fixture.Releasing(other, edited("replicas", "replica")),
	} {
		_, err := parse(rollout)
		found, _ := errors.AsType[render.ManifestError](err)
		NewWithT(t).Expect(found).To(And(HaveField("Index", 1), HaveField("Err", MatchError(HavePrefix(want)))))
	}
}

func TestParseAcceptsTheEmptyAnnotationsThatHelmWrites(t *testing.T) {
	for _, annotations := range []string{"null", "{}", "{unset: null}"} {
		NewWithT(t).Expect(parse(fixture.Rollout(edited("name: web", "name: web, annotations: "+annotations)))).NotTo(BeNil())
	}
}
