package controller_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
)

const (
	workloadRef = `workloadRef: {apiVersion: apps/v1, kind: Deployment, namespace: shop, name: web}`
	release     = workloadRef + `, onFailure: Hold, ` +
		`rolloutPlan: {progressDeadline: 1m, rolloutBatches: [{replicas: 1, maxUnavailable: 10%, pause: 30s}, {}]}`
	stage = `{name: prod, rolloutStrategy: {type: All}}`
)

// valid has, for each kind, an object that the API server accepts.
var valid = map[string]string{
	"FleetRollout": `spec: {manifestWorkTemplate: {}, placementRefs: [` + stage + `], releases: [{` + release + `}],
		onFailure: Halt, cascadeDeletionPolicy: Foreground}`,
	"FleetRevision": `spec: {revision: 1, manifestWorkTemplate: {workload: {manifests: [` + account + `]}}, releases: [{` + release + `}]}`,
	"BatchRelease": `spec: {` + release + `, workload: {apiVersion: apps/v1, kind: Deployment},
		fleet: {rollout: {namespace: apps, name: shopfront}, revisionName: r1, attempt: {number: 1, id: abc},
			siblings: [{namespace: other, name: api}]}}`,
	"MetricTemplate":   `spec: {provider: {type: prometheus, address: "http://prometheus:9090", secretRef: {name: token}}, query: up}`,
	"RolloutApproval":  `spec: {rollout: store, attemptID: abc, stage: prod, group: 1, approvedBy: admin}`,
	"RolloutPolicy":    validPolicy,
	"RolloutExemption": `spec: {rollout: store, attemptID: abc, reason: outage, exemptedBy: admin}`,
	"ClusterRolloutStatus": `status: {phase: Failed, message: summary,
		releases: [{` + workloadRef + `, phase: Succeeded, message: detail, stableRevisionName: r1}]}`,
}

// object is untyped, since the Go types cannot hold most of these mistakes.
func (h *hub) object(kind, from, to string) *unstructured.Unstructured {
	text := fmt.Sprintf(`{apiVersion: fleetwave.io/v1alpha1, kind: %s, metadata: {name: store}, %s}`, kind, valid[kind])
	h.Expect(text).To(ContainSubstring(from))
	object := fixture.Decode[*unstructured.Unstructured](strings.Replace(text, from, to, 1))
	object.SetNamespace(h.Namespace)
	return object
}

// mistake replaces some text of a valid object. The refusal must contain field.
type mistake struct{ from, to, field string }

func long(limit int) string { return strings.Repeat("x", limit+1) }

// tooMany repeats the first item of a list until the list is over its limit.
func tooMany(list, item string, limit int, field string) mistake {
	return mistake{list + ": [", list + ": [" + strings.Repeat(item+", ", limit), field + ": Too many"}
}

func releaseMistakes(path string) []mistake {
	ref := path + ".workloadRef"
	batches := path + ".rolloutPlan.rolloutBatches"
	mistakes := []mistake{
		{workloadRef + ",", "", ref + ": Required"},
		{"apps/v1", "apps/v2", ref + ".apiVersion"},
		{"kind: Deployment", "kind: CronJob", ref + ".kind"},
		{"onFailure: Hold", "onFailure: Halt", path + ".onFailure"},
		{"onFailure: Hold", "after: [{kind: CronJob, name: a}]", path + ".after[0].kind"},
		{"onFailure: Hold", "after: [{kind: Job, name: a/b}]", path + ".after[0].name"},
		{"onFailure: Hold", "after: [" + repeated("{kind: Job, name: a#}", 17) + "]", path + ".after: Too many"},
		{"progressDeadline: 1m", `rolloutWebhooks: [{type: post-group, name: a, url: "http://a"}]`, path + ".rolloutPlan.rolloutWebhooks"},
		{"replicas: 1, ", "", batches + ": Invalid"},
		tooMany("rolloutBatches", "{replicas: 1}", 50, batches),
	}
	each := func(name, from, parent string, values ...string) {
		for _, value := range values {
			mistakes = append(mistakes, mistake{name + ": " + from, name + ": " + value, parent + "." + name})
		}
	}
	each("namespace", "shop", ref, `""`, long(63))
	each("name", "web", ref, `""`, long(253))
	each("progressDeadline", "1m", path+".rolloutPlan", "500ms", "soon", "60", "1d", "9999999999h", long(32))
	each("pause", "30s", batches+"[0]", "-1s", "30", "9999999999h", long(32))
	each("replicas", "1", batches+"[0]", "-1", "1000001", "101%", `"2"`, long(16))
	each("maxUnavailable", "10%", batches+"[0]", "-1", "1000001", "101%", "some", long(16))
	return slices.Concat(mistakes, kindMistakes(path), trafficMistakes(path), planMistakes(path+".rolloutPlan"),
		gateMistakes(path+".rolloutPlan"))
}

