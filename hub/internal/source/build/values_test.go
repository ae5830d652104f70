package build_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/build"
)

func TestTheSchemasOfAChartAndItsSubchartsCount(t *testing.T) {
	content := files{
		"templates/a.yaml": configMap("a"),
		"values.schema.json": `{"$schema": "http://json-schema.org/draft-07/schema#", "definitions": {"count": {"minimum": 1}},
			"properties": {"replicas": {"$ref": "#/definitions/count"}, "free": {"$ref": "urn:example:free"}}}`,
		"charts/db/Chart.yaml":         chartFile("db"),
		"charts/db/values.schema.json": `{"required": ["size"]}`,
	}
	rendered(t, content, plain("{replicas: 1, free: 1, db: {size: 1}}"))
	_, err := render(t, content, plain("replicas: 0"))
	NewWithT(t).Expect(err).To(beFault(source.InvalidValues, "db: missing property 'size'; replicas: minimum: got 0, want 1"))
}

// countingServer answers every request with the same text.
func countingServer(t *testing.T, text string) (host string, requests *atomic.Int32) {
	requests = &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, text)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), requests
}

func fileWith(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "outside.json")
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

func TestASchemaReachesNeitherTheNetworkNorAFile(t *testing.T) {
	g := NewWithT(t)
	host, requests := countingServer(t, "{}")
	path := fileWith(t, "{}")
	for _, schema := range []string{
		`{"$ref": "http://user:hunter2@` + host + `/a.json?token=hunter2"}`,
		`{"$schema": "http://` + host + `/meta.json"}`,
		`{"$id": "http://` + host + `/", "$ref": "a.json"}`,
		`{"$ref": "file://` + path + `"}`,
		`{"$ref": "` + path + `"}`,
	} {
		_, err := render(t, files{"charts/db/Chart.yaml": chartFile("db"), "charts/db/values.schema.json": schema})
		g.Expect(err).To(beFault(source.ReachesOut, "shop/charts/db/values.schema.json refers to"), schema)
		g.Expect(err.Error()).NotTo(ContainSubstring("hunter2"))
	}
	g.Expect(requests.Load()).To(BeZero())
}

func TestNoFaultShowsAValueIfALayerIsSecret(t *testing.T) {
	const file, values = "templates/a.yaml", "password: hunter2"
	const failed, invalid = source.BuildFailed, source.InvalidValues
	const named = "{{ .Values.password }}"
	shows := Or(ContainSubstring("hunter2"), ContainSubstring(base64.StdEncoding.EncodeToString([]byte("hunter2"))))
	for name, c := range map[string]struct {
		content files
		values  string
		cause   source.Cause
		place   string
	}{
		"fail":     {files{file: "\n{{ fail (b64enc .Values.password) }}"}, values, failed, "at shop/templates/a.yaml:2:"},
		"function": {files{file: "\n{{ mustToDate `2006` .Values.password }}"}, values, failed, "at shop/templates/a.yaml:2:"},
		"include":  {files{file: "\n{{ include .Values.password . }}"}, values, failed, "at shop/templates/a.yaml:2:"},
		"tpl":      {files{file: "\n{{ tpl .Values.password . }}"}, "password: '{{ hunter2 }}'", failed, "at shop/templates/a.yaml:2:"},
		"output":   {files{file: "a: *" + named}, values, failed, "shop/templates/a.yaml"},
		"name":     {files{file: configMap(named) + "---\n" + configMap(named, "a: b")}, values, failed, "shop/templates/a.yaml"},
		"layer":    {files{}, "a: *hunter2", invalid, "values: "},
		"subchart": {files{"charts/db/Chart.yaml": chartFile("db")}, "db: hunter2", invalid, "must hold a map"},
		"schema": {
			files{"values.schema.json": `{"properties": {"password": {"pattern": "^x"}}}`}, values, invalid, "password: breaks the rule pattern",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			_, err := render(t, c.content, plain(c.values))
			g.Expect(err).To(MatchError(shows), "with no secret layer")
			_, err = render(t, c.content, plain(c.values), build.Layer{Secret: true})
			g.Expect(err).To(beFault(c.cause, c.place))
			g.Expect(err.Error()).NotTo(shows)
		})
	}
}

func TestBrokenYAMLHasItsLineThoughALayerIsSecret(t *testing.T) {
	g := NewWithT(t)
	const broken = "a: b\nc: d: e"
	_, err := render(t, files{}, build.Layer{Name: "Secret keys", Data: []byte(broken), Secret: true})
	g.Expect(err).To(beFault(source.InvalidValues, "Secret keys: ", "line 2"))
	_, err = render(t, files{"templates/a.yaml": broken}, build.Layer{Secret: true})
	g.Expect(err).To(beFault(source.BuildFailed, "shop/templates/a.yaml", "line 2"))
	_, err = render(t, files{"templates/a.yaml": "\n{{ if }}"}, build.Layer{Secret: true})
	g.Expect(err).To(beFault(source.BuildFailed, "shop/templates/a.yaml:2"))
}

func TestNoNoteShowsAValueIfALayerIsSecret(t *testing.T) {
	g := NewWithT(t)
	content := files{
		"templates/a.yaml":    configMap("a"),
		"templates/test.yaml": configMap("{{ .Values.password }}, annotations: {helm.sh/hook: test}"),
	}
	values := plain("password: hunter2")
	g.Expect(rendered(t, content, values).Notes).To(ConsistOf(ContainSubstring("hunter2")))
	values.Secret = true
	g.Expect(rendered(t, content, values).Notes).To(ConsistOf(Not(ContainSubstring("hunter2"))))
}
