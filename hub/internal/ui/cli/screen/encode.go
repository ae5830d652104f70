package screen

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"

	"sigs.k8s.io/yaml"
)

// steering has the control characters that JSON does not escape, and those that change the direction of text.
var steering = regexp.MustCompile(`[\x7f-\x9f\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// Encode writes a value as "json" or "yaml". Characters that would steer a terminal are escaped, so nothing is lost.
func Encode[T any](out io.Writer, format string, value T) error {
	raw, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	raw = steering.ReplaceAllFunc(raw, func(found []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(found)[0]) })
	raw = append(raw, '\n')
	if format == "yaml" {
		converted, err := yaml.JSONToYAML(raw)
		if err != nil {
			return err
		}
		// The YAML library leaves some of them bare. JSON is YAML too.
		if !steering.Match(converted) {
			raw = converted
		}
	}
	_, err = out.Write(raw)
	return err
}
