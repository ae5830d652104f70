package work_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
)

// spoke plays one cluster of an estate: OCM's work agent, as hack/contract pins it, and fleetwave-agent. It judges what
// the hub does without asking package owner.
type spoke struct {
	estate *estate
	name   string
	// objects are by kind and name, as in "ConfigMap/flags".
	objects map[string]*live
	// applied has the work of each rollout as the cluster last saw it, and releases the workload that its BatchRelease carries.
	applied  map[*team]*workv1.ManifestWork
	releases map[*team]string
	// awaited has the objects that have left a rollout's work on the hub while another rollout wanted them.
	awaited map[*team]map[string]*team
	// deleted has each object that was, and rolls counts the changes to the pods of the Deployment.
	deleted []string
	rolls   int
}

// live is an object in a cluster.
type live struct {
	content string
	owners  sets.Set[*team]
}

// delivered is a manifest, and how OCM is to treat it.
type delivered struct {
	name, content string
	strategy      workv1.UpdateStrategyType
	owned         bool
}

func newSpoke(e *estate, name string) *spoke {
	return &spoke{
		estate: e, name: name, objects: map[string]*live{},
		applied: map[*team]*workv1.ManifestWork{}, releases: map[*team]string{}, awaited: map[*team]map[string]*team{},
	}
}

// contentOf has the labels, the data and the spec.
func contentOf(raw []byte) string {
	var object struct {
		Metadata   struct{ Labels map[string]string }
		Data, Spec json.RawMessage
	}
	_ = json.Unmarshal(raw, &object)
	return strings.Join(slices.Sorted(maps.Values(object.Metadata.Labels)), "") + string(object.Data) + string(object.Spec)
}

// read returns a work's objects, and the workload of its BatchRelease or "". The work may be nil.
func (s *spoke) read(t *team, w *workv1.ManifestWork) (objects []delivered, release string) {
	if w == nil {
		return nil, ""
	}
	for _, manifest := range w.Spec.Workload.Manifests {
		o := t.metadata(manifest)
		if o.Kind == "BatchRelease" {
			var br v1alpha1.BatchRelease
			t.Expect(json.Unmarshal(manifest.Raw, &br)).To(Succeed())
			release = contentOf(br.Spec.Workload.Raw)
			continue
		}
		id := workv1.ResourceIdentifier{Group: o.GroupVersionKind().Group, Resource: render.Plural(o.Kind), Namespace: o.Namespace, Name: o.Name}
		d := delivered{name: o.Kind + "/" + o.Name, content: contentOf(manifest.Raw), owned: !render.Orphans(w.Spec.DeleteOption, id)}
		if config, _ := render.ConfigFor(id, w.Spec.ManifestConfigs); config.UpdateStrategy != nil {
			d.strategy = config.UpdateStrategy.Type
		}
		objects = append(objects, d)
	}
	return objects, release
}

const webName = "Deployment/web"

// writes returns the content that a work makes of each object. A bare Namespace changes nothing.
func (s *spoke) writes(t *team, w *workv1.ManifestWork) map[string]string {
	objects, release := s.read(t, w)
	written := map[string]string{}
	for _, o := range objects {
		if o.strategy != workv1.UpdateStrategyTypeCreateOnly && o.strategy != workv1.UpdateStrategyTypeReadOnly && o.content != "" {
			written[o.name] = o.content
		}
	}
	if release != "" {
		written[webName] = release
	}
	return written
}

// watchHub judges a rollout's work after a pass.
func (s *spoke) watchHub(t *team) {
	if s.estate.unaware {
		return
	}
	own := s.writes(t, t.works[s.name])
	now, _ := s.read(t, t.works[s.name])
	before, _ := s.read(t, s.applied[t])
	for _, other := range s.estate.teams {
		if other == t || t.contested(other) {
			continue
		}
		for _, theirs := range []*workv1.ManifestWork{other.works[s.name], s.applied[other]} {
			for name, content := range s.writes(other, theirs) {
				if mine, found := own[name]; found {
					t.Expect(mine).To(Equal(content), "%s and %s both write %s in %s (on the hub: %t)", t.name, other.name, name, s.name,
						theirs == other.works[s.name])
				}
			}
		}
	}
	if s.awaited[t] == nil {
		s.awaited[t] = map[string]*team{}
	}
	for _, o := range before {
		_, noted := s.awaited[t][o.name]
		switch stays := slices.ContainsFunc(now, func(d delivered) bool { return d.name == o.name }); {
		case stays:
			delete(s.awaited[t], o.name)
		case !noted:
			s.awaited[t][o.name] = s.heirOf(t, o.name)
		}
	}
}

