package render

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
)

// runJobsOnce names each Job for its content and its config, and takes away its TTL. A Job cannot be updated, and OCM
// would make again one that its TTL had removed.
func (c *Content) runJobsOnce() error {
	c.jobs = map[key]string{}
	c.configs = slices.Clone(c.configs)
	for i, o := range c.objects {
		if o.GroupKind != jobKind {
			continue
		}
		if config, _ := ConfigFor(o.identifier(), c.configs); strategyOf(config) == workv1.UpdateStrategyTypeReadOnly {
			c.jobs[o.key] = o.name
			continue
		}
		identity := slices.Concat(o.raw, []byte(o.origin.salt))
		for _, config := range c.configOf(o) {
			// What was read from JSON can be written as JSON.
			raw, _ := json.Marshal(config.payload())
			identity = slices.Concat(identity, raw, []byte(config.origin.salt))
		}
		job, err := o.edited(func(content *unstructured.Unstructured) {
			unstructured.RemoveNestedField(content.Object, "spec", "ttlSecondsAfterFinished")
			nameForContent(content, o.name, identity, maxJobName)
		})
		if err != nil {
			return err
		}
		c.objects[i] = job
		c.jobs[o.key] = job.name
		for j, config := range c.configs {
			if config.ResourceIdentifier == o.identifier() {
				c.configs[j].ResourceIdentifier = job.identifier()
			}
		}
	}
	return nil
}
