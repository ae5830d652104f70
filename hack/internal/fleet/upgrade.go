package fleet

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/hack/internal/kube"
	"github.com/fleetwave/fleetwave/hack/internal/process"
)

var agentName = regexp.MustCompile(`^(cluster\d+)-agent$`)

// Upgrade gives one side of a fleet that was started from an earlier release the chart of the sandbox at self, and then
// the program beside it. The process keeps its arguments.
func (d Dir) Upgrade(ctx context.Context, self, name string) error {
	f := &fleet{Options: Options{Self: self}}
	if err := f.renderChart(); err != nil {
		return err
	}
	cluster, today, err := f.placeOf(name)
	if err != nil {
		return err
	}
	return d.withProcess(name, func(record process.Record) error {
		admin, err := kube.NewClient(d.Kubeconfig(cluster))
		if err != nil {
			return err
		}
		for _, object := range today.objects {
			err := admin.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("upgrade"), client.ForceOwnership)
			if err != nil {
				return fmt.Errorf("%s: apply %s %s: %w", cluster, object.GetKind(), object.GetName(), err)
			}
		}
		if err := d.processes().Stop(ctx, name); err != nil {
			return err
		}
		record.Path = f.program(today.deployment.Name)
		return d.processes().Start(ctx, record.Spec)
	})
}

// placeOf returns the cluster that a process belongs to, and its side of the chart.
func (f *fleet) placeOf(name string) (string, side, error) {
	if name == HubController {
		return "hub", f.hubSide, nil
	}
	if found := agentName.FindStringSubmatch(name); found != nil {
		return found[1], f.agentSide, nil
	}
	return "", side{}, fmt.Errorf("cannot upgrade %q: name hub-controller or clusterN-agent", name)
}

// program returns the path of one of Fleetwave's own.
func (f *fleet) program(name string) string {
	if f.Release != "" {
		return filepath.Join(f.Release, "bin", name)
	}
	return filepath.Join(filepath.Dir(f.Self), name)
}
