package daemon

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ErrDone ends a program well, when its setup or one of its runnables returns it.
var ErrDone = errors.New("done")

// UninstallFlag adds --uninstall, which names the program's own Deployment. Without it, that name stays empty.
func UninstallFlag(usage string) *client.ObjectKey {
	deployment := &client.ObjectKey{}
	flag.Func("uninstall", "Stop the Deployment `NAMESPACE/NAME`, "+usage+", and exit.", func(value string) error {
		deployment.Namespace, deployment.Name, _ = strings.Cut(value, "/")
		if deployment.Namespace == "" || deployment.Name == "" {
			return errors.New("must be NAMESPACE/NAME")
		}
		return nil
	})
	return deployment
}

// StopDeployment scales a Deployment to zero, if it exists, and waits until it counts no pod. The client must have no cache.
func StopDeployment(ctx context.Context, c client.Client, name client.ObjectKey) error {
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name}}
	err := wait.PollUntilContextCancel(ctx, time.Second, true, func(ctx context.Context) (bool, error) {
		err := c.Patch(ctx, deployment, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"replicas":0}}`)))
		return deployment.Status.Replicas == 0, err
	})
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("stopping Deployment %s: %w", name, err)
	}
	return nil
}
