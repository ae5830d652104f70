package work

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/proof"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/survey"
)

// runningKey is all that decides what a cluster runs, besides its work.
type runningKey struct {
	report                      string
	sent, stable, previous      fleet.Variant
	follows                     render.IDs
	finished, started, reverted bool
	revisions                   int
	supply                      *Supply
}

// sameContent lets the clusters that run the same share the memory for it.
type sameContent string

// runningOn believes an agent about the pods of its releases. Any other workload runs what it was sent once the cluster has proved
// that, and until then may also run what it had before.
func (v *View) runningOn(seat *fleet.Seat, work *sent, report *v1alpha1.ClusterRolloutStatus) *survey.Content {
	record := seat.Record
	key := runningKey{
		report: versionOf(report), sent: record.Variant, stable: record.Stable, previous: record.Previous, follows: record.Ownership.Follows,
		finished: seat.Finished, started: seat.Started, reverted: record.Reverted, revisions: len(v.revisions.stored),
		supply: v.revisions.supply,
	}
	return v.surveyedOf(work).running.to(key, func() *survey.Content {
		live := liveIn(report)
		revisions, images := sets.New[int64](), sets.New[string]()
		for _, workload := range live {
			for _, pods := range workload.Pods {
				revisions.Insert(v.numberOf(pods.RevisionName))
				images.Insert(pods.Images...)
			}
		}
		for _, variant := range presumed(seat, work, report, len(live)) {
			workloads := v.imagesOf(variant, key.follows)
			if len(workloads) == 0 {
				revisions.Insert(v.numberOf(variant.Revision))
			}
			for _, w := range workloads {
				if live[w.Workload] == nil {
					revisions.Insert(v.numberOf(variant.Revision))
					images.Insert(w.Images...)
				}
			}
		}
		if v.discretion != nil {
			// An image can be made from a value.
			images.Clear()
		}
		content := survey.NewContent(revisions, images)
		if content == nil {
			return nil
		}
		return remember(v.memo, sameContent(content.Key()), func() *survey.Content { return content })
	})
}

func liveIn(report *v1alpha1.ClusterRolloutStatus) map[v1alpha1.WorkloadReference]*v1alpha1.LiveWorkload {
	if report == nil {
		return nil
	}
	live := map[v1alpha1.WorkloadReference]*v1alpha1.LiveWorkload{}
	for _, release := range report.Status.Releases {
		if release.Live != nil {
			live[release.WorkloadRef] = release.Live
		}
	}
	return live
}

// presumed returns the variants that a cluster may run, going by what it was sent. Its agent speaks for some of the releases.
func presumed(seat *fleet.Seat, work *sent, report *v1alpha1.ClusterRolloutStatus, spokenFor int) []fleet.Variant {
	record := seat.Record
	target := record.Variant
	if record.Reverted && record.Stable.Revision != "" {
		target = record.Stable
	}
	// The work says nothing yet of a start or a revert that this pass orders.
	written := !seat.Started && record.Reverted == work.state.Reverted
	var variants []fleet.Variant
	switch {
	case !seat.Finished && !proof.Seen(work.ManifestWork, 1):
		return nil
	case written && work.beforePods() && record.Install && record.Previous.Revision == "" && record.Ownership.Inherits == "":
		// A joiner's stable revision is the one that it has yet to get.
		return nil
	case written && work.beforePods():
		// Its workloads have not been sent yet.
	case seat.Finished, written && hasArrived(work, report, spokenFor):
		return []fleet.Variant{target}
	default:
		variants = append(variants, record.Variant)
	}
	if record.Stable.Revision != "" {
		variants = append(variants, record.Stable)
	}
	// Where Previous only says whose Secrets stay, the cluster may never have been sent it.
	if record.Previous.Revision != "" && (!record.KeepsSecrets || record.Rollback) {
		variants = append(variants, record.Previous)
	}
	return variants
}

// hasArrived reports whether the workloads that no agent speaks for have only the pods that the work asks for.
func hasArrived(work *sent, report *v1alpha1.ClusterRolloutStatus, spokenFor int) bool {
	if work.evidenceWith(report).cluster.Verdict.Released {
		return true
	}
	expected := proof.Expected{Attempt: work.state.Attempt, Releases: work.state.Releases, Kept: work.state.Kept, Rollback: true}
	if spokenFor >= expected.Releases {
		expected.Releases = 0
		return proof.Judge(work.ManifestWork, nil, expected).Outcome == proof.Healthy
	}
	return podsArrived(work, proof.Judge(work.ManifestWork, report, expected), report)
}

// numberOf returns 0 for a revision that is not stored.
func (v *View) numberOf(revision string) int64 {
	if stored := v.revisions.stored[revision]; stored != nil {
		return stored.Spec.Revision
	}
	return 0
}

type imagesKey struct {
	inputsKey
	follows render.IDs
}

// imagesOf returns nothing for a variant whose revision is gone.
func (v *View) imagesOf(variant fleet.Variant, follows render.IDs) []render.WorkloadImages {
	revision := v.revisions.named(variant.Revision)
	if revision == nil {
		return nil
	}
	return remember(v.memo, imagesKey{inputsKey{revision, variant.Inputs}, follows}, func() []render.WorkloadImages {
		content, err := revision.content.With(variant.Inputs)
		if err != nil {
			return nil
		}
		return content.Images(follows)
	})
}
