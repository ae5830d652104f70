package render

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Claim is what a revision or a work wants of one object.
type Claim struct {
	// Name is its kind and name, as in "Service shop/web".
	Name string
	// Content is equal for two claims that want the same.
	Content [sha256.Size]byte
	// Neutral is true if no content can be at odds with it: a bare Namespace, and an object that is named for its content.
	Neutral bool
	// CreateOnly is true if the user has asked that it never be changed.
	CreateOnly bool
	// Manager is the field manager, if the user has asked for server-side apply.
	Manager string
	// Workload is true if it has pods, and Released if an agent moves those.
	Workload, Released bool
	// Job is true for one. It runs if the cluster has none of its name.
	Job bool
	// Timed is true if it is sent only at an install or an upgrade.
	Timed bool

	// Kept and Orphaned are for the claims of a work. They say that its revision no longer has the object, and that the
	// work does not own it.
	Kept, Orphaned bool
	// Position is that among the work's manifests.
	Position int
}

// Claims are by an ID that every rollout has for the same object. One that is only read has none, and nor has a BatchRelease.
type Claims map[string]Claim

// Agrees reports whether an object that another claim has sent is as this one wants it.
func (c Claim) Agrees(sent Claim) bool {
	// Two field managers are Kubernetes' own way to share an object.
	byParts := c.Manager != "" && sent.Manager != "" && c.Manager != sent.Manager
	return c.Neutral || c.CreateOnly || byParts || c.Content == sent.Content
}

// claimID overlooks a namespace that the API server would drop.
func (k key) claimID() string {
	if clusterScoped.Has(k.GroupKind.String()) {
		k.namespace = ""
	}
	return k.id()
}

// title leaves out the namespace of an object that has none.
func (k key) title() string {
	if k.namespace == "" || clusterScoped.Has(k.GroupKind.String()) {
		return k.Kind + " " + k.name
	}
	return k.String()
}

// claimTo takes the user's own config for the object.
func (c *Content) claimTo(o object, config workv1.ManifestConfigOption) Claim {
	essence := o.essence()
	if o.hasCount() && c.leavesCount(o) {
		unstructured.RemoveNestedField(essence.Object, countPath...)
	}
	// What was read from JSON can be written as JSON.
	raw, _ := json.Marshal(essence.Object)
	claim := Claim{
		Name:       o.title(),
		Content:    sha256.Sum256(raw),
		Neutral:    o.original() != "" || o.GroupKind == namespaceKind && isBare(essence),
		CreateOnly: strategyOf(config) == workv1.UpdateStrategyTypeCreateOnly,
		Workload:   releasable[o.GroupKind] != nil,
		Job:        o.GroupKind == jobKind,
		Timed:      o.timed(),
	}
	if strategyOf(config) == workv1.UpdateStrategyTypeServerSideApply {
		claim.Manager = workv1.DefaultFieldManager
		if options := config.UpdateStrategy.ServerSideApply; options != nil {
			claim.Manager = cmp.Or(options.FieldManager, claim.Manager)
		}
	}
	return claim
}

// essence leaves out what the hub changes in sending an object, and what tools write of one without meaning anything by it.
func (o object) essence() *unstructured.Unstructured {
	if stripped, err := o.withoutPlaceholders(); err == nil {
		o = stripped
	}
	content := o.content.DeepCopy()
	dropNulls(content.Object)
	delete(content.Object, "status")
	unstructured.RemoveNestedField(content.Object, "metadata", "creationTimestamp")
	unstructured.RemoveNestedField(content.Object, "metadata", "annotations", contentAnnotation)
	if len(content.GetAnnotations()) == 0 {
		content.SetAnnotations(nil)
	}
	if len(content.GetLabels()) == 0 {
		content.SetLabels(nil)
	}
	if clusterScoped.Has(o.GroupKind.String()) {
		content.SetNamespace("")
	}
	return content
}

// isBare is for a Namespace. Kubernetes gives each the label of its name.
func isBare(namespace *unstructured.Unstructured) bool {
	labels := namespace.GetLabels()
	delete(labels, "kubernetes.io/metadata.name")
	return len(labels) == 0 && len(namespace.GetAnnotations()) == 0
}

