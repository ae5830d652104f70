package render

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
)

// repeatsAnnotation holds the name of the first run, on a Job that is sent in the place of one that has failed.
const repeatsAnnotation = "fleetwave.io/repeats"

// maxJobName is the length of a label's value, which a Job's name becomes.
const maxJobName = 63

// JobsWith lists the Jobs of a work for which a condition is True. A Job's end is final, so any generation will do.
func JobsWith(condition string, status workv1.ManifestWorkStatus) string {
	var ids []string
	for _, manifest := range status.ResourceStatus.Manifests {
		m := manifest.ResourceMeta
		if m.Group == jobKind.Group && m.Kind == jobKind.Kind && meta.IsStatusConditionTrue(manifest.Conditions, condition) {
			ids = append(ids, key{GroupKind: jobKind, namespace: m.Namespace, name: m.Name}.id())
		}
	}
	return strings.Join(ids, " ")
}

// latestRun returns a Job under the name that the cluster last had it by, or under a new one if that run has failed. A work
// has its newest objects first.
func (s *stepping) latestRun(job object) (object, error) {
	i := slices.IndexFunc(s.sent, func(o object) bool {
		return o.isJob() && o.namespace == job.namespace && cmp.Or(o.text("metadata", "annotations", repeatsAnnotation), o.name) == job.name
	})
	if i < 0 {
		return job, nil
	}
	last := s.sent[i]
	failed := lists(s.Failed, last.key)
	if last.name == job.name && !failed {
		return job, nil
	}
	return job.edited(func(content *unstructured.Unstructured) {
		content.SetName(last.name)
		if failed {
			nameForContent(content, job.original(), []byte(last.name), maxJobName)
		}
		annotate(content, repeatsAnnotation, job.name)
	})
}

// addJob adds one run of a Job, with what the user has configured for that Job.
func (c *Content) addJob(job, run object) {
	c.objects = append(c.objects, run)
	if run.key == job.key {
		return
	}
	for i, config := range slices.Backward(c.configs) {
		if config.ResourceIdentifier == job.identifier() {
			config.ResourceIdentifier = run.identifier()
			c.configs = slices.Insert(c.configs, i+1, config)
		}
	}
}

// awaitCompletion is for a Job that something comes after. One that is suspended has not run.
func awaitCompletion(config *workv1.ManifestConfigOption) {
	config.ConditionRules = slices.Clone(config.ConditionRules)
	if i := ruleFor(*config, ConditionHealthy); i >= 0 {
		config.ConditionRules[i] = jobRule(ConditionHealthy, "'Complete'", "waiting for it to complete")
	}
}

// stillWatched lets a kept Job go on telling whether it has failed, so that a retry can run it again.
func stillWatched(kept workv1.ManifestConfigOption, previous Work) workv1.ManifestConfigOption {
	before, _ := ConfigFor(kept.ResourceIdentifier, previous.Spec.ManifestConfigs)
	if i := ruleFor(before, ConditionFailed); i >= 0 {
		kept.ConditionRules = before.ConditionRules[i : i+1]
		kept.FeedbackScrapeType = workv1.FeedbackWatchType
	}
	return kept
}

// ruleFor returns a position, or -1.
func ruleFor(config workv1.ManifestConfigOption, condition string) int {
	return slices.IndexFunc(config.ConditionRules, func(rule workv1.ConditionRule) bool { return rule.Condition == condition })
}
