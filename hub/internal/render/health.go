package render

import (
	"crypto/sha256"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"
)

// The conditions that the hub has OCM's work agent put on a manifest.
const (
	// ConditionCurrent is True if the object that the rules saw had the content that was sent. The work agent can
	// evaluate rules on the old object, and stamp them with the work's new generation.
	ConditionCurrent = "FleetwaveCurrent"
	// ConditionHealthy is True if every pod of a workload is updated and available, or a Job is complete.
	ConditionHealthy = "FleetwaveHealthy"
	// ConditionStuck is True if a Deployment is past its own progressDeadlineSeconds.
	ConditionStuck = "FleetwaveStuck"
	// ConditionFailed is True if a Job has failed.
	ConditionFailed = "FleetwaveFailed"
)

// contentAnnotation holds the hash that ConditionCurrent looks for.
const contentAnnotation = "fleetwave.io/content"

const observed = "object.status.observedGeneration >= object.metadata.generation"

// count reads a status field that is left out at zero. Any other missing field is an error, which makes a rule false.
func count(name string) string {
	return fmt.Sprintf("(has(object.status.%s) ? object.status.%[1]s : 0)", name)
}

func celRule(condition string, expressions ...string) workv1.ConditionRule {
	return workv1.ConditionRule{Condition: condition, Type: workv1.CelConditionExpressionsType, CelExpressions: expressions}
}

func healthy(wanted, updated, available string, expressions ...string) workv1.ConditionRule {
	rule := celRule(ConditionHealthy, append([]string{observed}, expressions...)...)
	rule.MessageExpression = fmt.Sprintf("string(%s) + ' updated and ' + string(%s) + ' available of ' + string(%s) + ' pods'",
		count(updated), count(available), wanted)
	return rule
}

// jobRule is for one of a Job's conditions. OCM's own rule takes a failed Job as complete.
func jobRule(condition, is, message string) workv1.ConditionRule {
	const known = "has(object.status) && has(object.status.conditions)"
	rule := celRule(condition, fmt.Sprintf("%s && object.status.conditions.exists(c, c.type in [%s] && c.status == 'True')", known, is))
	rule.Message = message
	return rule
}

var healthRules = map[schema.GroupKind][]workv1.ConditionRule{
	deploymentKind: {
		healthy("object.spec.replicas", "updatedReplicas", "availableReplicas",
			count("updatedReplicas")+" == object.spec.replicas",
			count("replicas")+" == object.spec.replicas",
			count("availableReplicas")+" == object.spec.replicas"),
		celRule(ConditionStuck, observed,
			"has(object.status.conditions) && "+
				"object.status.conditions.exists(c, c.type == 'Progressing' && c.reason == 'ProgressDeadlineExceeded')"),
	},
	jobKind: {
		jobRule(ConditionFailed, "'Failed'", "it has failed"),
		jobRule(ConditionHealthy, "'Complete', 'Suspended'", "waiting for it to complete"),
	},
	// Under OnDelete, and below a partition, the user has asked for pods to stay as they are.
	statefulSetKind: {
		healthy("object.spec.replicas", "updatedReplicas", "availableReplicas",
			"object.spec.updateStrategy.type == 'OnDelete' || "+count("updatedReplicas")+" >= object.spec.replicas - "+
				"(has(object.spec.updateStrategy.rollingUpdate) ? object.spec.updateStrategy.rollingUpdate.partition : 0)",
			count("replicas")+" == object.spec.replicas",
			count("availableReplicas")+" == object.spec.replicas"),
	},
	daemonSetKind: {
		healthy("object.status.desiredNumberScheduled", "updatedNumberScheduled", "numberAvailable",
			"object.spec.updateStrategy.type == 'OnDelete' || "+count("updatedNumberScheduled")+" == object.status.desiredNumberScheduled",
			count("numberAvailable")+" == object.status.desiredNumberScheduled"),
	},
}

// stamp annotates an object with the hash of its content, and returns the rule that looks for it. The annotation is
// on the object and not its pod template, so it restarts nothing.
func stamp(o object) (object, workv1.ConditionRule, error) {
	sum := sha256.Sum256(o.raw)
	hash := fmt.Sprintf("%x", sum[:8])
	rule := celRule(ConditionCurrent, fmt.Sprintf("object.metadata.annotations['%s'] == '%s'", contentAnnotation, hash))
	stamped, err := o.edited(func(content *unstructured.Unstructured) { annotate(content, contentAnnotation, hash) })
	return stamped, rule, err
}
