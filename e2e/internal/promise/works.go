package promise

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

const (
	// partAnnotation is on each work of a cluster that has several. Only the first of those has the record.
	partAnnotation = "fleetwave.io/part"
	// maxWorkBytes is OCM's limit on the manifests of one work.
	maxWorkBytes = 512_000
)

// works are those that a rollout has for one cluster, by name.
type works map[string]part

type part struct {
	// record is nil in all but the first.
	record *record
	// manifests leave out those that are only kept from deletion.
	manifests []manifest
}

type manifest struct {
	metav1.PartialObjectMetadata
	raw []byte
}

func sizeOf(work *workv1.ManifestWork) (size int) {
	for _, m := range work.Spec.Workload.Manifests {
		size += len(m.Raw)
	}
	return size
}

func (all works) note(work *workv1.ManifestWork, deleted bool) error {
	if deleted || work.DeletionTimestamp != nil {
		delete(all, work.Name)
		return nil
	}
	var note struct {
		Kept int `json:"kept"`
	}
	recorded := work.Annotations[RecordAnnotation]
	if err := json.Unmarshal([]byte(cmp.Or(work.Annotations[partAnnotation], recorded)), &note); err != nil {
		return err
	}
	var p part
	if err := json.Unmarshal([]byte(cmp.Or(recorded, "null")), &p.record); err != nil {
		return err
	}
	sent := work.Spec.Workload.Manifests
	for _, m := range sent[:len(sent)-note.Kept] {
		read := manifest{raw: m.Raw}
		if err := json.Unmarshal(m.Raw, &read.PartialObjectMetadata); err != nil {
			return err
		}
		p.manifests = append(p.manifests, read)
	}
	all[work.Name] = p
	return nil
}

// join returns the record, or nil if no work has it, and all manifests. Of two for one workload the later counts: a release's comes after
// the workload's own, and a later part's after that of the part which it is leaving.
func (all works) join() (found *record, manifests []manifest) {
	byNumber := func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }
	var releases []manifest
	for _, name := range slices.SortedFunc(maps.Keys(all), byNumber) {
		found = cmp.Or(found, all[name].record)
		for _, m := range all[name].manifests {
			if m.Kind == "BatchRelease" {
				releases = append(releases, m)
			} else {
				manifests = append(manifests, m)
			}
		}
	}
	return found, append(manifests, releases...)
}
