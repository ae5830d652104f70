package proof

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/culprit"
)

// ReleasesOn returns the entries of a report that are on an attempt, with the one that speaks for them first. The report may be nil.
func ReleasesOn(report *v1alpha1.ClusterRolloutStatus, attempt v1alpha1.Attempt) []v1alpha1.ReleaseReport {
	if report == nil {
		return nil
	}
	releases := slices.DeleteFunc(slices.Clone(report.Status.Releases), func(r v1alpha1.ReleaseReport) bool {
		return !ptr.Equal(r.Attempt, &attempt)
	})
	slices.SortStableFunc(releases, culprit.Compare)
	return releases
}

func judgeReleases(report *v1alpha1.ClusterRolloutStatus, expected Expected) Verdict {
	if expected.Releases == 0 {
		return Verdict{Outcome: Healthy}
	}
	releases := ReleasesOn(report, expected.Attempt)
	if verdict := judgeFailures(releases, expected.Rollback); verdict.Outcome == Failed {
		return verdict
	}
	reported := len(releases)
	unfinished := slices.DeleteFunc(releases, func(r v1alpha1.ReleaseReport) bool {
		return r.Phase == v1alpha1.ReportSucceeded && !r.Unavailable
	})
	switch {
	case reported-len(unfinished) >= expected.Releases:
		return Verdict{Outcome: Healthy}
	case len(unfinished) == 0, reported < expected.Releases && unfinished[0].RollingState == v1alpha1.Initializing:
		// One that is initializing waits for those that have not been heard of.
		return pending("waiting for fleetwave-agent to report on attempt %d", expected.Attempt.Number)
	}
	name := unfinished[0].WorkloadRef.Name
	return Verdict{
		Outcome: Pending, Message: name + ": " + unfinished[0].Message, Release: name,
		Unavailable: slices.ContainsFunc(unfinished, func(r v1alpha1.ReleaseReport) bool { return r.Unavailable }),
	}
}

// judgeFailures returns the zero value if none of the releases has failed. They are in the order of ReleasesOn.
func judgeFailures(releases []v1alpha1.ReleaseReport, rollback bool) Verdict {
	var verdict Verdict
	for i := range releases {
		release := &releases[i]
		switch failure := release.Failure; {
		case failure != nil:
			if verdict.Outcome != Failed {
				name := blamed(release, releases).WorkloadRef.Name
				verdict = Verdict{Outcome: Failed, Message: name + ": " + release.Message, Release: name, Cause: name + ": " + failure.Message}
				verdict.Reason = clusterReasons[failure.Reason]
			}
			verdict.Reverts = verdict.Reverts || failure.Action == v1alpha1.FailureRevert
			if release.StableRevisionName != "" {
				verdict.Stable = release.StableRevisionName
			}
		case release.Phase == v1alpha1.ReportSucceeded && release.Crashing != "" && !rollback:
			if verdict.Outcome != Failed {
				cause := release.WorkloadRef.Name + ": " + release.Crashing
				verdict = Verdict{Outcome: Failed, Message: cause, Cause: cause}
			}
			verdict.Crashed = true
		}
	}
	return verdict
}

// blamed returns the release that has failed, or the sibling for which it has waited until its time ran out.
func blamed(failed *v1alpha1.ReleaseReport, releases []v1alpha1.ReleaseReport) *v1alpha1.ReleaseReport {
	if failed.Failure.Reason != v1alpha1.ReasonProgressDeadlineExceeded || !culprit.Verified(failed) || failed.TotalBatches > 0 {
		return failed
	}
	for i := range releases {
		if !culprit.Verified(&releases[i]) {
			return &releases[i]
		}
	}
	return failed
}
