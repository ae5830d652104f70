package v1alpha1

// Condition types of FleetRollout and BatchRelease. Exactly one of Ready, Reconciling and Stalled is True, and all
// three carry the same reason and message.
const (
	// ConditionReady is True once the current attempt has finished well.
	ConditionReady = "Ready"
	// ConditionReconciling is True while the attempt moves, or waits for something that needs no change of spec.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is True when nothing more will happen until someone acts.
	ConditionStalled = "Stalled"
	// ConditionPaused is True while a FleetRollout is paused. Deadlines count from when it last became False.
	ConditionPaused = "Paused"
)

// Condition reasons of both kinds.
const (
	ReasonSucceeded   = "Succeeded"
	ReasonProgressing = "Progressing"
	ReasonPaused      = "Paused"
	ReasonInvalidSpec = "InvalidSpec"
	ReasonDeleting    = "Deleting"
)

// Condition reasons of a FleetRollout.
const (
	ReasonHalted              = "Halted"
	ReasonRollingBack         = "RollingBack"
	ReasonRolledBack          = "RolledBack"
	ReasonRollbackStuck       = "RollbackStuck"
	ReasonAwaitingApproval    = "AwaitingApproval"
	ReasonHubRestored         = "HubRestored"
	ReasonBlocked             = "Blocked"
	ReasonInvalidPlacement    = "InvalidPlacement"
	ReasonMembershipUncertain = "MembershipUncertain"
	ReasonNoClusters          = "NoClusters"
	ReasonNotPaused           = "NotPaused"
)

// Condition reasons of a BatchRelease.
const (
	ReasonAborted                  = "Aborted"
	ReasonGateFailed               = "GateFailed"
	ReasonRouteFailed              = "RouteFailed"
	ReasonConflict                 = "Conflict"
	ReasonProgressDeadlineExceeded = "ProgressDeadlineExceeded"
	ReasonPredecessorFailed        = "PredecessorFailed"
	ReasonSiblingFailed            = "SiblingFailed"
	ReasonStaleAttempt             = "StaleAttempt"
	ReasonWorkloadNotFound         = "WorkloadNotFound"
	ReasonWorkloadUnknown          = "WorkloadUnknown"
	ReasonReverting                = "Reverting"
)
