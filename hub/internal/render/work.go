package render

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"
)

// Work is the spec of a ManifestWork, or of all that a cluster has if that takes several.
type Work struct {
	Spec workv1.ManifestWorkSpec
	// Kept is how many objects are there only because the cluster was sent them earlier. They are the last of the
	// manifests, and have the first of the manifestConfigs.
	Kept int
	// Reader may be nil.
	Reader *Reader

	// spare is what its releases grow by in a pause. It is 0 for a spec that was read back.
	spare int
}

// Hash identifies the spec.
func (w Work) Hash() (string, error) {
	raw, err := json.Marshal(w.Spec)
	sum := sha256.Sum256(raw)
	return fmt.Sprintf("%x", sum[:8]), err
}

// Resources is what a cluster has said about the kinds that it was sent.
type Resources map[schema.GroupKind]Resource

// Resource is a kind's plural name and scope.
type Resource struct {
	Name       string
	Namespaced bool
}

// ResourcesOf reads a work's status. OCM's rules name resources, which the hub can otherwise only guess from kinds.
func ResourcesOf(status workv1.ManifestWorkStatus) Resources {
	resources := Resources{}
	for _, manifest := range status.ResourceStatus.Manifests {
		if meta := manifest.ResourceMeta; meta.Resource != "" {
			kind := schema.GroupKind{Group: meta.Group, Kind: meta.Kind}
			resources[kind] = Resource{Name: meta.Resource, Namespaced: resources[kind].Namespaced || meta.Namespace != ""}
		}
	}
	return resources
}

func (r Resources) identify(o object) workv1.ResourceIdentifier {
	id := o.identifier()
	if resource, known := r[o.GroupKind]; known {
		id.Resource = resource.Name
		if !resource.Namespaced {
			id.Namespace = ""
		}
	}
	return id
}

// AsSent returns the rendering from which a work was made, so that it can be given another deleteOption and no more.
func AsSent(work Work) (*Rendering, error) {
	manifests := work.Spec.Workload.Manifests
	configs := work.Spec.ManifestConfigs
	objects, err := work.Reader.parseAll(manifests[:max(0, len(manifests)-work.Kept)])
	return &Rendering{objects: objects, configs: configs[min(len(configs), work.Kept):], executor: work.Spec.Executor}, err
}

// Leftovers is what becomes of the objects that only earlier renderings had.
type Leftovers int

const (
	// Keep leaves them in the work.
	Keep Leftovers = iota
	// Shed does too, but orphans no Job or copy of config among them, so that Prune will delete those.
	Shed
	// Prune takes them out.
	Prune
)

// Work completes the rendering for a cluster. OCM deletes at once whatever leaves a ManifestWork, while old pods may
// still need it, so the objects of previous stay until they are pruned.
func (r *Rendering) Work(previous Work, leftovers Leftovers, option *workv1.DeleteOption, resources Resources) (Work, error) {
	if err := checkSize(r.objects); err != nil {
		return Work{}, err
	}
	if leftovers == Prune {
		previous = Work{}
	}
	kept, err := r.keptFrom(previous, resources)
	if err != nil {
		return Work{}, err
	}
	kept, err = withinRoom(kept, r.objects, previous)
	if err != nil {
		return Work{}, err
	}
	objects := slices.Concat(r.objects, kept)
	unshed := deleteOption(option, objects, func(o object) bool {
		if !o.holdsData() {
			return false
		}
		return !lists(r.Shared, o.key) || slices.ContainsFunc(kept, func(k object) bool { return k.key == o.key })
	}, resources)
	unshed = sparing(unshed, r.Spared, objects, resources)
	work := Work{Kept: len(kept), spare: spareFor(r.objects), Spec: workv1.ManifestWorkSpec{Executor: r.executor, DeleteOption: unshed}}
	if leftovers == Shed {
		work.Spec.DeleteOption = sparing(without(unshed, kept, resources), r.Spared, objects, resources)
	}
	for _, o := range objects {
		work.Spec.Workload.Manifests = append(work.Spec.Workload.Manifests, o.manifest())
	}
	for _, o := range kept {
		id := resources.identify(o)
		work.Spec.ManifestConfigs = append(work.Spec.ManifestConfigs, stillWatched(keptConfig(id, Orphans(unshed, id)), previous))
	}
	work.Spec.ManifestConfigs = append(work.Spec.ManifestConfigs, r.configs...)
	return work, nil
}

// keptConfig writes nothing. ReadOnly leaves an object owned or orphaned, as it is. CreateOnly can also orphan it, or own it again.
func keptConfig(id workv1.ResourceIdentifier, orphaned bool) workv1.ManifestConfigOption {
	strategy := workv1.UpdateStrategyTypeReadOnly
	if orphaned {
		strategy = workv1.UpdateStrategyTypeCreateOnly
	}
	return workv1.ManifestConfigOption{
		ResourceIdentifier: id, UpdateStrategy: &workv1.UpdateStrategy{Type: strategy}, FeedbackScrapeType: workv1.FeedbackPollType,
	}
}

// keptFrom leaves out a BatchRelease, whose deletion is what hands its workload back, and an object that the user had
// only read.
func (r *Rendering) keptFrom(previous Work, resources Resources) ([]object, error) {
	sent, err := previous.objects()
	if err != nil {
		return nil, err
	}
	present := map[workv1.ResourceIdentifier]bool{}
	for _, o := range r.objects {
		present[resources.identify(o)] = true
	}
	var kept []object
	for i, o := range sent {
		id := resources.identify(o)
		config, _ := ConfigFor(id, previous.Spec.ManifestConfigs)
		onlyRead := i < len(sent)-previous.Kept && strategyOf(config) == workv1.UpdateStrategyTypeReadOnly && !o.isTimedJob()
		if !present[id] && !onlyRead && !o.isFleetRelease() && !slices.Contains(r.withdrawn, o.key) {
			kept = append(kept, o)
		}
	}
	return kept, nil
}