// contested reports whether both were sent by a hub that knew no owners.
func (t *team) contested(other *team) bool { return t.legacy && other.legacy }

// heirOf returns another rollout that wants an object in this cluster, or nil.
func (s *spoke) heirOf(t *team, name string) *team {
	for _, other := range s.estate.teams {
		if other != t && other.wants(s.name, name) {
			return other
		}
	}
	return nil
}

func (t *team) wants(cluster, name string) bool {
	return !t.deleting && t.selected.Has(cluster) && slices.ContainsFunc(t.rollout.Spec.ManifestWorkTemplate.Workload.Manifests,
		func(manifest workv1.Manifest) bool {
			o := t.metadata(manifest)
			return o.Kind+"/"+o.Name == name
		})
}

// forgetHeirs is for a rollout that has changed its mind, and so may be too late for what another is deleting.
func (s *spoke) forgetHeirs(t *team) {
	for _, byObject := range s.awaited {
		for name, heir := range byObject {
			if heir == t && !t.wants(s.name, name) {
				byObject[name] = nil
			}
		}
	}
}

func (s *spoke) isCurrent(t *team) bool {
	last, now := s.applied[t], t.works[s.name]
	return last == nil && now == nil || last != nil && now != nil && last.Generation == now.Generation
}

// sync applies a rollout's work as it stands, or removes what it had, and runs its release to the end.
func (s *spoke) sync(t *team) {
	before, _ := s.read(t, s.applied[t])
	now, release := s.read(t, t.works[s.name])
	for _, o := range now {
		s.applyObject(t, o)
	}
	for _, o := range before {
		if !slices.ContainsFunc(now, func(d delivered) bool { return d.name == o.name }) {
			s.removeObject(t, o.name)
		}
	}
	delete(s.awaited, t)
	delete(s.applied, t)
	if t.works[s.name] != nil {
		t.apply(s.name)
		s.applied[t] = t.works[s.name]
	}
	s.release(t, release)
}

func (s *spoke) applyObject(t *team, o delivered) {
	switch {
	case o.strategy == workv1.UpdateStrategyTypeReadOnly:
		return
	case s.objects[o.name] == nil:
		s.objects[o.name] = &live{content: o.content, owners: sets.New[*team]()}
	case o.strategy != workv1.UpdateStrategyTypeCreateOnly && o.content != "":
		s.set(o.name, o.content)
	}
	if o.owned {
		s.objects[o.name].owners.Insert(t)
	} else {
		s.objects[o.name].owners.Delete(t)
	}
}

func (s *spoke) set(name, content string) {
	if name == webName && s.objects[name].content != content {
		s.rolls++
	}
	s.objects[name].content = content
}

func (s *spoke) removeObject(t *team, name string) {
	object := s.objects[name]
	if object == nil || !object.owners.Has(t) {
		return
	}
	object.owners.Delete(t)
	if len(object.owners) > 0 {
		return
	}
	if heir := s.awaited[t][name]; heir != nil {
		s.estate.t.Fatalf("%s has deleted %s in %s, which %s wanted", t.name, name, s.name, heir.name)
	}
	delete(s.objects, name)
	s.deleted = append(s.deleted, name)
}

// release fails and reverts if the image is broken.
func (s *spoke) release(t *team, workload string) {
	delete(s.releases, t)
	if workload == "" {
		delete(t.reports, s.name)
		return
	}
	t.Expect(s.releases).To(BeEmpty(), "the release of %s has a rival in %s", t.name, s.name)
	s.releases[t] = workload
	if strings.Contains(workload, "broken") || s.objects[webName] == nil {
		t.fail(s.name)
		return
	}
	s.set(webName, workload)
	t.report(s.name, v1alpha1.ReleaseReport{Phase: v1alpha1.ReportSucceeded})
}

// content returns "" for an object that does not exist.
func (s *spoke) content(name string) string {
	if s.objects[name] == nil {
		return ""
	}
	return s.objects[name].content
}
