package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetwave/fleetwave/hub/internal/calendar"
)

// withTimeZone gives a command the flag --time-zone, and returns what tells that zone, or nil if none is given.
func withTimeZone(command *cobra.Command, byDefault string) func() *time.Location {
	var zone *time.Location
	usage := "Show times in this `zone`, such as Europe/Berlin or Local; by default " + byDefault
	command.Flags().Func("time-zone", usage, func(name string) (err error) {
		if name == "Local" {
			zone = time.Local
			return nil
		}
		zone, err = calendar.Zone(name)
		return err
	})
	return func() *time.Location { return zone }
}

// clock words times in one zone.
type clock struct {
	zone *time.Location
	// now tells which year goes without saying.
	now time.Time
}

func (c clock) tell(t time.Time) string {
	t = t.In(c.zone)
	if t.Year() != c.now.In(c.zone).Year() && t.Sub(c.now).Abs() > 31*24*time.Hour {
		return t.Format("Mon 2 Jan 2006 15:04")
	}
	return t.Format("Mon 2 Jan 15:04")
}
