package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Limits bound what a Reader takes.
type Limits struct {
	// Bytes holds for the files, and again for what they swell to.
	Bytes int
	// Values counts keys too, and the content of an alias each time that it is used.
	Values int
	// Depth is for the nesting of maps and lists.
	Depth int
	// BuildMemory is for one Kustomize build, in bytes. It is 0 where the whole process has a limit.
	BuildMemory uint64
}

// Each of the marks can begin a key and its value, and the parser builds them all, at about 200 bytes and a microsecond each, before the
// first can be counted. So one YAML document may have only as many as Limits.Values.
const marks = ",:-?[{"

// LimitError is input that exceeds a limit.
type LimitError string

func (e LimitError) Error() string { return string(e) }

func overLimit(format string, args ...any) error { return LimitError(fmt.Sprintf(format, args...)) }

// usage is how much of the limits has been used.
type usage struct {
	limits                Limits
	read, written, values int
}

func (u *usage) tooLarge() error {
	return overLimit("the input is larger than %d MiB", u.limits.Bytes>>20)
}

func (u *usage) readAll(from io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(from, int64(u.limits.Bytes-u.read+1)))
	u.read += len(content)
	if u.read > u.limits.Bytes {
		return nil, u.tooLarge()
	}
	return content, err
}

// count takes one key or value, which lies within depth maps and lists.
func (u *usage) count(text string, depth int) error {
	u.values++
	u.written += len(text) + depth*linesOf(text, depth)
	switch {
	case depth > u.limits.Depth:
		return overLimit("it is nested more than %d levels deep", u.limits.Depth)
	case u.values > u.limits.Values:
		return overLimit("the input has more than %d keys and values, counting those that aliases repeat", u.limits.Values)
	case u.written > u.limits.Bytes:
		return fmt.Errorf("%w once it is written out, with its aliases and its indentation", u.tooLarge())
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
	if found > u.limits.Values {
		return overLimit("it has more than %d of the characters %q", u.limits.Values, marks)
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
