// Package chart_test installs, upgrades and uninstalls the chart with Helm itself.
package chart_test

import (
	"testing"
	"time"

	"github.com/fleetwave/fleetwave/e2e/internal/bed"
)

func TestChart(t *testing.T) {
	bed.Suite{Name: "Chart", OneByOne: 5 * time.Minute}.Run(t)
}

const cluster1 = bed.Cluster1

var ctx = bed.Ctx
