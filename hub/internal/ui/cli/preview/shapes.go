package preview

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// checkShapes says what becomes of each change to an immutable field, since the revision that the fleet last completed.
func (p *Plan) checkShapes(completed *render.Content) {
	for _, r := range p.content.ReshapesFrom(completed) {
		change := fmt.Sprintf("Kubernetes does not let %s of %s change", strings.Join(r.From.Changed(r.To), ", "), r.Workload)
		if refusal := refusalOf(r); refusal != "" {
			p.warn("%s, so the first cluster would refuse this revision: %s", change, refusal)
			continue
		}
		p.warn("%s, so each cluster re-creates it in its turn. Its pods run on, but for a few seconds a lost one may not be replaced", change)
		for _, cost := range slices.Concat(podCosts(r, p.hasSecretValues()), claimCosts(r)) {
			p.warn("%s: %s", r.Workload, cost)
		}
	}
}

func refusalOf(r render.Reshape) string {
	const unlabelled = "the old pods cannot be labelled to match the new selector, so "
	partial := r.Workload.Kind == "Deployment" && !r.To.KeepsPodsOf(r.From)
	switch {
	case r.Workload.Kind == "CloneSet":
		return "a new CloneSet would adopt neither the pods nor their volume claims; give it a new name, under which it starts with empty claims"
	case partial && r.Autoscaled:
		return unlabelled + "its autoscaler would see only some of the pods; give the Deployment a new name instead"
	case partial && r.StopsFirst:
		return unlabelled + "the strategy Recreate would not wait for them to end; select by a new label, and leave the old one's value alone"
	case r.Release == nil:
		return "only a release can re-create it; first add it to spec.releases with that unchanged, and then set onImmutableChange: Recreate"
	case r.Release.OnImmutableChange != v1alpha1.ImmutableChangeRecreate:
		return "to have it re-created around its pods, set onImmutableChange: Recreate in its entry of spec.releases, or in spec.releaseDefaults"
	default:
		return ""
	}
}

// podCosts names no label if it is to be discreet.
func podCosts(r render.Reshape, discreet bool) (costs []string) {
	isDeployment, selected := r.Workload.Kind == "Deployment", r.To.SelectsPodsOf(r.From)
	switch {
	case selected && r.To.SamePods(r.From):
		costs = append(costs, "no pod is replaced for that")
	case selected:
	case isDeployment && !r.To.KeepsPodsOf(r.From):
		costs = append(costs, "its old pods serve until their batch, but the new selector does not match them")
	default:
		costs = append(costs, "its old pods are labelled to match the new selector, so whatever selects by those labels finds them too")
		if lost := r.To.TakesFromPodsOf(r.From); len(lost) > 0 {
			labels := lost.String()
			if discreet {
				labels = "a label"
			}
			costs = append(costs, "all of its old pods lose "+labels+" at once, before the first batch. A NetworkPolicy or anything "+
				"else that selects them by that stops applying, so first make it fit both revisions")
		}
	}
	if !r.To.SamePods(r.From) {
		costs = append(costs, "every pod is replaced, in the batches, since a pod keeps the DNS name and the volumes that it was made with")
	}
	if !isDeployment && (!selected || !r.To.SamePods(r.From)) {
		costs = append(costs, "during the release a pod that is lost or added starts on the new revision, whatever the batch")
	}
	if r.From.ServiceName != r.To.ServiceName {
		costs = append(costs, "a pod's DNS name changes as it is replaced, so peers must be able to find each other under both")
	}
	return costs
}

func claimCosts(r render.Reshape) (costs []string) {
	before, after := r.From.ClaimNames(), r.To.ClaimNames()
	for _, name := range sets.List(after.Difference(before)) {
		costs = append(costs, "each pod gets a new, empty claim "+name+". The pods go lowest ordinal first, and one that is lost "+
			"does not come back until all below it are replaced")
	}
	for _, name := range sets.List(before.Difference(after)) {
		costs = append(costs, "its claims "+name+" are no longer mounted. They keep their data until you delete them")
	}
	for _, old := range r.From.Claims {
		changed := func(next corev1.PersistentVolumeClaim) bool {
			return next.Name == old.Name && !equality.Semantic.DeepEqual(next, old)
		}
		if slices.ContainsFunc(r.To.Claims, changed) {
			costs = append(costs, "its claims "+old.Name+" stay as they are, size included. Only claims that are made later follow the new template")
		}
	}
	return costs
}
