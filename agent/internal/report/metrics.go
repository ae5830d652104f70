package report

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

var (
	releasesByPhase = prometheus.NewDesc("fleetwave_releases", "BatchReleases by phase.", []string{"phase"}, nil)
	failedReports   = prometheus.NewCounter(prometheus.CounterOpts{
		Name: "fleetwave_report_failures_total", Help: "Tries to report to the hub that failed.",
	})
)

// Collector shows Prometheus what the hub is told, and how often that fails.
func Collector(reader client.Reader) prometheus.Collector {
	return prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		var releases v1alpha1.BatchReleaseList
		if err := reader.List(context.Background(), &releases, client.UnsafeDisableDeepCopy); err != nil {
			out <- prometheus.NewInvalidMetric(releasesByPhase, err)
		}
		counts := map[v1alpha1.ReportPhase]float64{v1alpha1.ReportProgressing: 0, v1alpha1.ReportSucceeded: 0, v1alpha1.ReportFailed: 0}
		for i := range releases.Items {
			counts[describe(&releases.Items[i]).Phase]++
		}
		for phase, n := range counts {
			out <- prometheus.MustNewConstMetric(releasesByPhase, prometheus.GaugeValue, n, string(phase))
		}
		out <- failedReports
	})
}
