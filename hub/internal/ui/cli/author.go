package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

func (a *App) authorCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "author NAME", Short: "Name yourself as the author of a rollout's spec", Args: between(1, 1),
		Long: "Put your user name in the annotation " + v1alpha1.AuthorAnnotation + ". A policy can ask for an author, and a change to " +
			"the spec is refused while the annotation has another person's name.",
	}
	return a.onRollout(command, func(ctx context.Context, name client.ObjectKey, _ []string) error {
		user, err := a.operator(0).ClaimAuthorship(ctx, name)
		if err != nil {
			return err
		}
		return a.say("%s has the annotation %s=%s", name, v1alpha1.AuthorAnnotation, user)
	})
}

// withAuthor gives a command the flag --author, and returns what puts that in a rollout.
func (a *App) withAuthor(command *cobra.Command) func(*v1alpha1.FleetRollout) error {
	given := command.Flags().String("author", "",
		"The `user` who will apply the result, for the annotation "+v1alpha1.AuthorAnnotation+`; "me" asks the hub for your name`)
	return func(rollout *v1alpha1.FleetRollout) (err error) {
		user := *given
		if user == "me" {
			if err := a.connect(); err != nil {
				return fmt.Errorf("--author me: %w", err)
			}
			user, err = a.operator(0).WhoAmI(command.Context())
		}
		if user != "" {
			metav1.SetMetaDataAnnotation(&rollout.ObjectMeta, v1alpha1.AuthorAnnotation, user)
		}
		return err
	}
}
