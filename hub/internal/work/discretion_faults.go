package work

import "github.com/fleetwave/fleetwave/hub/internal/fleet"

// What the hub finds wrong with a manifest may quote it too.

// discreetError has another text than its cause.
type discreetError struct {
	text  string
	cause error
}

func (e discreetError) Error() string { return e.text }

func (e discreetError) Unwrap() error { return e.cause }

func (d *discretion) hideIn(err error) error {
	if d == nil || err == nil {
		return err
	}
	return discreetError{text: d.hide(err.Error()), cause: err}
}

func (d *discretion) hideInHolds(clusters map[string]fleet.Cluster) {
	if d == nil {
		return
	}
	for name, c := range clusters {
		c.Unrenderable, c.Uninstallable, c.Hazard = d.hide(c.Unrenderable), d.hide(c.Uninstallable), d.hide(c.Hazard)
		clusters[name] = c
	}
}
