// Package wording turns a rollout's typed facts into sentences. Nothing reads those sentences back.
package wording

import (
	"fmt"
	"strings"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Command returns the command of the CLI that gives an action.
func Command(rollout v1alpha1.RolloutReference, action v1alpha1.OperatorAction) string {
	command := strings.TrimSpace(fmt.Sprintf("fleetwave %s %s %s", action.Name, rollout.Name, action.Argument))
	if action.Group != nil {
		command += fmt.Sprint(" --group ", *action.Group)
	}
	return fmt.Sprintf("%s -n %s --attempt %s", command, rollout.Namespace, action.AttemptID)
}

// CommandName returns that command with no arguments.
func CommandName(action v1alpha1.OperatorAction) string {
	return "fleetwave " + action.Name
}
