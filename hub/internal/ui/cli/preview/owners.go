package preview

import (
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fleet"
	"github.com/fleetwave/fleetwave/hub/internal/owner"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

// deployed is a rollout on the hub, with what it has sent. People may not read works, so that is taken from its revision.
type deployed struct {
	*v1alpha1.FleetRollout
	claims  *claimsByInputs
	reached sets.Set[string]
	// unreadable says why claims is nil.
	unreadable string
}

// claimsByInputs renders a content once for all the clusters to which the same overrides apply.
type claimsByInputs struct {
	content *render.Content
	known   map[string]render.Claims
}

func claimsOf(content *render.Content) *claimsByInputs {
	return &claimsByInputs{content: content, known: map[string]render.Claims{"": content.Claims()}}
}

// in leaves the overrides out for a cluster that the person may not see, or that they do not fit.
func (c *claimsByInputs) in(cluster *cluster) render.Claims {
	var inputs string
	if cluster != nil {
		inputs, _ = c.content.InputsFor(cluster.ManagedCluster)
	}
	if c.known[inputs] == nil {
		c.known[inputs] = c.known[""]
		if patched, err := c.content.With(inputs); err == nil {
			c.known[inputs] = patched.Claims()
		}
	}
	return c.known[inputs]
}

// readDeployed returns nil for a rollout that has sent none of some objects, or that the person may not look into. If only
// its manifests cannot be read, it has no claims.
func readDeployed(ctx context.Context, hub client.Reader, rollout *v1alpha1.FleetRollout, objects render.Claims) (*deployed, error) {
	status := &rollout.Status
	name := status.RevisionName
	if status.Completed != nil && (fleet.Withdraws(status.RollbackCause) || status.Summary.Waiting == status.Summary.Total) {
		name = status.Completed.RevisionName
	}
	if name == "" {
		return nil, nil
	}
	stored := &v1alpha1.FleetRevision{}
	err := hub.Get(ctx, client.ObjectKey{Namespace: rollout.Namespace, Name: name}, stored)
	if err != nil {
		return nil, ignoreUnreadable(err)
	}
	d := &deployed{FleetRollout: rollout}
	switch content, err := view.ContentsOf(ctx, hub, rollout).Parse(stored); {
	case view.IsUnreadable(err):
		d.unreadable = err.Error()
	case err != nil:
		return nil, err
	default:
		d.claims = claimsOf(content)
		if len(common(d.claims.in(nil), objects)) == 0 {
			return nil, nil
		}
	}
	d.reached, err = view.Reached(ctx, hub, rollout)
	if err != nil {
		return nil, ignoreUnreadable(err)
	}
	return d, nil
}

func ignoreUnreadable(err error) error {
	if apierrors.IsForbidden(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

func common(a, b render.Claims) render.IDs {
	return render.ListIDs(slices.DeleteFunc(slices.Collect(maps.Keys(a)), func(id string) bool { return b[id].Name == "" }))
}

// checkOwners names the rollouts whose objects this one would have to wait for, or would share.
func (p *Plan) checkOwners(ctx context.Context, hub client.Reader, given Given, live *onHub, clusters map[string]*cluster) error {
	others, all, err := view.OtherRollouts(ctx, hub, p.rollout.Reference())
	if p.Unseen != nil {
		p.Unseen.OtherNamespaces = !all
	}
	if err != nil || len(others) == 0 {
		return err
	}
	wanted := claimsOf(p.content)
	var own *deployed
	if live != nil {
		own, err = readDeployed(ctx, hub, live.FleetRollout, wanted.in(nil))
	}
	if err != nil {
		return err
	}
	if own != nil && own.unreadable != "" {
		p.warn("objects that other rollouts have too are not checked: %s", own.unreadable)
		return nil
	}
	summary := owner.Summary{}
	leaving := sets.New(given.Rollouts...)
	for _, rollout := range others {
		other, err := readDeployed(ctx, hub, rollout, wanted.in(nil))
		if err != nil {
			return err
		}
		if other == nil {
			continue
		}
		if other.DeletionTimestamp != nil {
			leaving.Insert(other.Reference())
		}
		shared := p.stagedClusters().Intersection(other.reached)
		if len(shared) > 0 && other.unreadable != "" {
			p.warn("FleetRollout %s/%s may own some of the objects, which is not checked: %s", other.Namespace, other.Name, other.unreadable)
			continue
		}
		for name := range shared {
			summary.Add(name, overlapsIn(name, clusters[name], wanted, own, other))
		}
	}
	p.Overlaps = summary.List()
	for _, o := range p.Overlaps {
		if o.State == v1alpha1.OverlapWaiting && !leaving.Has(o.Rollout) {
			p.Errors = append(p.Errors, wording.OverlapIn(o))
		}
	}
	return nil
}

func (p *Plan) stagedClusters() sets.Set[string] {
	names := sets.New[string]()
	for _, stage := range p.Stages {
		for _, wave := range stage.Waves {
			names.Insert(wave.Clusters...)
		}
	}
	return names
}

// overlapsIn asks as the hub does, of works that it makes up. own is nil for a rollout that has sent none of the objects.
func overlapsIn(name string, c *cluster, wanted *claimsByInputs, own, other *deployed) []owner.Overlap {
	theirs := &owner.Holding{Rollout: other.Reference(), Claims: other.claims.in(c)}
	var ours *owner.Holding
	if own != nil && own.reached.Has(name) {
		ours = &owner.Holding{Rollout: own.Reference(), Claims: own.claims.in(c)}
		follower := theirs
		if slices.ContainsFunc(own.Status.Overlaps, func(o v1alpha1.Overlap) bool { return o.Rollout == other.Reference() }) {
			follower = ours
		}
		follower.Marks.Follows = common(ours.Claims, theirs.Claims)
	}
	neighbours := []owner.Neighbour{{Rollout: other.Reference(), Holdings: map[string]*owner.Holding{name: theirs}}}
	now := owner.In(name, true, ours, neighbours)
	if conflicts := now.Conflicts(wanted.in(c)); len(conflicts) > 0 {
		return conflicts
	}
	var marks owner.Marks
	if ours != nil {
		marks = ours.Marks
	}
	sent := &owner.Holding{Claims: wanted.in(c), Marks: now.Send(marks, owner.Sending{Wanted: wanted.in(c), Starts: true})}
	return owner.In(name, true, sent, neighbours).Shared()
}