// Claims returns what a content wants. Unless it is delivered, that has no copy of config and no Job.
func (c *Content) Claims() Claims {
	claims := make(Claims, len(c.objects))
	for _, o := range c.objects {
		config, _ := ConfigFor(o.identifier(), c.configs)
		if strategyOf(config) == workv1.UpdateStrategyTypeReadOnly || o.GroupKind == jobKind && o.original() == "" {
			continue
		}
		claim := c.claimTo(o, config)
		claim.Released = slices.ContainsFunc(c.spec.Releases, func(r v1alpha1.Release) bool { return keyOf(r.WorkloadRef) == o.key })
		claims[o.claimID()] = claim
	}
	return claims
}

// ClaimsOf returns what a template wants, even if the rollout is not valid. It has nothing if the manifests cannot be read.
func ClaimsOf(template workv1.ManifestWorkSpec, targetNamespace string) Claims {
	objects, _ := parseTemplate(template, targetNamespace)
	return (&Content{objects: objects, configs: template.ManifestConfigs}).Claims()
}

// Claims returns what a work has. For an object that the agent writes, that is what its BatchRelease carries.
func (w Work) Claims(resources Resources) Claims {
	objects, released := w.wanted()
	content := &Content{objects: slices.DeleteFunc(slices.Clone(objects), func(o object) bool { return o.content == nil })}
	claims := make(Claims, len(objects))
	for i, o := range objects {
		id := resources.identify(o)
		config, _ := ConfigFor(id, w.Spec.ManifestConfigs)
		kept := i >= len(objects)-w.Kept
		if o.content == nil || o.isFleetRelease() || !kept && strategyOf(config) == workv1.UpdateStrategyTypeReadOnly {
			continue
		}
		claim := content.claimTo(o, usersConfigFor(o, w.Spec.ManifestConfigs))
		claim.Released = released[o.key]
		claim.Kept = kept
		claim.Orphaned = Orphans(w.Spec.DeleteOption, id)
		claim.Position = i
		claims[o.claimID()] = claim
	}
	return claims
}

// usersConfigFor passes over the entry that the hub puts ahead of the user's.
func usersConfigFor(o object, configs []workv1.ManifestConfigOption) workv1.ManifestConfigOption {
	id := o.identifier()
	hubs := slices.IndexFunc(configs, func(config workv1.ManifestConfigOption) bool { return config.ResourceIdentifier == id })
	config, _ := ConfigFor(id, configs[hubs+1:])
	return config
}

// wanted returns an object for each manifest, with those that a BatchRelease carries in place of their baselines. A manifest
// that cannot be read has not been applied either, and gives an object with no content.
func (w Work) wanted() (objects []object, released map[key]bool) {
	carried := map[key]object{}
	released = map[key]bool{}
	for _, manifest := range w.Spec.Workload.Manifests {
		o, _ := parse(manifest.Raw)
		objects = append(objects, o)
		if o.content == nil || !o.isFleetRelease() {
			continue
		}
		var release v1alpha1.BatchRelease
		if json.Unmarshal(o.raw, &release) != nil {
			continue
		}
		released[keyOf(release.Spec.WorkloadRef)] = true
		for _, raw := range manifestsOf(&release.Spec) {
			if inner, err := parse(raw); err == nil {
				carried[inner.key] = inner
			}
		}
	}
	for i, o := range objects {
		if inner, found := carried[o.key]; found {
			objects[i] = inner
		}
	}
	return objects, released
}

func manifestsOf(spec *v1alpha1.BatchReleaseSpec) [][]byte {
	manifests := [][]byte{spec.Workload.Raw}
	if spec.Route != nil {
		manifests = append(manifests, spec.Route.Raw)
	}
	for _, route := range spec.AdditionalRoutes {
		manifests = append(manifests, route.Manifest.Raw)
	}
	return manifests
}

// WorkloadID returns the ID of a workload's claim.
func WorkloadID(ref v1alpha1.WorkloadReference) string { return keyOf(ref).claimID() }
