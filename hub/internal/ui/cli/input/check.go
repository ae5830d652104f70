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
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/document"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/manifests"
)

// Scheme has the kinds that the CLI knows.
var Scheme = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(
		clientgoscheme.AddToScheme(scheme),
		v1alpha1.AddToScheme(scheme),
		clusterv1.Install(scheme),
		clusterv1beta1.Install(scheme),
		clusterv1beta2.Install(scheme),
		workv1alpha1.Install(scheme),
		addonv1alpha1.Install(scheme),
	))
	return scheme
})

// Typed returns the document as its Go type, or nil if the CLI knows none. It refuses a misspelled kind, and a field
// that the type lacks. One of Fleetwave's own kinds also gets the defaults of its CRD, and is held to its rules.
func Typed(d document.Document) (runtime.Object, error) {
	kind := d.GroupVersionKind()
	content := d.DeepCopy()
	typed, err := Scheme().New(kind)
	if err != nil {
		return nil, checkUnknownKind(d)
	}
	if kind.Group == v1alpha1.GroupVersion.Group {
		delete(content.Object, "status")
		if err := admit(document.Document{Unstructured: content}); err != nil {
			return nil, d.Errorf("%w", err)
		}
	}
	raw, err := content.MarshalJSON()
	if err != nil {
		return nil, d.Errorf("%w", err)
	}
	unknown, err := strictjson.UnmarshalStrict(raw, typed)
	if err := errors.Join(append(unknown, err)...); err != nil {
		return nil, d.Errorf("%w", err)
	}
	return typed, nil
}

// schemaOf reads the schema of one of Fleetwave's kinds from its CRD.
func schemaOf(kind string) (*apiextensions.JSONSchemaProps, error) {
	raw, err := manifests.Files.ReadFile("chart/files/crds/fleetwave.io_" + render.Plural(kind) + ".yaml")
	if err != nil {
		return nil, err
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal(raw, &crd); err != nil {
		return nil, err
	}
	props := &apiextensions.JSONSchemaProps{}
	err = apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(crd.Spec.Versions[0].Schema.OpenAPIV3Schema, props, nil)
	return props, err
}

// admit does to a document what the API server does to a new object.
func admit(d document.Document) error {
	props, err := schemaOf(d.GetKind())
	if err != nil {
		return err
	}
	schema, err := structuralschema.NewStructural(props)
	if err != nil {
		return err
	}
	validator, _, err := validation.NewSchemaValidator(props)
	if err != nil {
		return err
	}

	unknown := pruning.PruneWithOptions(d.Object, schema, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	if len(unknown) > 0 {
		return fmt.Errorf("unknown field %s", strings.Join(unknown, ", "))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(d.Object, schema)
	defaulting.Default(d.Object, schema)
	problems := validation.ValidateCustomResource(nil, d.Object, validator)
	problems = append(problems, listtype.ValidateListSetsAndMaps(nil, schema, d.Object)...)
	for _, message := range apivalidation.NameIsDNSSubdomain(d.GetName()+d.GetGenerateName(), d.GetName() == "") {
		problems = append(problems, field.Invalid(field.NewPath("metadata", "name"), d.GetName(), message))
	}
	if len(problems) == 0 {
		rules := cel.NewValidator(schema, true, celconfig.PerCallLimit)
		problems, _ = rules.Validate(context.Background(), nil, schema, d.Object, nil, celconfig.RuntimeCELCostBudget)
	}
	return problems.ToAggregate()
}
