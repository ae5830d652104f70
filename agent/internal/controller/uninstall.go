package controller

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/pkg/condition"
	"github.com/fleetwave/fleetwave/pkg/daemon"
)

// Uninstall takes the agent's place, and ends the manager once no release is unfinished. Before that it calls flush, if
// there is one, so that the hub hears of the reverts.
func Uninstall(ctx context.Context, m ctrl.Manager, agent client.ObjectKey, flush func(context.Context) error) error {
	live, err := client.New(m.GetConfig(), client.Options{Scheme: m.GetScheme()})
	if err != nil {
		return err
	}
	if err := daemon.StopDeployment(ctx, live, agent); err != nil {
		return err
	}
	return m.Add(manager.RunnableFunc(func(ctx context.Context) error {
		finished := func(ctx context.Context) (bool, error) { return allFinished(ctx, live) }
		if err := wait.PollUntilContextCancel(ctx, time.Second, true, finished); err != nil {
			return err
		}
		if flush != nil {
			if err := flush(ctx); err != nil {
				ctrl.LoggerFrom(ctx).Error(err, "Cannot send the last reports")
			}
		}
		// OCM puts the replicas back every few minutes.
		if err := daemon.StopDeployment(ctx, live, agent); err != nil {
			return err
		}
		return daemon.ErrDone
	}))
}

func allFinished(ctx context.Context, c client.Reader) (bool, error) {
	var releases v1alpha1.BatchReleaseList
	if err := c.List(ctx, &releases); err != nil {
		return false, err
	}
	for _, br := range releases.Items {
		if controllerutil.ContainsFinalizer(&br, v1alpha1.ReleaseFinalizer) {
			message := condition.Current(br.Status.Conditions).Message
			ctrl.LoggerFrom(ctx).Info("Waiting for a release", "namespace", br.Namespace, "name", br.Name, "message", message)
			return false, nil
		}
	}
	return true, nil
}
