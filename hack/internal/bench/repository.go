package bench

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing/fstest"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// The chart has the template's two objects. Half of the rest of its 2 MB is CRDs with many fields, and half is ConfigMaps.
const (
	chartName      = "stack"
	chartCRDs      = 4
	fieldsPerCRD   = 1400
	chartConfigs   = 100
	wordsPerConfig = 1500
	chartObjects   = 2 + chartCRDs + chartConfigs
)

func chartVersion(tag string) string { return strings.TrimPrefix(tag, "v") + ".0.0" }

func chartSource(repository, tag string) *v1alpha1.Source {
	return &v1alpha1.Source{Helm: &v1alpha1.HelmSource{Repository: repository, Chart: chartName, Version: chartVersion(tag)}}
}

// chartRepository returns the files of one that has a version for each tag.
func chartRepository(tags ...string) (fstest.MapFS, error) {
	files := fstest.MapFS{}
	index := "apiVersion: v1\nentries:\n  " + chartName + ":\n"
	for _, tag := range tags {
		archive, err := packChart(tag)
		if err != nil {
			return nil, err
		}
		files[tag+".tgz"] = &fstest.MapFile{Data: archive}
		index += fmt.Sprintf("  - {name: %s, version: %s, urls: [%s.tgz]}\n", chartName, chartVersion(tag), tag)
	}
	files["index.yaml"] = &fstest.MapFile{Data: []byte(index)}
	return files, nil
}

func packChart(tag string) ([]byte, error) {
	files := fstest.MapFS{chartName + "/Chart.yaml": {
		Data: fmt.Appendf(nil, "{apiVersion: v2, name: %s, version: %s}", chartName, chartVersion(tag)), Mode: 0o644,
	}}
	for i, object := range chartContent(tag) {
		// Most charts label every object so, and each version then changes them all.
		object.SetLabels(map[string]string{"helm.sh/chart": "{{.Chart.Name}}-{{.Chart.Version}}"})
		manifest, err := yaml.Marshal(object)
		if err != nil {
			return nil, err
		}
		files[fmt.Sprintf("%s/templates/%03d.yaml", chartName, i)] = &fstest.MapFile{Data: manifest, Mode: 0o644}
	}
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	packed := tar.NewWriter(zipped)
	err := errors.Join(packed.AddFS(files), packed.Close(), zipped.Close())
	return archive.Bytes(), err
}

func chartContent(tag string) (objects []client.Object) {
	for _, manifest := range template("web0", tag, false).Workload.Manifests {
		objects = append(objects, manifest.Object.(client.Object))
	}
	random := rand.New(rand.NewPCG(1, 1))
	prose := func(words int) string {
		var text strings.Builder
		for range words {
			fmt.Fprintf(&text, "w%05d ", random.IntN(5000))
		}
		return strings.TrimSpace(text.String())
	}
	for i := range chartCRDs {
		schema := &apiextensionsv1.JSONSchemaProps{Type: "object", Properties: map[string]apiextensionsv1.JSONSchemaProps{}}
		for field := range fieldsPerCRD {
			schema.Properties[fmt.Sprint("field", field)] = apiextensionsv1.JSONSchemaProps{Type: "string", Description: prose(20)}
		}
		names := apiextensionsv1.CustomResourceDefinitionNames{Kind: fmt.Sprint("Thing", i), Plural: fmt.Sprint("things", i)}
		objects = append(objects, &apiextensionsv1.CustomResourceDefinition{
			TypeMeta:   metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"},
			ObjectMeta: metav1.ObjectMeta{Name: names.Plural + ".example.com"},
			Spec: apiextensionsv1.CustomResourceDefinitionSpec{
				Group: "example.com", Scope: apiextensionsv1.NamespaceScoped, Names: names,
				Versions: []apiextensionsv1.CustomResourceDefinitionVersion{
					{Name: "v1", Served: true, Storage: true, Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: schema}},
				},
			},
		})
	}
	for i := range chartConfigs {
		objects = append(objects, &corev1.ConfigMap{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: named(fmt.Sprint("dashboard", i)),
			Data: map[string]string{"text": prose(wordsPerConfig)},
		})
	}
	return objects
}
