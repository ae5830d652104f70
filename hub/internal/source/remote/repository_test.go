package remote_test

import (
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/opencontainers/go-digest"

	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/remote"
)

const (
	charts = "https://charts.example.com/stable"
	index  = "charts.example.com/stable/index.yaml"
	tgz    = "charts.example.com/stable/shop.tgz"
)

var downloaded = source.Archive{Digest: digest.FromString(payload).String(), Data: []byte(payload)}

func indexWith(location string) http.Handler {
	return text(fmt.Sprintf("entries:\n  shop:\n  - digest: %s\n    urls:\n    - %s\n    version: 1.2.3\n",
		digest.FromString(payload).Encoded(), location))
}

func (w *world) chart(version string) (source.Archive, error) {
	return w.fetcher.Chart(w.t.Context(), remote.Chart{Repository: charts, Name: "shop", Version: version}, w.access)
}

func TestLoginStaysWithTheRepositorysOwnHost(t *testing.T) {
	for location, loggedIn := range map[string][]string{
		"shop.tgz":           {"charts.example.com"},
		"../stable/shop.tgz": {"charts.example.com"},
		"/stable/shop.tgz":   {"charts.example.com"},
		"https://" + tgz:     {"charts.example.com"},
		"https://charts.example.com:443/open.tgz":  {"charts.example.com", "charts.example.com:443"},
		"https://charts.example.com:8443/open.tgz": {"charts.example.com"},
		"http://charts.example.com:80/open.tgz":    {"charts.example.com"},
		"https://storage.example.com/open.tgz":     {"charts.example.com"},
		"/moved.tgz":                               {"charts.example.com"},
	} {
		w := newWorld(t)
		w.access.Insecure = true
		w.Handle(index, needsLogin(indexWith(location)))
		w.Handle(tgz, needsLogin(text(payload)))
		w.Handle("/open.tgz", text(payload))
		w.Handle("/moved.tgz", redirect("https://charts.example.com:8443/open.tgz"))
		w.Expect(w.chart("1.2.3")).To(Equal(downloaded), location)
		w.Expect(keysOf(&w.loggedIn)).To(ConsistOf(loggedIn), location)
	}
}

