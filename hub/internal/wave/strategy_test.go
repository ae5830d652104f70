package wave_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	"sigs.k8s.io/yaml"

	"github.com/fleetwave/fleetwave/hub/internal/wave"
)

var strategyPath = field.NewPath("rolloutStrategy")

func parse(t *testing.T, text string) (wave.Strategy, error) {
	t.Helper()
	var strategy clusterv1alpha1.RolloutStrategy
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(text), &strategy)).To(Succeed())
	return wave.ParseStrategy(strategy, strategyPath)
}

func TestParseStrategyNamesTheInvalidField(t *testing.T) {
	for text, path := range map[string]string{
		`{type: Sideways}`:                                                          "type",
		`{all: {progressDeadline: "5|"}}`:                                           "all.progressDeadline",
		`{all: {progressDeadline: 0s}}`:                                             "all.progressDeadline",
		`{all: {progressDeadline: 500ms}}`:                                          "all.progressDeadline",
		`{all: {progressDeadline: notNone}}`:                                        "all.progressDeadline",
		`{all: {maxFailures: -1}}`:                                                  "all.maxFailures",
		`{type: Progressive, progressive: {maxFailures: 101%}}`:                     "progressive.maxFailures",
		`{type: Progressive, progressive: {maxConcurrency: many}}`:                  "progressive.maxConcurrency",
		`{type: Progressive, progressive: {maxConcurrency: "99999999999"}}`:         "progressive.maxConcurrency",
		`{type: ProgressivePerGroup, progressivePerGroup: {progressDeadline: 1h1}}`: "progressivePerGroup.progressDeadline",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := parse(t, text)
			NewWithT(t).Expect(err).To(MatchError(HavePrefix("rolloutStrategy." + path + ": ")))
		})
	}
}

func TestParseStrategyReadsTheTimers(t *testing.T) {
	for text, want := range map[string]struct{ soak, deadline time.Duration }{
		`{}`:                              {},
		`{all: {progressDeadline: None}}`: {},
		`{all: {progressDeadline: 90s, minSuccessTime: 1m}}`:                              {deadline: 90 * time.Second},
		`{type: Progressive, progressive: {progressDeadline: 1h30m, minSuccessTime: 2m}}`: {2 * time.Minute, 90 * time.Minute},
		`{type: ProgressivePerGroup, all: {progressDeadline: 1m}}`:                        {},
	} {
		t.Run(text, func(t *testing.T) {
			g := NewWithT(t)
			strategy, err := parse(t, text)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(strategy.Soak).To(Equal(want.soak))
			g.Expect(strategy.Deadline).To(Equal(want.deadline))
		})
	}
}
