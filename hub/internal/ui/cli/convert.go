package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/wrap"
)

func (a *App) convertCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "convert (NAME | -f FILE)", Short: "Print a FleetRollout that takes over from a ManifestWorkReplicaSet", Args: between(0, 1),
	}
	files := withFiles(command)
	batches := command.Flags().Bool("batches", false, "Also release its workloads in batches, which needs the agent")
	setAuthor := a.withAuthor(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		var objects []runtime.Object
		var err error
		switch {
		case len(args) == 0:
			objects, err = a.readForConversion(files)
		case len(files.paths) > 0:
			err = errors.New("give a name or -f, but not both")
		default:
			objects, err = a.getForConversion(command.Context(), args[0])
		}
		if err != nil {
			return err
		}
		converted := false
		for i, object := range objects {
			set, isSet := object.(*workv1alpha1.ManifestWorkReplicaSet)
			if !isSet {
				continue
			}
			rollout := wrap.ReplicaSet(set)
			if err := setAuthor(rollout); err != nil {
				return err
			}
			if *batches {
				rollout.Spec.ReleaseDefaults = wrap.DefaultPace().Releases()
			}
			if _, err := check(&wrap.Result{Rollout: rollout}); err != nil {
				return fmt.Errorf("%s: %w", strings.Join(append(files.paths, "ManifestWorkReplicaSet "+set.Name), ": "), err)
			}
			objects[i] = rollout
			converted = true
		}
		if !converted {
			return fmt.Errorf("%s: there is no ManifestWorkReplicaSet in it", strings.Join(files.paths, ", "))
		}
		return a.printObjects(objects...)
	}
	return a.withOutput(command)
}

func (a *App) getForConversion(ctx context.Context, name string) ([]runtime.Object, error) {
	if err := a.connect(); err != nil {
		return nil, err
	}
	set := &workv1alpha1.ManifestWorkReplicaSet{}
	if err := a.Hub.Get(ctx, client.ObjectKey{Namespace: a.namespace(), Name: name}, set); err != nil {
		return nil, err
	}
	return []runtime.Object{set}, nil
}

// readForConversion passes on whatever is no ManifestWorkReplicaSet as it is.
func (a *App) readForConversion(files *files) ([]runtime.Object, error) {
	documents, err := files.read(a)
	if err != nil {
		return nil, err
	}
	replicaSet := schema.GroupKind{Group: workv1alpha1.GroupName, Kind: "ManifestWorkReplicaSet"}
	objects := make([]runtime.Object, len(documents))
	for i, d := range documents {
		objects[i] = d.Unstructured
		if d.GroupVersionKind().GroupKind() != replicaSet {
			continue
		}
		typed, err := input.Typed(d)
		if err != nil {
			return nil, err
		}
		if typed != nil {
			objects[i] = typed
		}
	}
	return objects, nil
}
