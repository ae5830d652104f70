package input

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/manifests"
)

// Scheme has the kinds that the CLI knows.
var Scheme = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme), clusterv1.Install(scheme), clusterv1beta1.Install(scheme),
		workv1alpha1.Install(scheme), addonv1alpha1.Install(scheme)))
	return scheme
})

// Typed returns the document as its Go type, or nil if the CLI knows none. It refuses a field that the type lacks. One of
// Fleetwave's own kinds also gets the defaults of its CRD, and is held to its rules.
func (d Document) Typed() (runtime.Object, error) {
	kind, content := d.GroupVersionKind(), d.DeepCopy()
	typed, err := Scheme().New(kind)
	switch ours := kind.Group == v1alpha1.GroupVersion.Group; {
	case runtime.IsNotRegisteredError(err) && !ours:
		return nil, nil
	case err != nil:
		return nil, d.Errorf("%s has no such kind", d.GetAPIVersion())
	case ours:
		delete(content.Object, "status")
		if err := admit(Document{Unstructured: content}); err != nil {
			return nil, d.Errorf("%w", err)
		}
	}
	raw, err := content.MarshalJSON()
	var unknown []error
	if err == nil {
		unknown, err = strictjson.UnmarshalStrict(raw, typed)
	}
	if err = errors.Join(append(unknown, err)...); err != nil {
		return nil, d.Errorf("%w", err)
	}
	return typed, nil
}

// admit does to a document what the API server does to a new object.
func admit(d Document) error {
	var crd apiextensionsv1.CustomResourceDefinition
	var props apiextensions.JSONSchemaProps
	raw, err := manifests.Files.ReadFile("chart/files/crds/fleetwave.io_" + render.Plural(d.GetKind()) + ".yaml")
	if err = errors.Join(err, yaml.Unmarshal(raw, &crd)); err != nil {
		return err
	}
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, &props, nil); err != nil {
		return err
	}
	schema, schemaErr := structuralschema.NewStructural(&props)
	validator, _, err := validation.NewSchemaValidator(&props)
	if err = errors.Join(schemaErr, err); err != nil {
		return err
	}

	if unknown := pruning.PruneWithOptions(d.Object, schema, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}); len(unknown) > 0 {
		return fmt.Errorf("unknown field %s", strings.Join(unknown, ", "))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(d.Object, schema)
	defaulting.Default(d.Object, schema)
	problems := append(validation.ValidateCustomResource(nil, d.Object, validator), listtype.ValidateListSetsAndMaps(nil, schema, d.Object)...)
	for _, message := range apivalidation.NameIsDNSSubdomain(d.GetName()+d.GetGenerateName(), d.GetName() == "") {
		problems = append(problems, field.Invalid(field.NewPath("metadata", "name"), d.GetName(), message))
	}
	if len(problems) == 0 {
		problems, _ = cel.NewValidator(schema, true, celconfig.PerCallLimit).Validate(context.Background(), nil, schema, d.Object, nil, celconfig.RuntimeCELCostBudget)
	}
	return problems.ToAggregate()
}
