// Package proof decides what a cluster's ManifestWork and report prove about one attempt. Whatever is missing, or
// names another generation or attempt, proves nothing.
package proof

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Outcome is what the evidence shows.
type Outcome int

// The outcomes, from best to worst.
const (
	Healthy Outcome = iota + 1
	Pending
	Failed
)

// Verdict is an outcome and its cause. The zero value is no proof of health.
type Verdict struct {
	Outcome Outcome
	Message string
	// Release is the name of the workload whose report Message quotes, if it quotes one.
	Release string
	// Cause is why a release failed, without what Message goes on to say of its revert.
	Cause string
	// Reason is set for a failure that has a way on of its own.
	Reason v1alpha1.ClusterReason
	// Crashed is true if what failed is the pods of a release that had succeeded.
	Crashed bool
	// Unavailable is true if a release that has succeeded lacks pods, and its agent knows of no harmless cause.
	Unavailable bool
	// NotApplied is true if the work agent has failed to apply an object. It goes on trying, but most causes need a person.
	NotApplied bool
	// Quote is then the part of Message that is the API server's answer.
	Quote Quote
	// FailsAfter is set for a Pending workload that has given up by its own deadline. That mark can be left from an
	// earlier revision, so it counts once this attempt has had as long.
	FailsAfter time.Duration
	// Partial is true while Jobs hold back part of the revision. Released is true if its pods have been healthy all the same.
	Partial, Released bool
	// AwaitsHub is true if the cluster has acted on each of its several works, and the hub has yet to send it the rest.
	AwaitsHub bool
	// Reverts is true if the cluster's releases are going back, to the revision Stable if they know it.
	Reverts bool
	Stable  string
}

// Expected is what a work was sent for.
type Expected struct {
	Attempt v1alpha1.Attempt
	// Releases is the number of BatchReleases in the work, and Kept that of the objects which are not judged.
	Releases, Kept int
	// Rollback is true for a return to the baseline, which counts even if that is in trouble itself.
	Rollback bool
}

// Judge weighs the evidence. The report is nil if the cluster has sent none.
func Judge(work *workv1.ManifestWork, report *v1alpha1.ClusterRolloutStatus, expected Expected) Verdict {
	releases := judgeReleases(report, expected)
	if releases.Outcome == Failed {
		return releases
	}
	applied, objects := judgeApplied(work, expected.Kept), judgeRules(work, expected.Kept)
	switch {
	case objects.Outcome == Failed:
		return objects
	case applied.Outcome != Healthy:
		return applied
	case releases.Outcome != Healthy && objects.FailsAfter == 0:
		return releases
	default:
		return objects
	}
}

// Seen reports whether the work agent has acted on a generation of the work, well or not.
func Seen(work *workv1.ManifestWork, generation int64) bool {
	applied := meta.FindStatusCondition(work.Status.Conditions, workv1.WorkApplied)
	return applied != nil && applied.ObservedGeneration >= generation
}

// Interrupted reports whether a cluster gave an attempt up because its work went back to an older one. That says
// nothing about the revision.
func Interrupted(report *v1alpha1.ClusterRolloutStatus, attempt v1alpha1.Attempt) bool {
	return slices.ContainsFunc(report.Status.Releases, func(release v1alpha1.ReleaseReport) bool {
		return release.Failure != nil && release.Failure.Reason == v1alpha1.ReasonStaleAttempt && ptr.Equal(release.Attempt, &attempt)
	})
}

// clusterReasons are by the reason of a release's failure.
var clusterReasons = map[string]v1alpha1.ClusterReason{v1alpha1.ReasonImmutableField: v1alpha1.ClusterImmutableField}

func pending(format string, args ...any) Verdict {
	return Verdict{Outcome: Pending, Message: fmt.Sprintf(format, args...)}
}

// Quote is an API server's answer about one object, which can repeat any of its values.
type Quote struct {
	Text        string
	AboutSecret bool
}

// QuoteOf takes the answer about an object of a work.
func QuoteOf(object workv1.ManifestResourceMeta, answer string) Quote {
	return Quote{Text: answer, AboutSecret: object.Group == "" && object.Kind == string(v1alpha1.SecretKind)}
}
