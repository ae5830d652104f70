package remote

import (
	"encoding/json"
	"errors"
	"io"
)

// jsonSearch walks an index that helm repo index --json has written.
type jsonSearch struct {
	*json.Decoder
	// allowance is renewed for each value, which the decoder holds whole.
	allowance *io.LimitedReader
}

func findInJSON(index io.Reader, chart Chart) (*entry, error) {
	allowance := &io.LimitedReader{R: index, N: maxPieceBytes}
	found, err := jsonSearch{json.NewDecoder(allowance), allowance}.find(chart)
	_, badSyntax := errors.AsType[*json.SyntaxError](err)
	_, badType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case badSyntax, badType:
		return nil, errNoIndex
	case allowance.N == 0 && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)):
		return nil, errLargeEntry
	default:
		return found, err
	}
}

func (s jsonSearch) find(chart Chart) (*entry, error) {
	if err := s.enter("entries", errNoIndex); err != nil {
		return nil, err
	}
	if err := s.enter(chart.Name, errNoChart); err != nil {
		return nil, err
	}
	if err := s.expect('[', errNoVersion); err != nil {
		return nil, err
	}
	for s.more() {
		var e entry
		if err := s.Decode(&e); err != nil {
			return nil, err
		}
		if e.Version == chart.Version {
			return &e, nil
		}
	}
	return nil, s.end(errNoVersion)
}

// enter reads an object up to the value of a key.
func (s jsonSearch) enter(key string, lack error) error {
	if err := s.expect('{', lack); err != nil {
		return err
	}
	for s.more() {
		name, err := s.Token()
		if err != nil || name == key {
			return err
		}
		if err := s.skip(); err != nil {
			return err
		}
	}
	return s.end(lack)
}

// skip passes over a value, one element at a time. Another chart's versions together can be of any size.
func (s jsonSearch) skip() error {
	start, err := s.Token()
	if _, nests := start.(json.Delim); err != nil || !nests {
		return err
	}
	var element json.RawMessage
	for s.more() {
		if start == json.Delim('{') {
			if _, err := s.Token(); err != nil {
				return err
			}
		}
		if err := s.Decode(&element); err != nil {
			return err
		}
	}
	return s.end(nil)
}

func (s jsonSearch) more() bool {
	s.allowance.N = maxPieceBytes
	return s.More()
}

func (s jsonSearch) expect(start json.Delim, lack error) error {
	token, err := s.Token()
	if err == nil && token != start {
		return lack
	}
	return err
}

// end reads a closing bracket, and returns outcome if there is one. More does not tell a bracket from an error.
func (s jsonSearch) end(outcome error) error {
	if _, err := s.Token(); err != nil {
		return err
	}
	return outcome
}
