package render

import (
	"slices"
	"strings"
)

// IDs lists objects in a form that is short, since it is stored on each work.
type IDs string

// ListIDs returns equal lists for the same IDs in any order.
func ListIDs(ids []string) IDs {
	return IDs(strings.Join(slices.Compact(slices.Sorted(slices.Values(ids))), " "))
}

// Has needs no separator, since all IDs are equally long.
func (list IDs) Has(id string) bool { return strings.Contains(string(list), id) }

// All returns them in order.
func (list IDs) All() []string { return strings.Fields(string(list)) }
