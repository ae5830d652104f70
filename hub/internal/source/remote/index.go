package remote

import (
	"bufio"
	"bytes"
	"io"

	"github.com/fleetwave/fleetwave/hub/internal/source"
)

const (
	// maxIndexBytes bounds only the download. An index is never in memory whole, where it would take many times its size.
	maxIndexBytes = 256 << 20
	// maxPieceBytes is for what is read at once: a line of YAML, or an entry in JSON.
	maxPieceBytes = 1 << 20
	// maxEntryBytes is for an entry in YAML, whose parser can take 200 bytes for each one.
	maxEntryBytes = 256 << 10
)

var (
	errNoIndex    = source.Faultf(source.InvalidArchive, "index.yaml is not as helm repo index writes it; check the repository's URL")
	errLargeEntry = source.Faultf(source.OverLimit, "an entry of the index is too large; publish the chart with less metadata")
	errNoChart    = source.Faultf(source.NotFound, "the index has no chart of that name; check the name, or publish the chart")
	errNoVersion  = source.Faultf(source.NotFound, "the index has the chart, but not that version; give it as helm search repo shows it")
)

// entry is one version of a chart in an index.
type entry struct {
	Version string `json:"version"`
	Digest  string `json:"digest"`
	// URLs has only the first, as Helm tries no other.
	URLs [1]string `json:"urls"`
}

// findEntry reads an index, in either form that Helm writes, only as far as the chart's version.
func findEntry(index io.Reader, chart Chart) (*entry, error) {
	buffered := bufio.NewReaderSize(index, 64<<10)
	start, err := buffered.Peek(64)
	if err != nil && err != io.EOF {
		return nil, err
	}
	if bytes.HasPrefix(bytes.TrimSpace(start), []byte("{")) {
		return findInJSON(buffered, chart)
	}
	return findInYAML(buffered, chart)
}
