package controller_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	validPlan = `progressDeadline: 1m, rolloutBatches: [{replicas: 1, maxUnavailable: 10%, pause: 30s}, {}]`
	validHook = `type: pre-batch-rollout, name: smoke, url: "http://smoke/run", method: PUT, expectedStatus: [200], ` +
		`timeout: 5s, headersFrom: {name: token}, metadata: {}`
	validMetric = `name: errors, templateRef: {name: rate}, metricsRange: {min: 0, max: "0.5"}, interval: 30s, ` +
		`passAfter: 2, failAfter: 1, onInconclusive: Wait, templateVariables: {}`
	validTraffic = `traffic: {httpRoute: front, service: shop, rolloutDuration: 5m, drainDelay: 5s, ` +
		`tags: [{name: preview, revision: Latest, visibility: External}]}`
)

// repeated joins copies of an item, each with its own number in place of a #.
func repeated(item string, n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return strings.Join(items, ", ")
}

func kindMistakes(path string) []mistake {
	withPlan := func(apiVersion, kind, plan, field string) mistake {
		ref := fmt.Sprintf("workloadRef: {apiVersion: %s, kind: %s, namespace: shop, name: web}", apiVersion, kind)
		return mistake{release, ref + ", rolloutPlan: {" + plan + "}", path + field}
	}
	return []mistake{
		withPlan("apps/v1", "CloneSet", "", ".workloadRef.kind"),
		withPlan("apps.kruise.io/v1alpha1", "StatefulSet", "", ".workloadRef.kind"),
		withPlan("apps.kruise.io/v1beta1", "DaemonSet", "", ".workloadRef.kind"),
		withPlan("apps/v1", "StatefulSet", "rolloutStrategy: IncreaseFirst", ".rolloutPlan.rolloutStrategy"),
		withPlan("apps/v1", "DaemonSet", "rolloutStrategy: IncreaseFirst", ".rolloutPlan.rolloutStrategy"),
		withPlan("apps/v1", "DaemonSet", "targetSize: 3", ".rolloutPlan.targetSize"),
		{"onFailure: Hold", "finalizingPolicy: waitResume", path + ".finalizingPolicy"},
	}
}

func trafficMistakes(path string) []mistake {
	percent := path + ".rolloutPlan.rolloutBatches[0].trafficPercent"
	mistakes := []mistake{
		{"pause: 30s", "trafficPercent: 5", path + ".traffic: Invalid"}, {"pause: 30s", "trafficPercent: 101", percent},
		{"pause: 30s", "trafficPercent: -1", percent},
	}
	for _, m := range []mistake{
		{"httpRoute: front, ", "", "httpRoute: Required"}, {"front", "a/b", "httpRoute"}, {"front", long(253), "httpRoute"},
		{"service: shop, ", "", "service: Required"}, {"shop", "a.b", "service"}, {"shop", long(63), "service"},
		{"shop", long(55), "tags: Invalid"},
		{"5m", "-1s", "rolloutDuration"}, {"5m", "soon", "rolloutDuration"}, {"5s", "-1s", "drainDelay"}, {"5s", "soon", "drainDelay"},
		{"preview", "Preview", "tags[0].name"}, {"preview", long(30), "tags[0].name"}, {"Latest", "Superseded", "tags[0].revision"},
		{"External", "Internal", "tags[0].visibility"}, {"tags: [", "tags: [{name: preview}, ", "tags[1]: Duplicate"},
		{"service:", "additionalHTTPRoutes: [front], service:", "additionalHTTPRoutes: Invalid"},
		{"service:", "additionalHTTPRoutes: [a/b], service:", "additionalHTTPRoutes[0]"},
		{"service:", "additionalHTTPRoutes: [" + repeated("r#", 16) + "], service:", "additionalHTTPRoutes: Too many"},
		{"service:", `taggedRules: [""], service:`, "taggedRules[0]"},
		{"tags: [", "tags: [" + repeated("{name: t#}", 4) + ", ", "tags: Too many"},
	} {
		mistakes = append(mistakes, mistake{"onFailure: Hold", strings.Replace(validTraffic, m.from, m.to, 1), path + ".traffic." + m.field})
	}
	return mistakes
}

func planMistakes(path string) (mistakes []mistake) {
	for field, plans := range map[string][]string{
		".rolloutStrategy": {"rolloutStrategy: Sideways", "rolloutStrategy: Recreate"},
		".targetSize":      {"targetSize: -1", "targetSize: 4294967296"},
		".numBatches":      {"numBatches: 0", "numBatches: 51", "numBatches: 3, rolloutBatches: [{replicas: 5}, {}]"},
		".batchPartition":  {"batchPartition: -1", "batchPartition: 4294967296"},
	} {
		for _, plan := range plans {
			mistakes = append(mistakes, mistake{validPlan, plan, path + field})
		}
	}
	mistakes = append(mistakes, mistake{validPlan, "numBatches: 3, rolloutBatches: [{}, {replicas: 5}, {}]", "every batch but the last"})
	for complaint, lists := range map[string][]string{
		"cannot be mixed":                    {"{replicas: 1}, {upTo: 50%}", "{upTo: 1}, {podList: [a]}"},
		"must not fall":                      {"{upTo: 5}, {upTo: 10%}, {upTo: 4}", "{upTo: 100%}, {upTo: 9%}", "{upTo: 21%}, {upTo: 19%}"},
		path + ".rolloutBatches[0]: Invalid": {"{replicas: 1, podList: [a]}", "{replicas: 1, upTo: 1}"},
		path + ".rolloutBatches[0].upTo":     {"{upTo: -1}", "{upTo: 101%}", `{upTo: "5"}`, "{upTo: a%}", "{upTo: 1a%}", `{upTo: "%"}`},
		path + ".rolloutBatches[0].podList": {"{podList: []}", "{podList: [a, a]}", "{podList: [" + long(253) + "]}",
			"{podList: [" + repeated("p#", 101) + "]}"},
		path + ".rolloutBatches[0].instanceInterv": {"{instanceInterval: -1}", "{instanceInterval: 86401}"},
	} {
		for _, list := range lists {
			mistakes = append(mistakes, mistake{validPlan, "rolloutBatches: [" + list + "]", complaint})
		}
	}
	return mistakes
}

