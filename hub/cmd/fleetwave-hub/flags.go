package main

import (
	"errors"
	"flag"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetwave/fleetwave/hub/internal/controller"
	"github.com/fleetwave/fleetwave/hub/internal/source/build"
	"github.com/fleetwave/fleetwave/hub/internal/source/remote"
	"github.com/fleetwave/fleetwave/pkg/gate"
)

// minBuildMemory leaves the smallest chart some room. It also catches a number with no unit.
const minBuildMemory = 64 << 20

// addFlags returns the options that parsing the flags fills in.
func addFlags(flags *flag.FlagSet) *controller.Options {
	sourceGuard := &gate.Guard{Flag: "allow-source-hosts"}
	options := &controller.Options{GateGuard: &gate.Guard{}, Fetcher: remote.Fetcher{Guard: sourceGuard}}
	flags.DurationVar(&options.RemovalGrace, "removal-grace-period", 10*time.Minute,
		"How long a cluster that left its Placement keeps its ManifestWork.")
	options.GateGuard.AddFlag(flags)
	flags.Var(sourceGuard, sourceGuard.Flag, "The only hosts that charts and artifacts may come from, with token servers and redirects: "+
		"names, *.domain or address ranges, parted by commas. The default is any but loopback. Link-local addresses are always refused.")

	usage := fmt.Sprintf("The most memory that building one chart or artifact may take, beside the hub's own. (default %dMi)",
		build.DefaultMemory>>20)
	flags.Func("build-memory", usage, func(text string) error {
		size, err := resource.ParseQuantity(text)
		if err != nil || size.Value() < minBuildMemory {
			return fmt.Errorf("give a size of at least %dMi, such as 1Gi", minBuildMemory>>20)
		}
		options.Builder.Memory = uint64(size.Value())
		return nil
	})
	usage = fmt.Sprintf("How long building one chart or artifact may take. (default %s)", build.DefaultTime)
	flags.Func("build-timeout", usage, func(text string) error {
		timeout, err := time.ParseDuration(text)
		if err != nil || timeout <= 0 {
			return errors.New("give a duration above zero, such as 2m")
		}
		options.Builder.Time = timeout
		return nil
	})
	return options
}
