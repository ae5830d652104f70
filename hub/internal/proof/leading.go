package proof

import (
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// JudgeLeading is for a work that runs a Job before the rest of its revision is sent. It asks that so many manifests, from
// the first, are applied, and that the Jobs among them have succeeded. The others are an earlier revision's, and may be broken.
func JudgeLeading(work *workv1.ManifestWork, leading int) Verdict {
	others := len(work.Spec.Workload.Manifests) - leading
	verdict := judgeApplied(work, others)
	manifests, reported := judged(work, others)
	for _, m := range manifests {
		if !reported || m.ResourceMeta.Group != "batch" || m.ResourceMeta.Kind != v1alpha1.JobKind {
			continue
		}
		if job := judgeObject(work, m); job.Outcome > verdict.Outcome {
			verdict = job
		}
	}
	return verdict
}
