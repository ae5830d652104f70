package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var (
	sourcePath        = field.NewPath("spec", "source")
	manifestsFromPath = field.NewPath("spec", "manifestsFrom")
)

// Built is what the references of a revision gave. It is never changed.
type Built struct {
	// Manifests are the source's. One that several renderings have is here once.
	Manifests []json.RawMessage
	// Renderings list positions in Manifests. An artifact has one, and a revision with no source has none.
	Renderings map[ChartInputs][]int
	// Config has a manifest for each of manifestsFrom.
	Config []json.RawMessage
	// Salt goes into each name that is made from secret content, so that the name does not help to guess that.
	Salt string
	// SecretValues is true if a Secret gave values to the chart, which may have put them anywhere.
	SecretValues bool
}

// NotRenderedError is for inputs that a chart has yet to be rendered for.
type NotRenderedError struct{ Inputs ChartInputs }

func (NotRenderedError) Error() string { return "the chart has yet to be rendered for this cluster" }

// origin is where an object is written.
type origin struct {
	// field is nil for the template.
	field *field.Path
	// index is the position in the template.
	index int
	// salt is "" unless the object may hold a secret that is not in the FleetRollout.
	salt string
}

func (o origin) String() string {
	if o.field == nil {
		return manifestsPath.Index(o.index).String()
	}
	return o.field.String()
}

// referenced has the objects of a revision with references, from which each cluster's are put together.
type referenced struct {
	// fixed are those of manifestsFrom and of the template.
	fixed []object
	// pool are the source's, in the order of Built.Manifests.
	pool       []object
	renderings map[ChartInputs][]int
}

// ParseBuilt is Parse for a revision with references. Until With is given a cluster's inputs, the content has every object that any
// rendering has. It takes nil for a revision with no references.
func ParseBuilt(revision *v1alpha1.FleetRevision, built *Built) (*Content, error) {
	if built == nil || revision.Spec.References == nil {
		return Parse(revision)
	}
	c := newContent(revision)
	var err error
	c.referenced, err = parseReferenced(&revision.Spec, built)
	if err != nil {
		return nil, err
	}
	fromSource := c.referenced.everyObject()
	if positions, forAll := built.Renderings[""]; forAll {
		// No later check would see an object that it has twice.
		fromSource = c.referenced.at(positions)
	}
	c.objects = c.referenced.with(fromSource)
	if len(c.objects) == 0 {
		return nil, field.Required(manifestsPath, "a ManifestWork needs at least one manifest")
	}
	c.spec.Releases, err = withDefaults(c.spec.Releases, c.spec.References.ReleaseDefaults, c.objects, c.noSuchManifest())
	if err != nil {
		return nil, err
	}
	if err := c.check(); err != nil {
		return nil, c.placed(err)
	}
	return c, nil
}

func parseReferenced(spec *v1alpha1.FleetRevisionSpec, built *Built) (*referenced, error) {
	var all []object
	add := func(raw []byte, from origin, secret bool) error {
		o, err := parse(raw)
		if err != nil {
			return fmt.Errorf("%s: %w", from, invalidManifest("is not a Kubernetes object with apiVersion and kind"))
		}
		o.origin = from
		if secret || from.field != nil && o.GroupKind == secretKind {
			o.origin.salt = built.Salt
		}
		all = append(all, o)
		return nil
	}
	var err error
	for i, raw := range built.Config {
		err = errors.Join(err, add(raw, origin{field: manifestsFromPath.Index(i)}, false))
	}
	for i, manifest := range spec.ManifestWorkTemplate.Workload.Manifests {
		err = errors.Join(err, add(manifest.Raw, origin{index: i}, false))
	}
	fixed := len(all)
	for _, raw := range built.Manifests {
		err = errors.Join(err, add(raw, origin{field: sourcePath}, built.SecretValues))
	}
	if err != nil {
		return nil, err
	}
	// A CRD of the source can decide whether an object of the template takes a namespace.
	err = errors.Join(slimCRDs(all), inNamespace(all, spec.TargetNamespace))
	return &referenced{fixed: all[:fixed], pool: all[fixed:], renderings: built.Renderings}, err
}

