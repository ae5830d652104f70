package build_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/build"
	"github.com/fleetwave/fleetwave/hub/internal/source/build/server"
)

func TestMain(m *testing.M) {
	server.Main()
	os.Exit(m.Run())
}

type files = map[string]string

func packed(t *testing.T, folder string, content files) source.Archive {
	g := NewWithT(t)
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	entries := tar.NewWriter(zipped)
	for name, text := range content {
		g.Expect(entries.WriteHeader(&tar.Header{Name: folder + name, Size: int64(len(text)), Mode: 0o600})).To(Succeed())
		g.Expect(entries.Write([]byte(text))).To(Equal(len(text)))
	}
	g.Expect(errors.Join(entries.Close(), zipped.Close())).To(Succeed())
	return source.Archive{Data: data.Bytes()}
}

func chartFile(name string) string { return "apiVersion: v2\nversion: 1.0.0\nname: " + name + "\n" }

// shop packs a chart of that name, and gives it a Chart.yaml if it has none.
func shop(t *testing.T, content files) source.Archive {
	if content["Chart.yaml"] == "" {
		content["Chart.yaml"] = chartFile("shop")
	}
	return packed(t, "shop/", content)
}

func release(layers ...build.Layer) build.Release {
	return build.Release{Name: "web", Namespace: "store", KubeVersion: "v1.33.4-gke.100", Values: layers}
}

func plain(values string) build.Layer { return build.Layer{Name: "values", Data: []byte(values)} }

func render(t *testing.T, content files, layers ...build.Layer) (build.Result, error) {
	return build.Builder{}.Chart(t.Context(), shop(t, content), release(layers...))
}

func rendered(t *testing.T, content files, layers ...build.Layer) build.Result {
	t.Helper()
	result, err := render(t, content, layers...)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return result
}

// configMap has a line of data for each argument, from line 5 on.
func configMap(name string, lines ...string) string {
	text := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + " }\ndata:\n"
	for _, line := range lines {
		text += "  " + line + "\n"
	}
	return text
}

func decoded[T any](t *testing.T, manifest json.RawMessage) (object T) {
	NewWithT(t).Expect(json.Unmarshal(manifest, &object)).To(Succeed())
	return object
}

func dataOf(t *testing.T, manifest json.RawMessage) map[string]string {
	return decoded[struct{ Data map[string]string }](t, manifest).Data
}

func names(t *testing.T, result build.Result) (all []string) {
	for _, manifest := range result.Manifests {
		object := decoded[metav1.PartialObjectMetadata](t, manifest)
		all = append(all, object.Kind+" "+object.Name)
	}
	return all
}

func beFault(cause source.Cause, phrases ...string) types.GomegaMatcher {
	all := []types.GomegaMatcher{BeAssignableToTypeOf(&source.Fault{}), HaveField("Cause", cause)}
	for _, phrase := range phrases {
		all = append(all, MatchError(ContainSubstring(phrase)))
	}
	return And(all...)
}
