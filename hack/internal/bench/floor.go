package bench

import (
	"context"
	"regexp"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/hack/internal/fleet"
	"github.com/fleetwave/fleetwave/hack/internal/kube"
)

var anyImage = regexp.MustCompile(regexp.QuoteMeta(imagePrefix) + `\w+`)

// floor stops the controller, and times a bare client that updates each of its works once, with so many in flight.
func (r *run) floor(ctx context.Context, inFlight int) (time.Duration, error) {
	if err := r.dir.Stop(ctx, fleet.HubController); err != nil {
		return 0, err
	}
	r.clusters.await()
	bare, err := kube.NewClient(r.dir.Kubeconfig("hub"))
	if err != nil {
		return 0, err
	}
	var works workv1.ManifestWorkList
	if err := bare.List(ctx, &works); err != nil {
		return 0, err
	}
	answers := map[types.UID]chan int64{}
	for at, work := range works.Items {
		answers[work.UID] = make(chan int64, 4)
		works.Items[at].ManagedFields = nil
		for i, manifest := range work.Spec.Workload.Manifests {
			work.Spec.Workload.Manifests[i].Raw = anyImage.ReplaceAll(manifest.Raw, []byte(imagePrefix+"v0"))
		}
	}
	if err := follow(ctx, bare, &workv1.ManifestWorkList{}, r.clusters.fail, func(work *workv1.ManifestWork) {
		if applied := meta.FindStatusCondition(work.Status.Conditions, workv1.WorkApplied); applied != nil {
			answers[work.UID] <- applied.ObservedGeneration
		}
	}); err != nil {
		return 0, err
	}

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(inFlight)
	writing := make(chan struct{}, parallelWrites)
	began := time.Now()
	for _, work := range works.Items {
		group.Go(func() error {
			writing <- struct{}{}
			err := bare.Update(ctx, &work)
			<-writing
			if err != nil {
				return err
			}
			return awaitGeneration(ctx, answers[work.UID], work.Generation)
		})
	}
	err = group.Wait()
	return time.Since(began), err
}

func awaitGeneration(ctx context.Context, answers <-chan int64, generation int64) error {
	for {
		select {
		case answered := <-answers:
			if answered >= generation {
				return nil
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