func gateMistakes(path string) (mistakes []mistake) {
	hookMistakes := []mistake{
		{"pre-batch-rollout", "pre-rollout", "type"}, {"name: smoke", `name: ""`, "name"}, {"name: smoke", "name: " + long(63), "name"},
		{"http://smoke", "smoke", "url"}, {"http://", "http://me:secret@", "url"}, {"/run", "/" + long(2048), "url"},
		{"PUT", "DELETE", "method"}, {"[200]", "[600]", "expectedStatus[0]"}, {"[200]", "[199]", "expectedStatus[0]"},
		{"[200]", "[" + repeated("200", 33) + "]", "expectedStatus"}, {"5s", "0s", "timeout"}, {"5s", "11m", "timeout"},
		{"5s", "soon", "timeout"},
		{"name: token", "name: a/b", "headersFrom.name"}, {"metadata: {}", "metadata: {" + repeated("k#: v", 33) + "}", "metadata"},
	}
	metricMistakes := []mistake{
		{"name: errors", `name: ""`, "name"}, {"templateRef: {name: rate}, ", "", "templateRef: Required"},
		{`metricsRange: {min: 0, max: "0.5"}, `, "", "metricsRange: Required"}, {`min: 0, max: "0.5"`, "", "metricsRange"},
		{"min: 0", "min: 1", "metricsRange: Invalid"}, {"min: 0", "min: -4294967296", "metricsRange.min"},
		{`"0.5"`, "4294967296", "metricsRange.max"},
		{`"0.5"`, "0.5", "metricsRange.max"}, {`"0.5"`, "5%", "metricsRange.max"}, {"min: 0", "min: NaN", "metricsRange.min"},
		{"30s", "500ms", "interval"}, {"30s", "soon", "interval"}, {"passAfter: 2", "passAfter: 0", "passAfter"},
		{"passAfter: 2", "passAfter: 1001", "passAfter"},
		{"failAfter: 1", "failAfter: 0", "failAfter"}, {"failAfter: 1", "failAfter: 1001", "failAfter"}, {"Wait", "Pass", "onInconclusive"},
		{"templateVariables: {}", "templateVariables: {" + repeated("k#: v", 33) + "}", "templateVariables"},
	}
	for _, list := range []struct {
		format, field, item string
		limit               int
		mistakes            []mistake
	}{
		{"rolloutWebhooks: [%s]", ".rolloutWebhooks", validHook, 16, hookMistakes},
		{"canaryMetric: [%s]", ".canaryMetric", validMetric, 16, metricMistakes},
		{"rolloutBatches: [{batchRolloutWebhooks: [%s]}]", ".rolloutBatches[0].batchRolloutWebhooks", validHook, 8, hookMistakes[:1]},
		{"rolloutBatches: [{canaryMetric: [%s]}]", ".rolloutBatches[0].canaryMetric", validMetric, 8, metricMistakes[:1]},
	} {
		add := func(items, field string) {
			mistakes = append(mistakes, mistake{validPlan, fmt.Sprintf(list.format, items), path + list.field + field})
		}
		for _, m := range list.mistakes {
			add("{"+strings.Replace(list.item, m.from, m.to, 1)+"}", "[0]."+m.field)
		}
		add(repeated("{"+list.item+"}", 2), "[1]: Duplicate")
		add(repeated("{"+strings.Replace(list.item, "name: ", "name: n#", 1)+"}", list.limit+1), ": Too many")
	}
	inBatch := "rolloutBatches: [{batchRolloutWebhooks: [{" + strings.Replace(validHook, "pre-batch", "finalize", 1) + "}]}]"
	return append(mistakes, mistake{validPlan, inBatch, path + ".rolloutBatches[0].batchRolloutWebhooks: Invalid"})
}

func TestAPIServerAcceptsEachStyleOfPlan(t *testing.T) {
	h := idleHub(t)
	gates := "canaryMetric: [{" + validMetric + "}]"
	for _, plan := range []string{
		"numBatches: 3, targetSize: 0, batchPartition: 3, rolloutStrategy: DecreaseFirst",
		"numBatches: 2, rolloutBatches: [{pause: 1m}, {}]",
		"numBatches: 2, rolloutBatches: [{replicas: 1}, {}]",
		"rolloutBatches: [{upTo: 9%}, {upTo: 5}, {upTo: 10%}, {upTo: 5}]",
		"rolloutBatches: [{upTo: 0%}, {upTo: 05%}, {upTo: 19%}, {upTo: 21%}, {upTo: 99%}, {upTo: 100%}]",
		"rolloutBatches: [{podList: [a]}, {replicas: 0, instanceInterval: 10}, {podList: [b]}]",
		gates + ", rolloutWebhooks: [{" + validHook + "}, {" + strings.Replace(validHook, "pre-", "post-", 1) + "}]",
		"rolloutBatches: [" + repeated("{upTo: #%, "+gates+", batchRolloutWebhooks: [{"+validHook+"}]}", 50) + "]",
	} {
		for _, kind := range []string{"FleetRollout", "BatchRelease"} {
			h.Expect(admin.Create(h.ctx, h.object(kind, validPlan, plan), client.DryRunAll, client.FieldValidation("Strict"))).To(Succeed(), plan)
		}
	}
}
