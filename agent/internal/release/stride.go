package release

import (
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Stride takes steps on the same facts for as long as they only change the state. Only the last needs to be stored:
// nothing has come of the others, so whoever resumes from the stored status takes them again.
func Stride(release v1alpha1.BatchRelease, facts Facts, now time.Time) (steps []Decision) {
	for {
		next := Step(&release, facts, now)
		steps = append(steps, next)
		if !next.Advanced || len(next.Notices) > 0 || OutdatesFacts(release.Status, next.Status) {
			return steps
		}
		release.Status = next.Status
		facts.WasAway = false
	}
}

// OutdatesFacts reports whether a change of status is to something that the facts are relative to.
func OutdatesFacts(before, after v1alpha1.BatchReleaseStatus) bool {
	recreated := before.Recreation != nil && after.Recreation == nil
	return !equality.Semantic.DeepEqual(before.Stable, after.Stable) || before.Autoscaled != after.Autoscaled || recreated
}
