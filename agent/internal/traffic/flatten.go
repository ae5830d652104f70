package traffic

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Split is one release's part in a route, flattened to Services.
type Split struct {
	// Service is the user's, whose backends are split.
	Service string `json:"service"`
	// Backends add up to 100, oldest first.
	Backends []Backend `json:"backends"`
	// Tags are those that the route serves.
	Tags []Tag `json:"tags,omitempty"`
	// TaggedRules are the named rules that they may copy.
	TaggedRules []string `json:"taggedRules,omitempty"`
}

// Valid reports whether a stored split can be rendered without taking a rule's every backend away.
func (s Split) Valid() bool {
	var sum int64
	for _, backend := range s.Backends {
		sum += int64(backend.Percent)
		if backend.Percent < 0 {
			return false
		}
	}
	return sum == 100
}

// Backend is a revision's Service and its share.
type Backend struct {
	Service string `json:"service"`
	Percent int32  `json:"percent"`
}

// Tag is a header value, and the revision's Service that it reaches.
type Tag struct {
	Name    string `json:"name"`
	Service string `json:"service"`
}

// Flatten turns groups into a split, which is nil if there are none. A ClusterLocal tag is no part of the route.
func Flatten(status v1alpha1.TrafficStatus, spec v1alpha1.Traffic) *Split {
	if len(status.Groups) == 0 {
		return nil
	}
	split := &Split{Service: status.Service, TaggedRules: spec.TaggedRules}
	for _, g := range status.Groups {
		external := slices.ContainsFunc(spec.Tags, func(tag v1alpha1.TrafficTag) bool {
			return tag.Name == g.Tag && tag.Visibility != v1alpha1.TagClusterLocal
		})
		for _, revision := range g.Revisions {
			if service := RevisionService(status.Service, revision.Name); g.Tag == "" {
				split.Backends = append(split.Backends, Backend{Service: service, Percent: revision.Percent})
			} else if external {
				split.Tags = append(split.Tags, Tag{Name: g.Tag, Service: service})
			}
		}
	}
	return split
}

// revisionPrefix is how the names of a Service's revisions begin, and no other's.
func revisionPrefix(service string) string {
	const readable = 44
	return strings.TrimRight(service[:min(len(service), readable)], "-") + "-fw" + digest(service)[:4] + "-"
}

// RevisionService names the Service that selects only one revision's pods.
func RevisionService(service, revision string) string {
	return revisionPrefix(service) + digest(revision)[:10]
}

// TagService names a tag's Service.
func TagService(service, tag string) string { return service + "-" + tag }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
