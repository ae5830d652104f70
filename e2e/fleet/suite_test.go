// Package fleet_test has the specs that need the hub. They run side by side on four clusters, each with its own rollout.
package fleet_test

import (
	"testing"
	"time"

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

func TestFleet(t *testing.T) {
	bed.Suite{Name: "Fleet", Clusters: 4, OneByOne: 20 * time.Minute}.Run(t)
}

// Short names for what most specs use.
const (
	cluster1 = bed.Cluster1
	cluster2 = bed.Cluster2
	cluster3 = bed.Cluster3
	cluster4 = bed.Cluster4

	v1     = sample.V1
	v2     = sample.V2
	v3     = sample.V3
	broken = sample.Broken
)

type pods = site.Pods

var ctx = bed.Ctx
