package preview

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/budget"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
	"github.com/fleetwave/fleetwave/hub/internal/ui/view"
	"github.com/fleetwave/fleetwave/hub/internal/wave"
	"github.com/fleetwave/fleetwave/hub/internal/wording"
)

const needsClusterViewer = "which needs the role fleetwave-cluster-viewer"

// rules are what the policies ask of one rollout. The zero value asks nothing.
type rules struct {
	binding *policy.Binding
	limits  map[string][]*budget.Limit
	// partial is true if some policies could not be taken into account.
	partial bool
}

// readPolicies returns the hub's as they would be once the files are applied. If the hub's may not be read, it returns the files' too.
func readPolicies(ctx context.Context, hub client.Reader, given Given) ([]v1alpha1.RolloutPolicy, error) {
	all, err := view.Policies(ctx, hub)
	for _, p := range given.Policies {
		all = append(slices.DeleteFunc(all, func(other v1alpha1.RolloutPolicy) bool { return other.Name == p.Name }), p)
	}
	return all, err
}

// readRules takes nil for clusters that may not be read.
func (p *Plan) readRules(ctx context.Context, hub client.Reader, given Given, clusters map[string]*cluster) error {
	leaveOut := func(which, what string) {
		p.rules.partial = true
		p.warn("%s could not be taken into account, since you may not read %s, %s", which, what, needsClusterViewer)
	}
	objects, err := readPolicies(ctx, hub, given)
	if apierrors.IsForbidden(err) {
		// A hub that shows no sign of a policy is not worth a warning, though any times still say that they are partial.
		p.rules.partial = true
		var known []string
		known, err = policiesSeenIn(ctx, hub, p.Namespace)
		if len(known) > 0 {
			leaveOut("the hub's RolloutPolicies, such as "+wording.Few(known)+",", "them")
		}
	}
	if err != nil {
		return err
	}
	book := policy.NewBook(objects)
	subject := policy.Subject{Labels: p.labels()}
	if book.ReadsNamespaces() {
		onHub, err := view.NamespaceLabels(ctx, hub, p.Namespace)
		subject.NamespaceLabels = labels.Merge(onHub, given.Namespaces[p.Namespace])
		if apierrors.IsForbidden(err) {
			leaveOut("RolloutPolicies with a namespaceSelector", "namespace "+p.Namespace)
			book = policy.NewBook(slices.DeleteFunc(objects, func(o v1alpha1.RolloutPolicy) bool { return policy.Read(&o).ReadsNamespaces() }))
		} else if err != nil {
			return err
		}
	}
	managed := map[string]*clusterv1.ManagedCluster{}
	for name, c := range clusters {
		managed[name] = c.ManagedCluster
	}
	switch binding := book.Bind(subject, managed); {
	case binding == nil:
	case clusters == nil:
		leaveOut("RolloutPolicies", "ManagedClusters")
	default:
		p.rules.binding = binding
		p.rules.limits = budget.Limits(budget.Rules{Book: book, Clusters: managed}, subject)
	}
	return nil
}

// policiesSeenIn returns those that the statuses of a namespace's rollouts name, as far as they may be read.
func policiesSeenIn(ctx context.Context, hub client.Reader, namespace string) ([]string, error) {
	var rollouts v1alpha1.FleetRolloutList
	if err := hub.List(ctx, &rollouts, client.InNamespace(namespace)); err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	names := sets.New[string]()
	for _, rollout := range rollouts.Items {
		if bound := rollout.Status.ChangeControl; bound != nil {
			names.Insert(bound.Policies...)
		}
	}
	return sets.List(names), nil
}

// labels are the rollout's once it is applied, which leaves it those that others have given it.
func (p *Plan) labels() labels.Set {
	if p.live == nil {
		return p.rollout.Labels
	}
	return labels.Merge(p.live.Labels, p.rollout.Labels)
}

// bind notes the policies that select a stage's clusters, and returns the stage's floors.
func (p *Plan) bind(members wave.Decisions) (floors *v1alpha1.StageFloors) {
	classes := sets.New[*policy.Class]()
	for name := range members.GetClusters() {
		classes.Insert(p.rules.binding.ClassOf(name))
	}
	for class := range classes.Delete(nil) {
		floors = policy.Highest(floors, class.Floors)
		for _, rule := range class.Rules {
			p.Policies = append(p.Policies, rule.Name)
		}
	}
	slices.Sort(p.Policies)
	p.Policies = slices.Compact(p.Policies)
	return floors
}

// lacksAuthor reports whether a stage would wait for the rollout to name one.
func (p *Plan) lacksAuthor(stage Stage) bool {
	named := p.rollout.Annotations[v1alpha1.AuthorAnnotation] != "" || p.live != nil && p.live.Annotations[v1alpha1.AuthorAnnotation] != ""
	return stage.Floors != nil && stage.Floors.ApproverNotAuthor && !named
}

func (p *Plan) keepsRevision() bool { return p.Change == ChangeNone || p.Change == ChangeControls }
