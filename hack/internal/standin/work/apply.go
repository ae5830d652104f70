package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"
	workv1 "open-cluster-management.io/api/work/v1"
)

var errFieldConflict = errors.New("another field manager owns a field")

func unimplemented(field string) error {
	return fmt.Errorf("the sandbox's stand-in does not implement %s: set OCM_BIN to run OCM", field)
}

// apply delivers one manifest by its update strategy.
func (s spoke) apply(ctx context.Context, spec workv1.ManifestWorkSpec, m *manifest, work metav1.OwnerReference) error {
	if spec.Executor != nil {
		return unimplemented("spec.executor")
	}
	id := identify(m.meta)
	resource := s.resource(id, m.meta.Version)
	owner := ownership{work: work, owned: !orphaned(spec.DeleteOption, id)}
	strategy := cmp.Or(configFor(spec.ManifestConfigs, id).UpdateStrategy, &workv1.UpdateStrategy{Type: workv1.UpdateStrategyTypeUpdate})

	return retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
		var live *unstructured.Unstructured
		switch strategy.Type {
		case workv1.UpdateStrategyTypeReadOnly:
			return nil
		case workv1.UpdateStrategyTypeCreateOnly:
			live, err = createOnly(ctx, resource, m.object, owner)
		case workv1.UpdateStrategyTypeServerSideApply:
			live, err = serverSideApply(ctx, resource, m.object, owner, strategy.ServerSideApply)
		default:
			live, err = update(ctx, resource, m.object, owner)
		}
		if err == nil {
			m.uid = live.GetUID()
		}
		return err
	})
}

func createOnly(ctx context.Context, resource dynamic.ResourceInterface, want *unstructured.Unstructured, owner ownership,
) (*unstructured.Unstructured, error) {
	live, err := resource.Get(ctx, want.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return create(ctx, resource, want, owner)
	}
	if err != nil {
		return nil, err
	}
	return live, owner.patch(ctx, resource, live)
}

func create(ctx context.Context, resource dynamic.ResourceInterface, want *unstructured.Unstructured, owner ownership,
) (*unstructured.Unstructured, error) {
	object := want.DeepCopy()
	object.SetOwnerReferences(owner.applyTo(nil))
	return resource.Create(ctx, object, metav1.CreateOptions{})
}

func serverSideApply(ctx context.Context, resource dynamic.ResourceInterface, want *unstructured.Unstructured, owner ownership,
	config *workv1.ServerSideApplyConfig,
) (*unstructured.Unstructured, error) {
	config = cmp.Or(config, &workv1.ServerSideApplyConfig{})
	if len(config.IgnoreFields) > 0 {
		return nil, unimplemented("serverSideApply.ignoreFields")
	}
	live, err := resource.Apply(ctx, want.GetName(), want, metav1.ApplyOptions{
		FieldManager: cmp.Or(config.FieldManager, workv1.DefaultFieldManager),
		Force:        config.Force,
	})
	if apierrors.IsConflict(err) {
		// The API error is not wrapped, or it would be retried like a stale resourceVersion.
		return nil, fmt.Errorf("%w: %s", errFieldConflict, err.Error())
	}
	if err != nil {
		return nil, err
	}
	return live, owner.patch(ctx, resource, live)
}
