package wave

import (
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
)

// Strategy is a RolloutStrategy that is known to be valid.
type Strategy struct {
	Type clusterv1alpha1.RolloutType
	// Soak is minSuccessTime. Deadline is progressDeadline, or 0 for None.
	Soak, Deadline time.Duration

	maxFailures, maxConcurrency threshold
	mandatory                   []clusterv1alpha1.MandatoryDecisionGroup
	mandatoryPath               *field.Path
}

// ForRollback keeps the concurrency and the deadline. A cluster that fails to go back stops no other from trying. In
// place of a strategy that is not valid, it goes one at a time.
func (s Strategy) ForRollback() Strategy {
	if s.Type == "" {
		s.Type = clusterv1alpha1.Progressive
		s.maxConcurrency = threshold{value: 1}
	}
	s.Soak = 0
	s.mandatory = nil
	s.maxFailures = threshold{value: 100, percent: true}
	return s
}

// threshold is a number of clusters, or a percentage of them.
type threshold struct {
	value   int
	percent bool
}

// of rounds up. In floating point, 28% of 25 would come to 8.
func (t threshold) of(total int) int {
	if t.percent {
		return (t.value*total + 99) / 100
	}
	return t.value
}

func parseThreshold(value intstr.IntOrString, path *field.Path) (threshold, error) {
	digits, percent := strings.CutSuffix(value.String(), "%")
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil || percent && n > 100 {
		return threshold{}, field.Invalid(path, value.String(), "must be a number of clusters, or a percentage from 0% to 100%")
	}
	return threshold{value: int(n), percent: percent}, nil
}

// ParseStrategy checks what the CRD's patterns let through. An error names the field, below path.
func ParseStrategy(in clusterv1alpha1.RolloutStrategy, path *field.Path) (Strategy, error) {
	s := Strategy{Type: in.Type}
	var config clusterv1alpha1.RolloutConfig
	var concurrency intstr.IntOrString
	switch in.Type {
	case clusterv1alpha1.All, "":
		s.Type = clusterv1alpha1.All
		path = path.Child("all")
		if in.All != nil {
			config = in.All.RolloutConfig
			// OCM gives a soak no meaning under All.
			config.MinSuccessTime.Duration = 0
		}
	case clusterv1alpha1.Progressive:
		path = path.Child("progressive")
		if p := in.Progressive; p != nil {
			config = p.RolloutConfig
			s.mandatory = p.MandatoryDecisionGroups.MandatoryDecisionGroups
			concurrency = p.MaxConcurrency
		}
	case clusterv1alpha1.ProgressivePerGroup:
		path = path.Child("progressivePerGroup")
		if p := in.ProgressivePerGroup; p != nil {
			config = p.RolloutConfig
			s.mandatory = p.MandatoryDecisionGroups.MandatoryDecisionGroups
		}
	default:
		supported := []clusterv1alpha1.RolloutType{clusterv1alpha1.All, clusterv1alpha1.Progressive, clusterv1alpha1.ProgressivePerGroup}
		return s, field.NotSupported(path.Child("type"), in.Type, supported)
	}
	s.Soak = config.MinSuccessTime.Duration
	s.mandatoryPath = path.Child("mandatoryDecisionGroups")

	var err error
	if deadline := config.ProgressDeadline; deadline != "" && deadline != "None" {
		s.Deadline, err = time.ParseDuration(deadline)
		if err != nil || s.Deadline < time.Second {
			return s, field.Invalid(path.Child("progressDeadline"), deadline, "must be None, or a duration of at least 1s such as 90s or 10m")
		}
	}
	s.maxFailures, err = parseThreshold(config.MaxFailures, path.Child("maxFailures"))
	if err != nil {
		return s, err
	}
	s.maxConcurrency, err = parseThreshold(concurrency, path.Child("maxConcurrency"))
	return s, err
}
