package preview

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/dependency"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
)

// Dependency is an entry of dependsOn, with its namespace, as it would stand once the files are applied.
type Dependency struct {
	v1alpha1.Dependency
	// InFiles is true if the files have that rollout too.
	InFiles bool `json:"inFiles,omitempty"`
	// Succeeded is in how many of this rollout's clusters it has.
	Succeeded int    `json:"succeeded"`
	Waits     []Wait `json:"waits,omitempty"`
	// Unknown says why its state is not known.
	Unknown string `json:"unknown,omitempty"`

	// progress is nil if that is so.
	progress *dependency.Progress
	// ahead is set if the files give it a revision that has yet to begin.
	ahead *Plan
}

// Wait is why some clusters would not start yet.
type Wait struct {
	Cause string `json:"cause"`
	// Clusters is empty if the cause holds for any cluster.
	Clusters []string `json:"clusters,omitempty"`
}

// estate is the rollouts of the files, and behind them those of the hub.
type estate struct {
	// hub is nil if there is none.
	hub   client.Reader
	files map[v1alpha1.RolloutReference]*Plan
}

// Together adds what takes all the plans: dependencies, and the times that follow from those and from policies. The hub is nil if there is
// none.
func Together(ctx context.Context, hub client.Reader, plans []*Plan, now time.Time) error {
	all := estate{hub: hub, files: map[v1alpha1.RolloutReference]*Plan{}}
	rollouts := slices.DeleteFunc(slices.Clone(plans), func(p *Plan) bool { return p.Kind != KindRollout })
	for _, p := range rollouts {
		all.files[p.rollout.Reference()] = p
	}
	for _, p := range rollouts {
		if err := p.checkDependencies(ctx, all); err != nil {
			return err
		}
	}
	for _, p := range rollouts {
		if p.Change != "" && len(p.Policies)+len(p.Dependencies) > 0 {
			p.addTimes(now)
		}
	}
	return nil
}

// get returns nil for a rollout that the hub lacks.
func (e estate) get(ctx context.Context, ref v1alpha1.RolloutReference) (*v1alpha1.FleetRollout, error) {
	rollout := &v1alpha1.FleetRollout{}
	if err := e.hub.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, rollout); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return rollout, nil
}

func (p *Plan) checkDependencies(ctx context.Context, all estate) (failure error) {
	p.Cycle = dependency.Cycle(p.rollout, func(ref v1alpha1.RolloutReference) *v1alpha1.FleetRollout {
		if given := all.files[ref]; given != nil {
			return given.rollout
		}
		if all.hub == nil {
			return nil
		}
		rollout, err := all.get(ctx, ref)
		if !apierrors.IsForbidden(err) {
			failure = errors.Join(failure, err)
		}
		return rollout
	})
	if p.Cycle != "" {
		p.Errors = append(p.Errors, fmt.Sprintf("FleetRollout %s/%s: %s", p.Namespace, p.Name, p.Cycle))
	}
	for _, entry := range p.rollout.Spec.DependsOn {
		entry.Namespace = dependency.Reference(p.rollout, entry).Namespace
		d := Dependency{Dependency: entry}
		if err := d.read(ctx, p.rollout, all); apierrors.IsForbidden(err) {
			d.Unknown = "you may not read it"
		} else if err != nil {
			return err
		}
		d.sumUp(p.members)
		p.Dependencies = append(p.Dependencies, d)
	}
	return failure
}

func (d *Dependency) read(ctx context.Context, dependent *v1alpha1.FleetRollout, all estate) (err error) {
	ref := dependency.Reference(dependent, d.Dependency)
	given := all.files[ref]
	d.InFiles = given != nil
	switch {
	case all.hub == nil:
		d.Unknown = "there is no hub to ask"
		if given == nil {
			return nil
		}
		if progress := dependency.Ahead(dependent, d.Dependency, given.labels(), nil); progress.Stuck("") {
			d.Unknown = ""
			d.progress = &progress
		}
		return nil
	case given != nil && !given.keepsRevision():
		d.ahead = given
		d.progress = new(dependency.Ahead(dependent, d.Dependency, given.labels(), given.allMembers()))
		return nil
	}
	var observed dependency.Observed
	observed.Rollout, err = all.get(ctx, ref)
	if observed.Rollout != nil {
		observed.Decisions, err = view.Members(ctx, all.hub, observed.Rollout)
		if given != nil {
			observed.Rollout.Labels = given.labels()
		}
	}
	if err == nil {
		d.progress = new(dependency.Of(dependent, d.Dependency, observed))
	}
	return err
}

// allMembers returns the clusters of all stages, or nil if those of any are not known.
func (p *Plan) allMembers() sets.Set[string] {
	if slices.ContainsFunc(p.Stages, func(s Stage) bool { return s.Unknown != "" }) {
		return nil
	}
	return p.members
}

func (d *Dependency) sumUp(clusters sets.Set[string]) {
	if d.progress == nil {
		return
	}
	if cause := d.progress.AwaitedEverywhere(); cause != "" {
		d.Waits = []Wait{{Cause: cause}}
		return
	}
	byCause := map[string][]string{}
	for _, name := range sets.List(clusters) {
		cause := d.progress.Awaited(name)
		byCause[cause] = append(byCause[cause], name)
	}
	d.Succeeded = len(byCause[""])
	delete(byCause, "")
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		d.Waits = append(d.Waits, Wait{Cause: cause, Clusters: byCause[cause]})
	}
}
