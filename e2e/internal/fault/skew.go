package fault

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"time"
)

const layout = "2006-01-02T15:04:05"

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)

// skewed makes a program's clock seem fast by a duration. A Go program's own clock cannot be set, so every time that it
// reads is moved back, and every time that it writes is moved forward.
type skewed struct {
	next http.RoundTripper
	by   *atomic.Int64
}

func shift(text []byte, by time.Duration) []byte {
	return timestamp.ReplaceAllFunc(text, func(found []byte) []byte {
		at, err := time.Parse(layout, string(found))
		if err != nil {
			return found
		}
		return at.Add(by).AppendFormat(nil, layout)
	})
}

func (s skewed) RoundTrip(r *http.Request) (*http.Response, error) {
	by := time.Duration(s.by.Load())
	if by == 0 || strings.Contains(r.URL.Path, "/leases") {
		return s.next.RoundTrip(r)
	}
	if r.Body != nil {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return nil, err
		}
		r.Body = io.NopCloser(bytes.NewReader(shift(body, by)))
	}
	r.Header.Del("Accept-Encoding")
	r.Header.Set("Accept", strings.ReplaceAll(r.Header.Get("Accept"), "vnd.kubernetes.protobuf", "json"))
	reply, err := s.next.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	// A watch has one event to a line.
	original := reply.Body
	shifted, out := io.Pipe()
	go func() {
		defer original.Close()
		for lines := bufio.NewReader(original); ; {
			line, err := lines.ReadBytes('\n')
			if _, closed := out.Write(shift(line, -by)); closed != nil || err != nil {
				out.CloseWithError(err)
				return
			}
		}
	}()
	reply.Body = shifted
	return reply, nil
}
