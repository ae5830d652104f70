// Package upgrade_test has today's chart and programs take over from those of the last release. Each spec starts its own fleet.
package upgrade_test

import (
	"testing"
	"time"

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

func TestUpgrade(t *testing.T) {
	if *releasedDir == "" {
		t.Skip("needs the last release: run `make compatibility`")
	}
	bed.Suite{Name: "Upgrade", OneByOne: 10 * time.Minute}.Run(t)
}

// Short names for what most specs use.
const (
	cluster1 = bed.Cluster1
	cluster2 = bed.Cluster2

	v1     = sample.V1
	v2     = sample.V2
	broken = sample.Broken
)

type pods = site.Pods

var ctx = bed.Ctx
