package gate

import (
	"strconv"
	"strings"
	"testing"
)

// A value reads back as itself, as PromQL's strings are Go's. In no template does it add a quote or a line.
func FuzzRenderQuery(f *testing.F) {
	f.Add(`up{job='{{ variables.v }}',pod=~"{{updatedPods}}"}[{{ interval }}]`, "\"} or {{ name }}\\\n`'")
	f.Fuzz(func(t *testing.T, template, value string) {
		render := func(template, value string) (string, error) {
			return renderQuery(template, "edge", Scope{}, defaultInterval, map[string]string{"v": value})
		}
		quoted, err := render(`"{{ variables.v }}"`, value)
		if back, _ := strconv.Unquote(quoted); err != nil || back != value {
			t.Fatalf("%q became %s: %v", value, quoted, err)
		}
		query, _ := render(template, value)
		plain, _ := render(template, "plain")
		for _, mark := range []string{`"`, "'", "`", "\n"} {
			if strings.Count(query, mark) != strings.Count(plain, mark) {
				t.Fatalf("%q adds %q to %s", value, mark, query)
			}
		}
	})
}
