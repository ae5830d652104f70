package bundle

import (
	"encoding/json"
	"fmt"
)

// Chart is what it takes to render a revision for another cluster, besides its FleetRevision. It is stored beside the bundle, and read only
// for that.
type Chart struct {
	Archive []byte `json:"archive"`
	// ValuesFrom are as they stood when the revision was made.
	ValuesFrom []Values `json:"valuesFrom,omitempty"`
}

// Values are what one entry of valuesFrom gave.
type Values struct {
	// Name stands for them in a message.
	Name   string `json:"name"`
	Data   []byte `json:"data"`
	Secret bool   `json:"secret,omitempty"`
}

// Encode returns the stored form.
func (c *Chart) Encode() ([]byte, error) {
	return compress(func(encoder *json.Encoder) error { return encoder.Encode(c) })
}

// DecodeChart reads what Encode wrote.
func DecodeChart(stored []byte) (*Chart, error) {
	chart := &Chart{}
	decoder, err := decoderOf(stored)
	if err == nil {
		err = decoder.Decode(chart)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the stored chart: %w", err)
	}
	return chart, nil
}
