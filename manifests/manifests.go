// Package manifests embeds Fleetwave's Helm chart, which holds its CRDs, roles and admission policies.
package manifests

import "embed"

// Files has the chart in the folder "chart", and the CRDs in "chart/files/crds".
//
//go:embed all:chart
var Files embed.FS