func rolloutMistakes() []mistake {
	const strategy = "spec.placementRefs[0].rolloutStrategy"
	var stages []string
	for _, name := range numbered(33) {
		stages = append(stages, "{name: "+name+"}")
	}
	mistakes := []mistake{
		{"name: store", "name: " + long(63), "metadata.name must have at most 63"},
		{"manifestWorkTemplate: {},", "", "give manifestWorkTemplate, source or manifestsFrom"},
		{"manifestWorkTemplate: {}", "manifestWorkTemplate: {workload: {manifests: [{apiVersion: v1}]}}", "manifests[0].kind: Required"},
		{stage, "", "spec.placementRefs: Invalid"},
		{stage, stage + ", " + stage, "spec.placementRefs[1]: Duplicate"},
		{stage, strings.Join(stages, ", "), "spec.placementRefs: Too many"},
		{"name: prod", `name: ""`, "spec.placementRefs[0].name"},
		{"name: prod", "name: " + long(253), "spec.placementRefs[0].name"},
		{"onFailure: Halt", "onFailure: Revert", "spec.onFailure"},
		{"Foreground", "Orphan", "spec.cascadeDeletionPolicy"},
		tooMany("releases", "{"+workloadRef+"}", 64, "spec.releases"),
		{"type: All", "type: Sideways", strategy + ".type"},
		{"type: All", "progressive: {maxConcurrency: 1}", strategy + ".type"},
		{"type: All", "type: Progressive, progressivePerGroup: {}", strategy + ".type"},
		{"type: All", "type: ProgressivePerGroup, progressive: {}", strategy + ".type"},
		{"type: All", "type: Progressive, all: {maxFailures: 3}", strategy + ".type"},
		{"type: All", "type: All, all: {minSuccessTime: 1m}", "all.minSuccessTime"},
	}
	set := func(kind, section, name string, values ...string) {
		for _, value := range values {
			mistakes = append(
				mistakes, mistake{"type: All", fmt.Sprintf("type: %s, %s: {%s: %s}", kind, section, name, value), section + "." + name})
		}
	}
	for kind, section := range map[string]string{"All": "all", "Progressive": "progressive", "ProgressivePerGroup": "progressivePerGroup"} {
		set(kind, section, "minSuccessTime", "soon", "-1s", "9999999999h")
		set(kind, section, "maxFailures", "-1", "4294967296", "101%")
		set(kind, section, "progressDeadline", "soon")
	}
	set("Progressive", "progressive", "maxConcurrency", "-1", "4294967296", "many")
	for kind, section := range map[string]string{"Progressive": "progressive", "ProgressivePerGroup": "progressivePerGroup"} {
		set(kind, section, "mandatoryDecisionGroups", "[{groupIndex: 4294967296}]", "["+strings.Repeat("{groupName: a}, ", 17)+"]")
	}
	return slices.Concat(mistakes, releaseMistakes("spec.releases[0]"), fleetControlMistakes(), sourceMistakes(), dependencyMistakes())
}

