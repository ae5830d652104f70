// Package action turns an operator's action into what the hub reads, and into the commands that give it.
package action

import (
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// Approve is the one action that is no annotation.
const Approve = "approve"

const prefix = "fleetwave.io/"

// Of returns the action that an annotation gives.
func Of(annotation, attempt, argument string) v1alpha1.OperatorAction {
	return v1alpha1.OperatorAction{Name: strings.TrimPrefix(annotation, prefix), AttemptID: attempt, Argument: argument}
}

// Annotation is the reverse of Of.
func Annotation(a v1alpha1.OperatorAction) (key, value string) {
	return prefix + a.Name, strings.TrimSuffix(a.AttemptID+"/"+a.Argument, "/")
}

// Approval returns the object that gives the action Approve.
func Approval(rollout string, a v1alpha1.OperatorAction, by string) *v1alpha1.RolloutApproval {
	return &v1alpha1.RolloutApproval{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "RolloutApproval"},
		ObjectMeta: metav1.ObjectMeta{GenerateName: rollout + "-"},
		Spec:       v1alpha1.RolloutApprovalSpec{Rollout: rollout, AttemptID: a.AttemptID, Stage: a.Argument, Group: a.Group, ApprovedBy: by},
	}
}

// Kubectl words an action as the messages of older hubs do.
func Kubectl(rollout v1alpha1.RolloutReference, a v1alpha1.OperatorAction) string {
	if a.Name == Approve {
		// No API type fails to marshal.
		raw, _ := json.Marshal(Approval(rollout.Name, a, "YOUR-USER-NAME"))
		return fmt.Sprintf("echo '%s' | kubectl -n %s create -f -", raw, rollout.Namespace)
	}
	key, value := Annotation(a)
	return fmt.Sprintf("kubectl -n %s annotate --overwrite fleetrollout %s %s=%s", rollout.Namespace, rollout.Name, key, value)
}

// CLI words it as a command of fleetwave.
func CLI(rollout v1alpha1.RolloutReference, a v1alpha1.OperatorAction) string {
	command := strings.TrimSpace(fmt.Sprintf("fleetwave %s %s %s", a.Name, rollout.Name, a.Argument))
	if a.Group != nil {
		command += fmt.Sprint(" --group ", *a.Group)
	}
	return fmt.Sprintf("%s -n %s --attempt %s", command, rollout.Namespace, a.AttemptID)
}
