package resolve

import (
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
)

func TestTheTextsOfEveryDocumentOfASecretAreHidden(t *testing.T) {
	NewWithT(t).Expect(hiddenIn([]bundle.Values{
		{Secret: true, Data: []byte("database: {password: first-one, pin: 12345678, user: me}\n---\ntokens: [second-one]\n")},
		{Secret: true},
		{Data: []byte("host: example.com")},
	})).To(ConsistOf("first-one", "12345678", "second-one"))
}

func TestDeeplyNestedValuesTakeLittleMemory(t *testing.T) {
	nested := "a: " + strings.Repeat("[", 1000) + "password, " + strings.Repeat("x", 200_000) + strings.Repeat("]", 1000)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	hidden := hiddenIn([]bundle.Values{{Secret: true, Data: []byte(nested)}})
	runtime.ReadMemStats(&after)
	g := NewWithT(t)
	g.Expect(hidden).To(ConsistOf("password"))
	g.Expect(after.TotalAlloc - before.TotalAlloc).To(BeNumerically("<", 20<<20))
}
