package operate

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

// ClaimAuthorship puts the person's name in a rollout's annotation, and returns that name.
func (o Operator) ClaimAuthorship(ctx context.Context, name client.ObjectKey) (string, error) {
	user, err := o.WhoAmI(ctx)
	if err != nil {
		return "", err
	}
	bare := &v1alpha1.FleetRollout{ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name}}
	named := bare.DeepCopy()
	metav1.SetMetaDataAnnotation(&named.ObjectMeta, v1alpha1.AuthorAnnotation, user)
	return user, withRole(o.Client.Patch(ctx, named, client.MergeFrom(bare)), "fleetwave-author")
}
