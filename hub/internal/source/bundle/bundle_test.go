package bundle_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
)

func manifests(names ...string) (all []json.RawMessage) {
	for _, name := range names {
		all = append(all, fmt.Appendf(nil, `{"name":%q}`, name))
	}
	return all
}

func zipped(t *testing.T, text string) []byte {
	var data bytes.Buffer
	writer := gzip.NewWriter(&data)
	NewWithT(t).Expect(writer.Write([]byte(text))).To(Equal(len(text)))
	NewWithT(t).Expect(writer.Close()).To(Succeed())
	return data.Bytes()
}

// These texts are what hubs have stored, so they must not change.
func TestTheStoredFormOpens(t *testing.T) {
	g := NewWithT(t)
	first := zipped(t, `{"specHash":"s","values":"v","config":"c","digest":"sha256:1","salt":"x","secretValues":true,"hidden":["h"],
		"notes":["n"],"generated":[{"object":"Secret a","path":"data.b","value":"Kept"}]}
		{"manifests":[{"name":"a"},{"name":"b"}],"renderings":{"kube=v1":[0,1]},"config":[{"name":"config"}]}`)
	second := zipped(t, `{"salt":"x"} {"manifests":[{"name":"c"}],"renderings":{"kube=v2":[0,2]}}`)
	third := zipped(t, `{"salt":"x"} {"manifests":[{"name":"d"}],"renderings":{"kube=v3":[2,1],"kube=v1":[2]}}`)
	b, err := bundle.Open(first, second, third)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(fmt.Sprint(b.Head)).To(Equal("{s v c sha256:1 x true [h] [n] [{Secret a data.b Kept}]}"))
	built, err := b.Built()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(built.Config).To(Equal(manifests("config")))
	g.Expect(built.Rendering("kube=v1")).To(Equal(manifests("a", "b")), "a later pack changes no rendering")
	g.Expect(built.Rendering("kube=v2")).To(Equal(manifests("a", "c")))
	g.Expect(built.Rendering("kube=v3")).To(Equal(manifests("d", "b")))

	g.Expect(bundle.DecodeChart(zipped(t, `{"archive":"YQ==","valuesFrom":[{"name":"n","data":"Yg==","secret":true}]}`))).To(
		Equal(&bundle.Chart{Archive: []byte("a"), ValuesFrom: []bundle.Values{{Name: "n", Data: []byte("b"), Secret: true}}}))
}

func TestRenderingsShareTheirManifestsAcrossPacks(t *testing.T) {
	g := NewWithT(t)
	// JSON is stored with that character escaped.
	shared := "<shared>"
	draft := bundle.NewDraft()
	g.Expect(draft.Add("one", manifests(shared, "1"))).To(Succeed())
	g.Expect(draft.Add("two", manifests("2", shared))).To(Succeed())
	b, err := draft.Bundle(bundle.Head{Salt: "x"}, nil)
	g.Expect(err).NotTo(HaveOccurred())
	for _, name := range []string{"3", "4"} {
		draft, err = b.Draft()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(draft.Add(render.ChartInputs(name), manifests(shared, name))).To(Succeed())
		pack, err := draft.Pack(b.Salt)
		g.Expect(err).NotTo(HaveOccurred())
		b = b.With(pack)
	}
	built, err := b.Built()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(built.Manifests).To(HaveLen(5))
	g.Expect(built.Rendering("4")).To(HaveExactElements(MatchJSON(`{"name":"<shared>"}`), MatchJSON(`{"name":"4"}`)))
}

func TestADraftRefusesWhatIsPastItsLimit(t *testing.T) {
	g := NewWithT(t)
	draft, large := bundle.NewDraft(), strings.Repeat("x", bundle.MaxBytes/2)
	g.Expect(draft.Add("one", manifests(large))).To(Succeed())
	g.Expect(draft.Add("two", manifests(large+"y"))).To(HaveField("Cause", source.OverLimit))
}
