package document

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// lineEnds makes those that YAML allows into the one at which Kubernetes' reader looks for the next document.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readText returns YAML or JSON that is within the limits, as UTF-8.
func (u *usage) readText(from io.Reader) ([]byte, error) {
	plain, err := u.readPlain(from)
	if err != nil {
		return nil, err
	}
	text := []byte(plain)
	return text, u.measure(text)
}

// ReadPlain returns any text of up to so many bytes, as UTF-8 with "\n" for each line end.
func ReadPlain(from io.Reader, limit int) (string, error) {
	return (&usage{limits: Limits{Bytes: limit}}).readPlain(from)
}

func (u *usage) readPlain(from io.Reader) (string, error) {
	raw, err := u.readAll(transform.NewReader(from, unicode.BOMOverride(encoding.UTF8Validator)))
	return lineEnds.Replace(string(raw)), err
}

// eachDocument visits what lies between the lines "---". An error gets the document's number.
func eachDocument(text []byte, visit func(document []byte) error) error {
	documents := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = visit(document)
		}
		if err != nil {
			return fmt.Errorf("document %d: %w", number, err)
		}
	}
}
