package survey

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/clusterstates"
)

// The sets with the most clusters have their images listed, within these bounds. The letters that are left are for sets without.
const (
	maxSetsWithImages = 40
	maxImageBytes     = 24 << 10
)

// Content is what a cluster runs. It is never changed, so clusters may share one.
type Content struct {
	revisions []int64
	images    []string
	key       string
}

// NewContent returns nil if there is no revision.
func NewContent(revisions sets.Set[int64], images sets.Set[string]) *Content {
	if len(revisions) == 0 {
		return nil
	}
	c := &Content{revisions: sets.List(revisions), images: sets.List(images)}
	c.key = fmt.Sprintf("%d %q", c.revisions, c.images)
	return c
}

// Key is the same for contents that are.
func (c *Content) Key() string { return c.key }

// group is a set, and the keys of the contents in it.
type group struct {
	v1alpha1.RunningSet
	keys []string
}

// runningOf also returns a function that gives a content's index among the sets.
func runningOf(clusters []Cluster) (*v1alpha1.FleetRunning, func(*Content) int) {
	byKey := map[string]*group{}
	revisions := sets.New[int64]()
	for i := range clusters {
		content := clusters[i].Runs
		if content == nil {
			continue
		}
		g := byKey[content.key]
		if g == nil {
			g = &group{RunningSet: v1alpha1.RunningSet{Revisions: content.revisions, Images: content.images}, keys: []string{content.key}}
			byKey[content.key] = g
			revisions.Insert(content.revisions...)
		}
		g.ClusterCount++
	}

	var numbers []string
	for _, number := range sets.List(revisions) {
		numbers = append(numbers, strconv.FormatInt(number, 10))
	}
	running := &v1alpha1.FleetRunning{Revisions: strings.Join(numbers, ",")}
	indexes := make(map[string]int, len(byKey))
	for i, g := range bounded(slices.Collect(maps.Values(byKey))) {
		// The status must share no memory with what outlasts it: a write decodes the reply into it.
		running.Sets = append(running.Sets, *g.DeepCopy())
		for _, key := range g.keys {
			indexes[key] = i
		}
	}
	return running, func(content *Content) int {
		if content != nil {
			if i, listed := indexes[content.key]; listed {
				return i
			}
		}
		return clusterstates.NoSet
	}
}

// bounded merges the groups whose images there is no room for, and returns all in the order of their revisions.
func bounded(groups []*group) []*group {
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(b.ClusterCount, a.ClusterCount), cmp.Compare(a.keys[0], b.keys[0]))
	})
	var kept, merged []*group
	room := maxImageBytes
	for _, g := range groups {
		if size := len(g.keys[0]); len(kept) < maxSetsWithImages && size <= room {
			room -= size
			kept = append(kept, g)
			continue
		}
		switch i := slices.IndexFunc(merged, func(other *group) bool { return slices.Equal(other.Revisions, g.Revisions) }); {
		case i >= 0:
			merged[i].ClusterCount += g.ClusterCount
			merged[i].keys = append(merged[i].keys, g.keys...)
		case len(merged) < clusterstates.MaxSets-maxSetsWithImages:
			g.Images, g.ImagesOmitted = nil, true
			merged = append(merged, g)
		}
	}
	all := slices.Concat(kept, merged)
	slices.SortFunc(all, func(a, b *group) int {
		return cmp.Or(slices.Compare(a.Revisions, b.Revisions), cmp.Compare(a.keys[0], b.keys[0]))
	})
	return all
}