func TestAPIServerRefusesMistakesByName(t *testing.T) {
	h := idleHub(t)
	for kind, mistakes := range map[string][]mistake{
		"FleetRollout":     rolloutMistakes(),
		"RolloutPolicy":    policyMistakes(),
		"RolloutExemption": exemptionMistakes(),
		"FleetRevision": {
			{"revision: 1", "revision: 0", "spec.revision"},
			tooMany("releases", "{"+workloadRef+"}", 64, "spec.releases"),
		},
		"BatchRelease": append(releaseMistakes("spec"), []mistake{
			{"name: store", "name: " + long(63), "metadata.name must have at most 63"},
			{"workload: {apiVersion: apps/v1,", "workload: {", "spec.workload.apiVersion"},
			{"workload: {", "route: {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute}, workload: {", "spec.route"},
			{"workload: {", validTraffic + ", route: {apiVersion: v1, kind: Service}, workload: {", "spec.route"},
			{"workload: {", validTraffic + ", additionalRoutes: [{name: other, manifest: {}}], workload: {", "spec.additionalRoutes"},
			{"namespace: apps", "namespace: Apps", "spec.fleet.rollout.namespace"},
			{"namespace: apps", "namespace: " + long(63), "spec.fleet.rollout.namespace"},
			{"name: shopfront", "name: a/b", "spec.fleet.rollout.name"},
			{"name: shopfront", "name: " + long(63), "spec.fleet.rollout.name"},
			{"r1", long(253), "spec.fleet.revisionName"},
			{"r1", "r1, soak: soon", "spec.fleet.soak"},
			{"number: 1", "number: 0", "spec.fleet.attempt.number"},
			{"number: 1", "number: 1000000000001", "spec.fleet.attempt.number"},
			{"abc", `""`, "spec.fleet.attempt.id"},
			{"abc", long(40), "spec.fleet.attempt.id"},
			{"abc", "a/b", "spec.fleet.attempt.id"},
			{"other", long(63), "spec.fleet.siblings[0].namespace"},
			{"name: api", "name: " + long(63), "spec.fleet.siblings[0].name"},
			tooMany("siblings", "{namespace: a, name: b}", 64, "spec.fleet.siblings"),
		}...),
		"RolloutApproval": {
			{"rollout: store", `rollout: ""`, "spec.rollout"}, {"rollout: store", "rollout: " + long(63), "spec.rollout"},
			{"abc", `""`, "spec.attemptID"}, {"abc", long(40), "spec.attemptID"}, {"prod", `""`, "spec.stage"}, {"prod", long(253), "spec.stage"},
			{"stage: prod, group: 1", "expedite: false", "spec.stage"}, {"group: 1", "expedite: true", "spec.stage"},
			{"stage: prod", "expedite: true", "spec.group"},
			{"group: 1", "group: -1", "spec.group"}, {"group: 1", "group: 4294967296", "spec.group"}, {"admin", long(512), "spec.approvedBy"},
		},
		"MetricTemplate": {
			{"type: prometheus", "type: graphite", "spec.provider.type"},
			{"http://", "ftp://", "spec.provider.address"},
			{"http://", "http://me:secret@", "spec.provider.address"},
			{"9090", "9090/" + long(2048), "spec.provider.address"},
			{"name: token", "name: a/b", "spec.provider.secretRef.name"},
			{", query: up", "", "spec.query: Required"},
			{"query: up", `query: " "`, "spec.query"},
			{"query: up", "query: " + long(16384), "spec.query"},
		},
		"ClusterRolloutStatus": {
			{"stableRevisionName: r1", "gates: [{type: metric, breaches: 4294967296}]", "status.releases[0].gates[0].breaches"},
			{"Failed", "Fine", "status.phase"},
			{"summary", long(2048), "status.message"},
			{"Succeeded", "Fine", "status.releases[0].phase"},
			{"detail", long(2048), "status.releases[0].message"},
			{"r1", long(253), "status.releases[0].stableRevisionName"},
			{"stableRevisionName: r1", "traffic: [{name: a, percent: 101}]", "status.releases[0].traffic[0].percent"},
			{"stableRevisionName: r1", "currentBatch: 4294967296", "status.releases[0].currentBatch"},
			tooMany("releases", "{"+workloadRef+", phase: Failed}", 256, "status.releases"),
		},
	} {
		h.Expect(admin.Create(h.ctx, h.object(kind, "", ""), client.DryRunAll, client.FieldValidation("Strict"))).To(Succeed())
		for _, m := range mistakes {
			err := admin.Create(h.ctx, h.object(kind, m.from, m.to), client.DryRunAll)
			if !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), m.field) {
				t.Errorf("%s with %.80q: want a refusal that names %s, got: %v", kind, m.to, m.field, err)
			}
		}
	}
}

func TestAPIServerRefusesToChangeWhatIsFixed(t *testing.T) {
	h := idleHub(t)
	for kind, m := range map[string]mistake{
		"FleetRevision":    {"name: runner", "name: walker", "spec: Invalid"},
		"RolloutApproval":  {"group: 1", "group: 2", "spec: Invalid"},
		"RolloutExemption": {"outage", "audit", "spec: Invalid"},
		"BatchRelease":     {"name: web", "name: api", "spec.workloadRef: Invalid"},
	} {
		stored := h.object(kind, "", "")
		changed := h.object(kind, m.from, m.to)
		h.create(stored)
		changed.SetResourceVersion(stored.GetResourceVersion())
		h.Expect(admin.Update(h.ctx, changed)).To(MatchError(And(ContainSubstring(m.field), ContainSubstring("cannot be changed"))), kind)
	}
}

func TestDefaults(t *testing.T) {
	h := idleHub(t)
	rollout := released("v1")
	rollout.Namespace = h.Namespace
	h.create(rollout)
	h.Expect(rollout.Spec).To(And(
		HaveField("OnFailure", v1alpha1.FailureHalt), HaveField("CascadeDeletionPolicy", v1alpha1.DeleteBackground),
		HaveField("PlacementRefs", ConsistOf(HaveField("RolloutStrategy.Type", BeEquivalentTo("All")))),
		HaveField("Releases", ConsistOf(And(HaveField("OnFailure", v1alpha1.FailureRevert),
			HaveField("RolloutPlan.ProgressDeadline.Minutes()", 10.0))))))
}
