package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (a *App) releaseCommand() *cobra.Command {
	command := &cobra.Command{Use: "release", Short: "Promote, abort or retry one BatchRelease, with its own cluster's kubeconfig"}
	for _, verb := range []struct{ name, annotation, short string }{
		{"promote", v1alpha1.PromoteAnnotation, "Skip the remaining batches, pauses and gates"},
		{"abort", v1alpha1.AbortAnnotation, "Revert at once"},
		{"retry", v1alpha1.RetryAnnotation, "Start again, on a cluster with no hub"},
	} {
		sub := a.onRollout(&cobra.Command{Use: verb.name + " NAME", Short: verb.short, Args: between(1, 1)}, func(ctx context.Context, name client.ObjectKey, _ []string) error {
			br := &v1alpha1.BatchRelease{}
			switch err := a.Hub.Get(ctx, name, br); {
			case err != nil:
				return err
			case br.Status.RolloutID == "":
				return errors.New("no agent has started this release")
			case verb.annotation == v1alpha1.RetryAnnotation && br.Spec.Fleet != nil:
				return fmt.Errorf("this release is a fleet's; on the hub, run: fleetwave retry %s -n %s", br.Spec.Fleet.Rollout.Name, br.Spec.Fleet.Rollout.Namespace)
			case verb.annotation != v1alpha1.RetryAnnotation && br.Status.RollingState == v1alpha1.RolloutSucceed:
				return errors.New("this release has succeeded already")
			}
			patch := client.MergeFrom(br.DeepCopy())
			metav1.SetMetaDataAnnotation(&br.ObjectMeta, verb.annotation, br.Status.RolloutID)
			if err := a.Hub.Patch(ctx, br, patch); err != nil {
				return err
			}
			return a.say("told the agent to %s release %s of %s", verb.name, br.Status.RolloutID, br.Spec.WorkloadRef)
		})
		sub.ValidArgsFunction = cobra.NoFileCompletions
		command.AddCommand(sub)
	}
	return command
}
