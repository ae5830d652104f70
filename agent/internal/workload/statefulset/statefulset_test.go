package statefulset

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
)

func TestRecreateIsRefused(t *testing.T) {
	var s appsv1.StatefulSet
	s.Spec.UpdateStrategy.Type = appsv1.RecreateStatefulSetStrategyType
	NewWithT(t).Expect(driver{}.Check(&s)).To(MatchError(HavePrefix("spec.updateStrategy.type: a release would run both revisions together")))
}