// everyObject returns the first version of each that the source has.
func (r *referenced) everyObject() (objects []object) {
	seen := map[key]bool{}
	for _, o := range r.pool {
		if !seen[o.key] {
			seen[o.key] = true
			objects = append(objects, o)
		}
	}
	return objects
}

func (r *referenced) at(positions []int) []object {
	objects := make([]object, len(positions))
	for i, position := range positions {
		objects[i] = r.pool[position]
	}
	return objects
}

// with adds the fixed objects to some of the source's. Namespaces go first, since OCM applies in order.
func (r *referenced) with(fromSource []object) []object {
	objects := slices.Concat(r.fixed, fromSource)
	rank := map[bool]int{false: 1}
	slices.SortStableFunc(objects, func(a, b object) int { return rank[a.GroupKind == namespaceKind] - rank[b.GroupKind == namespaceKind] })
	return objects
}

// renderedFor returns a copy that has the chart's objects for some inputs, and releases only those. It has yet to be checked.
func (c *Content) renderedFor(inputs string) (*Content, error) {
	own := c.clone()
	if !c.overrides.forChart {
		return own, nil
	}
	chartInputs := c.overrides.ChartInputs(inputs)
	positions, found := c.referenced.renderings[chartInputs]
	if !found {
		return nil, NotRenderedError{Inputs: chartInputs}
	}
	own.objects = c.referenced.with(c.referenced.at(positions))
	own.reindex()
	own.spec.Releases = slices.DeleteFunc(slices.Clone(c.spec.Releases), func(release v1alpha1.Release) bool {
		_, present := own.find(keyOf(release.WorkloadRef))
		return !present
	})
	return own, nil
}

// Rendered returns the inputs that its source has been built for.
func (b *Built) Rendered() []ChartInputs { return slices.Sorted(maps.Keys(b.Renderings)) }

// Rendering returns the source's manifests for some inputs, or nil.
func (b *Built) Rendering(inputs ChartInputs) (manifests []json.RawMessage) {
	for _, position := range b.Renderings[inputs] {
		manifests = append(manifests, b.Manifests[position])
	}
	return manifests
}

// placed names the place where the object of a ManifestError is written. With references, its position does not tell that.
func (c *Content) placed(err error) error {
	mistake, isOfManifest := errors.AsType[ManifestError](err)
	if !isOfManifest || c.referenced == nil {
		return err
	}
	o := c.objects[mistake.Index]
	first := slices.IndexFunc(c.objects, func(other object) bool { return other.key == o.key })
	switch {
	case first < mistake.Index && o.origin.field == sourcePath && c.objects[first].origin.field == sourcePath:
		return fmt.Errorf("%s has %s twice; keep one of them", sourcePath, o.title())
	case first < mistake.Index:
		return fmt.Errorf("%s is in both %s and %s; keep one of them", o.title(), c.objects[first].origin, o.origin)
	case o.origin.field == nil:
		return ManifestError{Index: o.origin.index, Err: mistake.Err}
	default:
		return fmt.Errorf("%s: %s: %w", o.origin, o.title(), mistake.Err)
	}
}

func (c *Content) noSuchManifest() string {
	if c.referenced == nil {
		return notInTemplate
	}
	return "the rollout has no such manifest for any of its clusters"
}

// ReleasesUnder returns the releases that a spec would give the content's workloads, whatever revision that spec is of.
func (c *Content) ReleasesUnder(spec *v1alpha1.FleetRolloutSpec) ([]v1alpha1.Release, error) {
	return withDefaults(spec.Releases, spec.ReleaseDefaults, c.objects, c.noSuchManifest())
}

// Releases returns the revision's own, as it was stored.
func (c *Content) Releases() []v1alpha1.Release { return c.spec.Releases }

// ClaimsOfBuilt is ClaimsOf with references.
func ClaimsOfBuilt(spec *v1alpha1.FleetRevisionSpec, built *Built) Claims {
	parsed, err := parseReferenced(spec, built)
	if err != nil {
		return nil
	}
	return (&Content{objects: parsed.with(parsed.everyObject()), configs: spec.ManifestWorkTemplate.ManifestConfigs}).Claims()
}
