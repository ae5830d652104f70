package render

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
)

// Inheritance is objects that another rollout has let go, as a cluster has them. The next owner starts from those as from
// a stable revision of its own: its Services are bridged, its config travels with its pods, and a revert returns to them.
type Inheritance struct {
	objects []object
	// copies lists the workloads that name copies of their config.
	copies []string
}

// Add takes an object from the work that has let it go.
func (h *Inheritance) Add(from Work, claim Claim) {
	o, err := parse(from.Spec.Workload.Manifests[claim.Position].Raw)
	// An outline has only apiVersion, kind and metadata, and is nothing to return to.
	if err != nil || len(o.content.Object) <= 3 {
		return
	}
	o, err = o.edited(func(content *unstructured.Unstructured) {
		unstructured.RemoveNestedField(content.Object, "metadata", "annotations", contentAnnotation)
	})
	if err != nil {
		return
	}
	h.objects = append(h.objects, o)
	if claim.Workload && namesCopy(o, from) {
		h.copies = append(h.copies, o.id())
	}
}

func namesCopy(workload object, in Work) (found bool) {
	objects, _ := in.wanted()
	eachReference(workload.content, func(config key, _ func(string)) {
		found = found || slices.ContainsFunc(objects, func(o object) bool { return o.key == config && o.original() != "" })
	})
	return found
}

// Over returns a cluster's stable content with the inheritance in it. With no stable content, the revision gives all but the objects.
func (h *Inheritance) Over(stable, revision *Content) *Content {
	if h == nil || len(h.objects) == 0 || revision == nil {
		return stable
	}
	joined := &Content{name: revision.name, spec: revision.spec, configs: revision.configs}
	if stable != nil {
		joined = stable.clone()
	}
	joined.objects = slices.DeleteFunc(joined.objects, func(own object) bool { return h.has(own.key) })
	joined.objects = append(joined.objects, h.objects...)
	joined.timed = slices.ContainsFunc(joined.objects, object.timed)
	joined.copies = h.Copies(joined.copies)
	joined.reindex()
	return joined
}

func (h *Inheritance) has(k key) bool {
	return slices.ContainsFunc(h.objects, func(o object) bool { return o.key == k })
}

// Copies corrects a list of the workloads that name copies of their config.
func (h *Inheritance) Copies(listed string) string {
	if h == nil {
		return listed
	}
	own := slices.DeleteFunc(strings.Fields(listed), func(id string) bool {
		return slices.ContainsFunc(h.objects, func(o object) bool { return o.id() == id })
	})
	return strings.Join(slices.Concat(own, h.copies), " ")
}

// KeepCopies adds to a list the workloads that name copies now. Their references then change only if their config does.
func (h *Inheritance) KeepCopies(listed string) string {
	if h == nil {
		return listed
	}
	return string(ListIDs(slices.Concat(strings.Fields(listed), h.copies)))
}

// Inheriting returns the input for a cluster that has an inheritance, which may be nil. begun is true if its work has been
// sent the attempt.
func (in Input) Inheriting(h *Inheritance, begun bool) Input {
	if h == nil {
		return in
	}
	stable := h.Over(in.Stable, in.Revision)
	if in.Handover != nil {
		in.Handover = new(*in.Handover)
		in.Handover.Sent = h.before(in.Handover.Sent, begun)
		if in.Handover.Previous == in.Stable {
			in.Handover.Previous = stable
		}
	}
	in.Stable = stable
	return in
}

// before returns a work as if the inheritance had been sent in it, ahead of its own objects. Once the work has begun to
// take over, what it has itself is newer.
func (h *Inheritance) before(sent Work, begun bool) Work {
	own, _ := sent.wanted()
	var manifests []workv1.Manifest
	for _, o := range h.objects {
		if !begun || !sequence(own).has(o.key) {
			manifests = append(manifests, o.manifest())
		}
	}
	sent.Spec.Workload.Manifests = slices.Concat(manifests, sent.Spec.Workload.Manifests)
	return sent
}

// Yield returns a rendering with no object, so that all of a work's are only kept, and its BatchReleases go.
func Yield(work Work) *Rendering { return &Rendering{executor: work.Spec.Executor} }

// AsReleased returns the work with what its BatchReleases carry in place of the baselines.
func (w Work) AsReleased() Work {
	objects, _ := w.wanted()
	manifests := slices.Clone(w.Spec.Workload.Manifests)
	for i, o := range objects {
		if o.content != nil {
			manifests[i] = o.manifest()
		}
	}
	w.Spec.Workload.Manifests = manifests
	return w
}

// sparing returns an option that also orphans some objects.
func sparing(option *workv1.DeleteOption, spared IDs, objects []object, resources Resources) *workv1.DeleteOption {
	for _, o := range objects {
		id := resources.identify(o)
		if spared == "" || !spared.Has(o.claimID()) || Orphans(option, id) {
			continue
		}
		next := &workv1.DeleteOption{SelectivelyOrphan: &workv1.SelectivelyOrphan{}}
		if option != nil {
			next.TTLSecondsAfterFinished = option.TTLSecondsAfterFinished
			if option.PropagationPolicy == workv1.DeletePropagationPolicyTypeSelectivelyOrphan && option.SelectivelyOrphan != nil {
				next.SelectivelyOrphan = option.SelectivelyOrphan.DeepCopy()
			}
		}
		next.PropagationPolicy = workv1.DeletePropagationPolicyTypeSelectivelyOrphan
		next.SelectivelyOrphan.OrphaningRules = append(next.SelectivelyOrphan.OrphaningRules, workv1.OrphaningRule(id))
		option = next
	}
	return option
}
