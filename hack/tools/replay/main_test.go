package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestOnlyAStickySplitBlamesOneClientsErrorsOnTheNewPods(t *testing.T) {
	g := NewWithT(t)
	var log, out strings.Builder
	for i := range 6000 {
		client, status := i%200, 200
		if client < 10 {
			client, status = 0, 404
		}
		fmt.Fprintf(&log, "c%d - - [02/Mar/2026:12:%02d:00 +0000] \"GET / HTTP/1.1\" %d 5\n", client, i/200, status)
	}
	g.Expect(report(&out, strings.NewReader(log.String()+"no request\n"), time.Minute, 50)).To(Succeed())
	g.Expect(out.String()).To(HavePrefix("6000 requests in 30 intervals; 1 other lines\n"))
	g.Expect(out.String()).To(ContainSubstring("{clusters:1 sticky:false tolerance:1.5}: failed 0.00%"))
	g.Expect(out.String()).To(MatchRegexp(`{clusters:1 sticky:true tolerance:1.5}: failed [1-9]`))
	g.Expect(report(&out, strings.NewReader(log.String()), time.Hour, 1)).To(MatchError(ContainSubstring("requests in 1 intervals")))
}
