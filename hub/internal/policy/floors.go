package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// approvals go from the least to the most. "" comes before them all.
var approvals = []v1alpha1.ApprovalPolicy{v1alpha1.ApproveNone, v1alpha1.ApproveOnce, v1alpha1.ApprovePerGroup}

// Stricter returns the approval policy that asks for more.
func Stricter(a, b v1alpha1.ApprovalPolicy) v1alpha1.ApprovalPolicy {
	if slices.Index(approvals, b) > slices.Index(approvals, a) {
		return b
	}
	return a
}

// NeedsApproval reports whether floors, which may be nil, ask for one.
func NeedsApproval(floors *v1alpha1.StageFloors) bool {
	return floors != nil && Stricter(v1alpha1.ApproveNone, floors.Approval) != v1alpha1.ApproveNone
}

// Soak returns the least that floors allow. They may be nil.
func Soak(floors *v1alpha1.StageFloors) time.Duration {
	if floors == nil || floors.MinSuccessTime == nil {
		return 0
	}
	return floors.MinSuccessTime.Duration
}

// Highest returns the floors that meet both. Either may be nil, and neither is changed.
func Highest(a, b *v1alpha1.StageFloors) *v1alpha1.StageFloors {
	if a == nil || b == nil || a == b {
		return cmp.Or(a, b)
	}
	both := &v1alpha1.StageFloors{Policies: slices.Concat(a.Policies, b.Policies), Floors: a.Floors}
	slices.Sort(both.Policies)
	both.Policies = slices.Compact(both.Policies)
	both.Approval = Stricter(a.Approval, b.Approval)
	both.ApproverNotAuthor = a.ApproverNotAuthor || b.ApproverNotAuthor
	if a.MinSuccessTime == nil || Soak(b) > Soak(a) {
		both.MinSuccessTime = b.MinSuccessTime
	}
	return both
}
