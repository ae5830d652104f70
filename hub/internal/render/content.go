package render

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var (
	templatePath  = field.NewPath("spec", "manifestWorkTemplate")
	manifestsPath = templatePath.Child("workload", "manifests")
)

// Content is a parsed revision.
type Content struct {
	name    string
	spec    v1alpha1.FleetRevisionSpec
	objects []object
	index   map[key]int
}

// Parse checks a revision for what the CRD cannot. An error names the field of the FleetRollout.
func Parse(revision *v1alpha1.FleetRevision) (*Content, error) {
	c := &Content{name: revision.Name, spec: revision.Spec, index: map[key]int{}}
	manifests := c.spec.ManifestWorkTemplate.Workload.Manifests
	if len(manifests) == 0 {
		return nil, field.Required(manifestsPath, "a ManifestWork needs at least one manifest")
	}
	if err := checkSize(manifests, ""); err != nil {
		return nil, err
	}
	for i, manifest := range manifests {
		if err := c.add(manifest, manifestsPath.Index(i)); err != nil {
			return nil, err
		}
	}
	released := map[key]bool{}
	for i, release := range c.spec.Releases {
		path := field.NewPath("spec", "releases").Index(i).Child("workloadRef")
		k := keyOf(release.WorkloadRef)
		position, found := c.index[k]
		if !found {
			return nil, field.Invalid(path, release.WorkloadRef.String(), "spec.manifestWorkTemplate has no such manifest")
		}
		if released[k] {
			return nil, field.Duplicate(path, release.WorkloadRef.String())
		}
		released[k] = true
		if err := checkWorkload(c.objects[position], release.WorkloadRef, manifestsPath.Index(position)); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Content) add(manifest workv1.Manifest, path *field.Path) error {
	o, err := parse(manifest.Raw)
	if err != nil {
		return field.Invalid(path, field.OmitValueType{}, "is not a Kubernetes object with apiVersion and kind")
	}
	_, repeated := c.index[o.key]
	// GetAnnotations would hide this error and every annotation with it, and the stamp would then replace them all.
	_, _, badAnnotations := unstructured.NestedNullCoercingStringMap(o.content.Object, "metadata", "annotations")
	switch _, isWorkload := healthRules[o.GroupKind]; {
	case o.content.IsList():
		return field.Invalid(path.Child("kind"), o.Kind, "list its items as manifests of their own")
	case o.name == "" || o.content.GetGenerateName() != "":
		return field.Required(path.Child("metadata", "name"), "OCM needs a fixed name, and no generateName")
	case badAnnotations != nil:
		return field.Invalid(path.Child("metadata", "annotations"), field.OmitValueType{}, "every value must be a string; put numbers, true and false in quotes")
	case repeated:
		return field.Duplicate(path, fmt.Sprintf("%s %s/%s", o.Kind, o.namespace, o.name))
	case isWorkload && o.namespace == "":
		return field.Required(path.Child("metadata", "namespace"), "OCM has no default namespace")
	case o.isFleetRelease():
		return field.Forbidden(path.Child("spec", "fleet"), "only the hub sets it; use spec.releases")
	}
	c.index[o.key] = len(c.objects)
	c.objects = append(c.objects, o)
	return nil
}

// Workloads returns the workloads that the revision releases.
func (c *Content) Workloads() []v1alpha1.WorkloadReference {
	refs := make([]v1alpha1.WorkloadReference, len(c.spec.Releases))
	for i, release := range c.spec.Releases {
		refs[i] = release.WorkloadRef
	}
	return refs
}

func (c *Content) find(k key) (object, bool) {
	if c == nil {
		return object{}, false
	}
	i, found := c.index[k]
	if !found {
		return object{}, false
	}
	return c.objects[i], true
}

// MaxManifestBytes is what OCM's webhook allows the manifests of one ManifestWork to total.
const MaxManifestBytes = 512_000

func checkSize(manifests []workv1.Manifest, counting string) error {
	size := 0
	for i := range manifests {
		size += manifests[i].Size()
	}
	if size > MaxManifestBytes {
		return field.Invalid(manifestsPath, field.OmitValueType{}, fmt.Sprintf(
			"they come to %d bytes%s, and a ManifestWork takes %d; split the FleetRollout", size, counting, MaxManifestBytes))
	}
	return nil
}