func TestFormsOfAnIndex(t *testing.T) {
	const helm = `apiVersion: v1
entries:
  other:
  - urls: [wrong.tgz]
    version: 1.2.3
  shop:
  - annotations:
      changes: |
        shop:
        - version: 1.2.3

    dependencies:
    - name: db
      version: 1.2.3
    urls:
    - wrong.tgz
    version: 1.2.3-rc.1
  - description: 'folded onto a line that looks like a
      # comment'
    urls:
    - shop.tgz
    - wrong.tgz
    version: 1.2.3
  zebra:
  - urls: [wrong.tgz]
    version: 9.9.9
generated: "2020-01-01T00:00:00Z"
`
	for name, body := range map[string]string{
		"Helm's": helm,
		"CRLF":   strings.ReplaceAll(helm, "\n", "\r\n"),
		"indented": "---\nentries: # all\n    empty: []\n# note\n    \"shop\":\n        -\n          version: '1.2.3'\n" +
			"          digest: null\n          urls: [shop.tgz]",
		"flow entry": "entries:\n  shop:\n  - {version: 1.2.3, urls: [shop.tgz], digest: '" + downloaded.Digest + "'}\n",
		"JSON": `{"apiVersion": "v1", "serverInfo": {"a": {"b": []}}, "entries": {"none": null, "other": [{"version": 1}],
			"shop": [null, {"version": "1.2.30"}, {"version": "1.2.3", "urls": ["shop.tgz", "wrong.tgz"]}], "zebra": [{"version": "9.9.9"}]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Handle(index, text(body))
			w.Handle(tgz, text(payload))
			w.Expect(w.chart("1.2.3")).To(Equal(downloaded))
			for _, version := range []string{"9.9.9", "v1.2.3", "1.2"} {
				w.Expect(errorOf(w.chart(version))).To(fault(source.NotFound, "has the chart, but not that version"))
			}
			_, err := w.fetcher.Chart(t.Context(), remote.Chart{Repository: charts + "/", Name: "db", Version: "1.2.3"}, w.access)
			w.Expect(err).To(fault(source.NotFound, "chart db 1.2.3 of "+charts+"/: the index has no chart of that name"))
		})
	}
}

func TestFaultsOfARepository(t *testing.T) {
	good, long := indexWith("shop.tgz?key="+password), strings.Repeat("a", 3<<20)
	for name, c := range map[string]struct {
		index, chart http.Handler
		cause        source.Cause
		phrase       string
	}{
		"no index":        {status(http.StatusNotFound), nil, source.NotFound, index + " answers 404"},
		"refused login":   {status(http.StatusUnauthorized), nil, source.LoginRefused, "401 Unauthorized"},
		"failing":         {status(http.StatusServiceUnavailable), nil, source.Unavailable, "503"},
		"web page":        {text("<html>"), nil, source.InvalidArchive, "not as helm repo index writes it"},
		"broken YAML":     {indexWith("["), nil, source.InvalidArchive, "not as helm repo index writes it"},
		"flow YAML":       {text("entries: {shop: []}"), nil, source.InvalidArchive, "not as helm repo index writes it"},
		"broken JSON":     {text(`{"entries": ]`), nil, source.InvalidArchive, "not as helm repo index writes it"},
		"half an index":   {http.HandlerFunc(breaksOff), nil, source.Unavailable, "broke off"},
		"endless index":   {endless, nil, source.OverLimit, "the index has more than 256 MiB"},
		"long line":       {text(long), nil, source.OverLimit, "too large"},
		"long entry":      {indexWith(long[:300<<10]), nil, source.OverLimit, "too large"},
		"long JSON":       {text(`{"a": "` + long + `"}`), nil, source.OverLimit, "too large"},
		"no address":      {indexWith(""), nil, source.InvalidArchive, "no HTTP address"},
		"in a registry":   {indexWith(shop + ":1.2.3"), nil, source.InvalidArchive, "give its oci:// address"},
		"refused address": {indexWith("https://example.org/shop.tgz"), nil, source.AddressRefused, "example.org is refused"},
		"plain address":   {indexWith("http://" + tgz), nil, source.AddressRefused, "without TLS"},
		"refused move":    {redirect("https://example.org/"), nil, source.AddressRefused, "example.org is refused"},
		"missing chart":   {good, nil, source.NotFound, tgz + " answers 404"},
		"other chart":     {good, text("other"), source.InvalidArchive, "does not match its digest"},
		"endless chart":   {good, endless, source.OverLimit, "the archive has more than 20 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Handle(index, c.index)
			if c.chart != nil {
				w.Handle(tgz, c.chart)
			}
			w.Expect(errorOf(w.chart("1.2.3"))).To(fault(c.cause, c.phrase))
		})
	}
}

func TestLargeIndexIsNeverHeldWhole(t *testing.T) {
	filler := strings.Repeat("word ", 200)
	for name, parts := range map[string][3]string{
		"YAML": {"entries:\n  shop:\n", "  - description: " + filler + "\n    version: 0.1.0\n", "  - urls: [shop.tgz]\n    version: 1.2.3\n"},
		"JSON": {`{"entries": {"other": [`, `{"description": "` + filler + `"},`, `{}], "shop": [{"version": "1.2.3", "urls": ["shop.tgz"]}]}}`},
	} {
		w := newWorld(t)
		block := []byte(strings.Repeat(parts[1], 1000))
		w.HandleFunc(index, func(out http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(out, parts[0])
			for range 50 {
				_, _ = out.Write(block)
			}
			_, _ = io.WriteString(out, parts[2])
		})
		w.Handle(tgz, text(payload))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		w.Expect(w.chart("1.2.3")).To(Equal(downloaded))
		runtime.ReadMemStats(&after)
		t.Logf("%s: %d KiB allocated for an index of %d MiB", name, (after.TotalAlloc-before.TotalAlloc)>>10, 50*len(block)>>20)
		w.Expect(after.TotalAlloc-before.TotalAlloc).To(BeNumerically("<", 10<<20), name)
	}
}
