package unstable

import (
	"fmt"
	"slices"
	"strings"
)

// Path leads from the top of an object to a value.
type Path []Step

// Step leads into a list if Name or Of is set, and otherwise into a map.
type Step struct {
	Key string
	// Name picks the item that has it, wherever a later revision puts that.
	Name string
	// Index picks an item that has no name of its own, and means nothing in a list of another length than Of.
	Index, Of int
}

// String gives a path such as spec.containers[name=web].args[2], or data["tls.crt"].
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		switch {
		case step.Name != "":
			fmt.Fprintf(&text, "[name=%s]", step.Name)
		case step.Of > 0:
			fmt.Fprintf(&text, "[%d]", step.Index)
		case strings.ContainsAny(step.Key, "./[] "):
			fmt.Fprintf(&text, "[%q]", step.Key)
		default:
			text.WriteString("." + step.Key)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

func (p Path) from(value any) (any, bool) {
	for _, step := range p {
		next, found := step.from(value)
		if !found {
			return nil, false
		}
		value = next
	}
	return value, true
}

// replace takes a path that is not empty, and that the object has.
func (p Path) replace(object map[string]any, value any) {
	last := p[len(p)-1]
	parent, _ := p[:len(p)-1].from(object)
	switch parent := parent.(type) {
	case map[string]any:
		parent[last.Key] = value
	case []any:
		parent[last.indexIn(parent)] = value
	}
}

func (s Step) from(container any) (any, bool) {
	switch container := container.(type) {
	case map[string]any:
		value, found := container[s.Key]
		return value, found && s.Name == "" && s.Of == 0
	case []any:
		if i := s.indexIn(container); i >= 0 {
			return container[i], true
		}
	}
	return nil, false
}

func (s Step) indexIn(list []any) int {
	switch {
	case s.Name != "":
		return slices.IndexFunc(list, func(item any) bool { return nameOf(item) == s.Name })
	case s.Of > 0 && s.Of == len(list):
		return s.Index
	default:
		return -1
	}
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}
