// Package agent_test has the specs that need only an agent. They run side by side on one cluster, each in its own namespace.
package agent_test

import (
	"testing"
	"time"

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
	"github.com/fleetwave/fleetwave/e2e/internal/kruise"
	"github.com/fleetwave/fleetwave/e2e/internal/sample"
	"github.com/fleetwave/fleetwave/e2e/internal/site"
)

func TestAgent(t *testing.T) {
	bed.Suite{Name: "Agent", Clusters: 1, SetUp: kruise.SetUp, OneByOne: 15 * time.Minute}.Run(t)
}

// Short names for what most specs use.
const (
	cluster1 = bed.Cluster1

	v1     = sample.V1
	v2     = sample.V2
	v3     = sample.V3
	broken = sample.Broken
)

type pods = site.Pods

var ctx = bed.Ctx
