package wording

import (
	"fmt"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Starting is for an attempt that has just been stored.
func Starting(status v1alpha1.FleetRolloutStatus) Message {
	text := fmt.Sprintf("revision %d: starting attempt %d", status.Revision, status.Attempt.Number)
	if status.RollbackCause != "" {
		text += ", a rollback"
	}
	return Plain(text)
}

// Completing is for an attempt that the fleet has just completed.
func Completing(status v1alpha1.FleetRolloutStatus) Message {
	return Plain(fmt.Sprintf("revision %d: %s; making it their baseline", status.Revision, Tally(status.Summary)))
}

// Expedited says who has expedited the attempt.
func Expedited(status v1alpha1.FleetRolloutStatus) string {
	return fmt.Sprintf("revision %d: expedited by %s", status.Revision, status.Actions.ExpeditedBy)
}

// WaveOpened is for a stage whose wave is new.
func WaveOpened(revision int64, stage v1alpha1.StageStatus) string {
	approved := ""
	if stage.ApprovedBy != "" {
		approved = ", approved by " + stage.ApprovedBy
	}
	return fmt.Sprintf("revision %d: stage %s: %s%s; %s", revision, stage.Name, stage.Wave, approved, Tally(stage.Summary))
}

// Answer says who asked for what, and what came of it.
func Answer(answer v1alpha1.AnsweredRequest) string {
	return fmt.Sprintf("%s by %s: %s", answer.Action, answer.RequestedBy, answer.Message)
}
