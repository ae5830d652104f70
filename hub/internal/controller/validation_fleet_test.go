package controller_test

import "strings"

func fleetControlMistakes() (mistakes []mistake) {
	const override = `{target: {kind: Deployment}, patch: [{op: add, path: /a, value: 1}]}`
	wrong := func(from, to string) string { return "overrides: [" + strings.Replace(override, from, to, 1) + "]" }
	for added, field := range map[string]string{
		"targetNamespace: Shop": "targetNamespace", "onNewRevision: Wait": "onNewRevision",
		"revisionHistoryLimit: -1": "revisionHistoryLimit", "revisionHistoryLimit: 1001": "revisionHistoryLimit",
		"releaseDefaults: {rolloutPlan: {targetSize: 3}}":                         "releaseDefaults.rolloutPlan.targetSize",
		"releaseDefaults: {rolloutPlan: {rolloutBatches: [{trafficPercent: 3}]}}": "releaseDefaults.rolloutPlan.rolloutBatches",
		"releaseDefaults: {rolloutPlan: {progressDeadline: soon}}":                "releaseDefaults.rolloutPlan.progressDeadline",
		"overrides: [" + repeated(override, 257) + "]":                            "overrides: Too many",
		wrong("kind: Deployment", "name: web"):                                    "overrides[0].target.kind",
		wrong("{op: add, path: /a, value: 1}", ""):                                "overrides[0].patch",
		wrong("patch: [", "patch: ["+repeated("{op: remove, path: /a}", 64)+", "): "overrides[0].patch: Too many",
		wrong("op: add", "op: merge"):                                             "overrides[0].patch[0].op",
		wrong("/a", "a"):                                                          "overrides[0].patch[0].path",
		wrong("value: 1", "from: b"):                                              "overrides[0].patch[0].from",
	} {
		mistakes = append(mistakes, mistake{"onFailure: Halt", added, "spec." + field})
	}
	for added, field := range map[string]string{
		"after: [a, a]": "after[1]", "after: [" + repeated("s#", 33) + "]": "after: Too many", "approval: Always": "approval",
		"gates: {progressDeadline: 0s}":                   "gates.progressDeadline",
		"gates: {rolloutWebhooks: [{" + validHook + "}]}": "gates.rolloutWebhooks",
		"gates: {canaryMetric: [{name: errors}]}":         "gates.canaryMetric[0].templateRef",
	} {
		mistakes = append(mistakes, mistake{"name: prod", "name: prod, " + added, "spec.placementRefs[0]." + field})
	}
	return mistakes
}
