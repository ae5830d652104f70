// Package long_test has the specs that take long or need much CPU: faults, many releases, a real gateway, OpenKruise's CRDs.
package long_test

import (
	"testing"
	"time"

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/kruise"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

func TestLong(t *testing.T) {
	bed.Suite{Name: "Long", Clusters: 4, SetUp: kruise.SetUp, OneByOne: 20 * time.Minute}.Run(t)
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
