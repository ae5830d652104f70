package remote

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
)

// yamlSearch cuts an index into entries by its indentation, since no YAML parser streams. It parses only those that can be the right one.
//
//	entries:
//	  shop:               <- chartIndent
//	  - version: 1.2.3    <- entryIndent, which is that or more
//	    urls:
//	    - shop-1.2.3.tgz
type yamlSearch struct {
	chart                    Chart
	inEntries, inChart       bool
	chartIndent, entryIndent int
	// text has the lines of the present entry.
	text []byte

	found *entry
	// lack is what to say if nothing is found.
	lack error
}

func findInYAML(index io.Reader, chart Chart) (*entry, error) {
	s := yamlSearch{chart: chart, lack: errNoIndex}
	lines := bufio.NewScanner(index)
	lines.Buffer(nil, maxPieceBytes)
	for s.found == nil && lines.Scan() {
		s.take(lines.Bytes())
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, errLargeEntry
	}
	if lines.Err() != nil {
		return nil, lines.Err()
	}
	if s.found == nil {
		s.endEntry()
	}
	if s.found == nil {
		return nil, s.lack
	}
	return s.found, nil
}

func (s *yamlSearch) take(line []byte) {
	content := bytes.TrimLeft(line, " ")
	indent := len(line) - len(content)
	isItem := bytes.HasPrefix(content, []byte("- ")) || string(content) == "-"
	switch {
	case len(content) == 0 || content[0] == '#':
	case indent == 0:
		s.endEntry()
		s.inChart = false
		s.inEntries = s.opens(content, "entries", errNoChart)
	case s.inEntries && !isItem && (s.chartIndent == 0 || indent == s.chartIndent):
		s.endEntry()
		s.chartIndent, s.entryIndent = indent, 0
		s.inChart = s.opens(content, s.chart.Name, errNoVersion)
	case s.inChart && isItem && (s.entryIndent == 0 || indent == s.entryIndent):
		s.endEntry()
		s.entryIndent = indent
	}
	if s.inChart && s.entryIndent > 0 && len(s.text) <= maxEntryBytes {
		s.text = append(append(s.text, line...), '\n')
	}
}

// opens reports whether a line has that key. If so, lack is what can still be missing below it.
func (s *yamlSearch) opens(content []byte, key string, lack error) bool {
	name, rest, isKey := bytes.Cut(content, []byte(":"))
	if !isKey || string(bytes.Trim(name, `"' `)) != key {
		return false
	}
	s.lack = lack
	rest, _, _ = bytes.Cut(rest, []byte("#"))
	if !slices.Contains([]string{"", "{}", "[]", "null"}, string(bytes.TrimSpace(rest))) {
		s.lack = errNoIndex
	}
	return true
}

// endEntry passes over an entry that it cannot read, which may be another version's.
func (s *yamlSearch) endEntry() {
	text := s.text
	s.text = s.text[:0]
	if len(text) > maxEntryBytes {
		s.lack = errLargeEntry
		return
	}
	if !bytes.Contains(text, []byte(s.chart.Version)) {
		return
	}
	var document yaml.Node
	if yaml.Unmarshal(text, &document) != nil {
		s.lack = errNoIndex
		return
	}
	if e := entryOf(first(first(&document))); e.Version == s.chart.Version {
		s.found = &e
	}
}

// entryOf reads nodes, since decoding them would expand aliases, and compare each key with every other.
func entryOf(fields *yaml.Node) (e entry) {
	for i := 1; i < len(fields.Content); i += 2 {
		switch value := fields.Content[i]; fields.Content[i-1].Value {
		case "version":
			e.Version = value.Value
		case "digest":
			if value.ShortTag() != "!!null" {
				e.Digest = value.Value
			}
		case "urls":
			e.URLs[0] = first(value).Value
		}
	}
	return e
}

func first(node *yaml.Node) *yaml.Node {
	if len(node.Content) == 0 {
		return &yaml.Node{}
	}
	return node.Content[0]
}
