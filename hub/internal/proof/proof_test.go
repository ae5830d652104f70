package proof_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
)

func TestJudgeReports(t *testing.T) {
	const (
		web, api  = `{workloadRef: {name: web}, attempt: {number: 2, id: b}, `, `{workloadRef: {name: api}, attempt: {number: 2, id: b}, `
		succeeded = `phase: Succeeded}`
		ready     = `phase: Progressing, batchRollingState: batchReady, message: waiting for siblings}`
		rolling   = `phase: Progressing, message: batch 1 of 3}`
		reverts   = `phase: Failed, message: "no progress; reverting", stableRevisionName: v1, failure: {message: no progress, action: Revert}}`
		holds     = `phase: Failed, message: no progress, failure: {message: no progress, action: Hold}}`
		crashes   = `phase: Succeeded, crashing: OOMKilled}`
		dips      = `phase: Succeeded, unavailable: true, message: 1 of 3 pods}`
		follows   = `phase: Failed, message: a sibling failed, failure: {reason: SiblingFailed, action: Revert}}`
	)
	silence := pending("waiting for fleetwave-agent to report on attempt 2")
	reverted := proof.Verdict{
		Outcome: proof.Failed, Message: "web: no progress; reverting", Release: "web", Cause: "web: no progress", Reverts: true, Stable: "v1",
	}
	held := proof.Verdict{Outcome: proof.Failed, Message: "web: no progress", Release: "web", Cause: "web: no progress"}
	crashed := proof.Verdict{Outcome: proof.Failed, Message: "web: OOMKilled", Cause: "web: OOMKilled", Crashed: true}
	dipped := proof.Verdict{Outcome: proof.Pending, Message: "web: 1 of 3 pods", Release: "web", Unavailable: true}
	slower := proof.Verdict{Outcome: proof.Pending, Message: "web: batch 1 of 3", Release: "web"}
	for name, c := range map[string]struct {
		releases []string
		edits    []edit
		rollback bool
		want     proof.Verdict
	}{
		"no report":                 {want: silence},
		"both succeeded":            {releases: []string{web + succeeded, api + succeeded}, want: healthy},
		"one is missing":            {releases: []string{web + succeeded}, want: silence},
		"an earlier attempt":        {releases: []string{web + succeeded, `{attempt: {number: 1, id: a}, ` + succeeded}, want: silence},
		"the number, with other ID": {releases: []string{web + succeeded, `{attempt: {number: 2, id: z}, ` + succeeded}, want: silence},
		"no attempt":                {releases: []string{web + succeeded, `{` + succeeded}, want: silence},
		"an earlier failure":        {releases: []string{`{attempt: {number: 1, id: a}, ` + reverts}, want: silence},
		"the slower release speaks": {releases: []string{web + rolling, api + ready}, want: slower},
		"the cause comes first":     {releases: []string{web + reverts, api + follows}, want: reverted},
		"the cause comes last":      {releases: []string{api + follows, web + reverts}, want: reverted},
		"held":                      {releases: []string{web + holds, api + succeeded}, want: held},
		"a crash after success":     {releases: []string{web + crashes, api + dips}, want: crashed},
		"a crash of an earlier one": {releases: []string{`{attempt: {number: 1, id: a}, ` + crashes}, want: silence},
		"a baseline that crashes":   {releases: []string{web + crashes, api + succeeded}, rollback: true, want: healthy},
		"a dip after success":       {releases: []string{web + dips, api + succeeded}, want: dipped},
		"failure needs no apply":    {releases: []string{web + reverts}, edits: []edit{newGeneration}, want: reverted},
		"success does":              {releases: []string{web + succeeded, api + succeeded}, edits: []edit{newGeneration}, want: unapplied},
		"another workload is unready": {releases: []string{web + succeeded, api + succeeded}, edits: []edit{unhealthy},
			want: pending("Deployment shop/web: says FleetwaveHealthy")},
	} {
		t.Run(name, func(t *testing.T) {
			var report *v1alpha1.ClusterRolloutStatus
			if c.releases != nil {
				report = &v1alpha1.ClusterRolloutStatus{}
			}
			for _, release := range c.releases {
				report.Status.Releases = append(report.Status.Releases, fixture.Decode[v1alpha1.ReleaseReport](release))
			}
			expected := proof.Expected{Attempt: v1alpha1.Attempt{Number: 2, ID: "b"}, Releases: 2, Rollback: c.rollback}
			NewWithT(t).Expect(proof.Judge(healthyWork(c.edits...), report, expected)).To(Equal(c.want))
		})
	}
}
