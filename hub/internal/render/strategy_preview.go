package render

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Applied is an object that OCM updates by server-side apply, for the sake of other controllers.
type Applied struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Keeps says what of theirs stays.
	Keeps string `json:"keeps"`
}

// chosenFor reports whether the hub chooses an object's strategy with other controllers in mind.
func (c *Content) chosenFor(o object) bool {
	config, _ := ConfigFor(o.identifier(), c.configs)
	released := slices.ContainsFunc(c.Workloads(), func(ref v1alpha1.WorkloadReference) bool { return keyOf(ref) == o.key })
	return !released && config.UpdateStrategy == nil && c.leftToOthers(o) != ""
}

// Applied returns those objects, and a warning for each that should be among them and cannot.
func (c *Content) Applied() (applied []Applied, warnings []string) {
	for _, o := range c.objects {
		if !c.chosenFor(o) {
			continue
		}
		if why := o.unappliable(); why != "" {
			warnings = append(warnings, fmt.Sprintf("%s %s cannot be sent by server-side apply, since %s; so it will not keep %s",
				o.Kind, o.name, why, c.leftToOthers(o)))
		} else {
			applied = append(applied, Applied{Kind: o.Kind, Namespace: o.namespace, Name: o.name, Keeps: c.leftToOthers(o)})
		}
	}
	return applied, warnings
}

// ReplacementsAfter warns of each object whose replacement would cost something. The earlier revision may be nil.
func (c *Content) ReplacementsAfter(earlier *Content) (warnings []string) {
	for _, o := range c.objects {
		if !c.chosenFor(o) || !c.isApplied(o) {
			continue
		}
		old, _ := earlier.find(o.key)
		lost := lossOf(o, old).needsReplacing
		replaced := fmt.Sprintf("%s %s loses %s, so OCM replaces it once", o.Kind, o.name, lost)
		switch {
		case lost == "":
		case releasable[o.GroupKind] == nil:
			warnings = append(warnings, replaced+"; other controllers must then write their fields again")
		case bytes.Equal(old.podTemplate(), o.podTemplate()):
			warnings = append(warnings, replaced+"; where a reloader has restarted it, it restarts again")
		}
	}
	return warnings
}
