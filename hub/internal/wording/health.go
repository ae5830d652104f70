package wording

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Health words a fleet's, as in "2 of 3 clusters are healthy, 1 degraded; b: Deployment shop/web: 0 of 3 pods ready".
func Health(health *v1alpha1.FleetHealth) string {
	total := health.Healthy + health.Degraded + health.Drifted + health.Unreachable + health.Unknown
	if total == 0 {
		return "no cluster has been sent anything"
	}
	healthy := fmt.Sprintf("%d of %d clusters are healthy", health.Healthy, total)
	message := strings.Join(append([]string{healthy}, NotHealthy(health.HealthCounts)...), ", ")
	switch {
	case len(health.Clusters) > 0:
		return fmt.Sprintf("%s; %s: %s", message, health.Clusters[0].Name, health.Clusters[0].Message)
	case health.Unknown > 0:
		return message + " while in flight"
	default:
		return message
	}
}

// NotHealthy words each other kind of health that some cluster has, as in "1 degraded" and "2 unknown".
func NotHealthy(counts v1alpha1.HealthCounts) (parts []string) {
	for _, kind := range []struct {
		count int32
		word  string
	}{{counts.Degraded, "degraded"}, {counts.Drifted, "drifted"}, {counts.Unreachable, "unreachable"}, {counts.Unknown, "unknown"}} {
		if kind.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", kind.count, kind.word))
		}
	}
	return parts
}

// Running words what some clusters run, as in "revisions 1 and 2 (web:v1, web:v2)".
func Running(set v1alpha1.RunningSet) string {
	var numbers, parts []string
	for _, number := range set.Revisions {
		if number > 0 {
			numbers = append(numbers, strconv.FormatInt(number, 10))
		}
	}
	switch last := len(numbers) - 1; {
	case last == 0:
		parts = append(parts, "revision "+numbers[0])
	case last > 0:
		parts = append(parts, "revisions "+strings.Join(numbers[:last], ", ")+" and "+numbers[last])
	}
	if len(numbers) < len(set.Revisions) {
		parts = append(parts, "pods of no stored revision")
	}
	text := strings.Join(parts, " and ")
	switch {
	case set.ImagesOmitted:
		return text + " (too many different images to list)"
	case len(set.Images) > 0:
		return text + " (" + strings.Join(set.Images, ", ") + ")"
	default:
		return text
	}
}
