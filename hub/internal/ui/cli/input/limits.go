package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The limits on what one command reads.
const (
	// MaxBytes holds for the files, and again for what they swell to. A hub stores no object of a fifth of that.
	MaxBytes = 8 << 20
	// MaxValues counts keys too, and the content of an alias each time that it is used.
	MaxValues = 250_000
	// MaxDepth leaves room for the schemas of CRDs, which nest deepest.
	MaxDepth = 100
	// maxMarks is how many of the marks one YAML document may have. Each can begin a key and its value, and the parser
	// builds them all, at about 200 bytes and a microsecond each, before the first can be counted.
	maxMarks = MaxValues
	marks    = ",:-?[{"
)

var (
	errTooLarge = fmt.Errorf("the input is larger than %d MiB", MaxBytes>>20)
	errSwollen  = fmt.Errorf("%w once it is written out, with its aliases and its indentation", errTooLarge)
	errTooMany  = fmt.Errorf("the input has more than %d keys and values, counting those that aliases repeat", MaxValues)
	errTooDeep  = fmt.Errorf("it is nested more than %d levels deep", MaxDepth)
)

// usage is how much of the limits has been used.
type usage struct {
	read, written, values int
}

func (u *usage) readAll(from io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(from, int64(MaxBytes-u.read+1)))
	u.read += len(content)
	if u.read > MaxBytes {
		return nil, errTooLarge
	}
	return content, err
}

// count takes one key or value, which lies within depth maps and lists.
func (u *usage) count(text string, depth int) error {
	u.values++
	u.written += len(text) + depth*linesOf(text, depth)
	switch {
	case depth > MaxDepth:
		return errTooDeep
	case u.values > MaxValues:
		return errTooMany
	case u.written > MaxBytes:
		return errSwollen
	default:
		return nil
	}
}

// linesOf estimates how many a text takes in YAML, which is folded at a space once a line has 80 columns.
func linesOf(text string, depth int) int {
	folds := min(strings.Count(text, " "), len(text)/max(1, 80-2*depth))
	return 1 + strings.Count(text, "\n") + folds
}

// measure counts what a text would be decoded to. It has to come first, since Kubernetes' decoder expands every alias
// before it returns.
func (u *usage) measure(text []byte) error {
	return eachDocument(text, u.measureDocument)
}

// measureDocument cannot take JSON for YAML, which has neither several objects in a row nor all of JSON's escapes.
func (u *usage) measureDocument(document []byte) error {
	before := *u
	err := u.measureJSON(document)
	if _, notJSON := errors.AsType[*json.SyntaxError](err); !notJSON {
		return err
	}
	*u = before
	return u.measureYAML(document)
}

func (u *usage) measureJSON(document []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	for depth := 0; ; {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case token == json.Delim('}') || token == json.Delim(']'):
			depth--
		case token == json.Delim('{') || token == json.Delim('['):
			err = u.count("", depth)
			depth++
		default:
			err = u.count(fmt.Sprint(token), depth)
		}
		if err != nil {
			return err
		}
	}
}

func (u *usage) measureYAML(document []byte) error {
	found := 0
	for _, mark := range []byte(marks) {
		found += bytes.Count(document, []byte{mark})
	}
	if found > maxMarks {
		return fmt.Errorf("it has more than %d of the characters %q", maxMarks, marks)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(document))
	var root yaml.Node
	if err := decoder.Decode(&root); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if err := u.measureNodes(root.Content, 0); err != nil {
		return err
	}
	// Kubernetes' decoder would drop the rest without a word.
	if err := decoder.Decode(&root); !errors.Is(err, io.EOF) {
		return errors.Join(errors.New("there is more after its end; put a line with only --- between documents"), err)
	}
	return nil
}

// measureNodes stops at the first limit, and so also ends an anchor that contains itself.
func (u *usage) measureNodes(nodes []*yaml.Node, depth int) error {
	for _, node := range nodes {
		if node.Kind == yaml.AliasNode {
			node = node.Alias
		}
		if err := u.count(node.Value, depth); err != nil {
			return err
		}
		if err := u.measureNodes(node.Content, depth+1); err != nil {
			return err
		}
	}
	return nil
}
