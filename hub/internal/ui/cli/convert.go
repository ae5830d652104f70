package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/wrap"
)

func (a *App) convertCommand() *cobra.Command {
	command := &cobra.Command{Use: "convert (NAME | -f FILE)", Short: "Print a FleetRollout that takes over from a ManifestWorkReplicaSet", Args: between(0, 1)}
	files := withFiles(command)
	batches := command.Flags().Bool("batches", false, "Also release its workloads in batches, which needs the agent")
	command.RunE = func(command *cobra.Command, args []string) error {
		var objects []runtime.Object
		var err error
		switch {
		case len(args) == 0:
			objects, err = a.readForConversion(files)
		case len(files.paths) > 0:
			err = errors.New("give a name or -f, but not both")
		default:
			set := &workv1alpha1.ManifestWorkReplicaSet{}
			if objects, err = []runtime.Object{set}, a.connect(); err == nil {
				err = a.Hub.Get(command.Context(), client.ObjectKey{Namespace: a.namespace(), Name: args[0]}, set)
			}
		}
		if err != nil {
			return err
		}
		converted := false
		for i, object := range objects {
			if set, ok := object.(*workv1alpha1.ManifestWorkReplicaSet); ok {
				rollout := wrap.ReplicaSet(set)
				if objects[i], converted = rollout, true; *batches {
					rollout.Spec.ReleaseDefaults = wrap.DefaultReleases()
				}
				if _, err := check(&wrap.Result{Rollout: rollout}); err != nil {
					return fmt.Errorf("%s: %w", strings.Join(append(files.paths, "ManifestWorkReplicaSet "+set.Name), ": "), err)
				}
			}
		}
		if !converted {
			return fmt.Errorf("%s: there is no ManifestWorkReplicaSet in it", strings.Join(files.paths, ", "))
		}
		return a.printObjects(objects...)
	}
	return a.withOutput(command)
}

// readForConversion passes on whatever is no ManifestWorkReplicaSet as it is.
func (a *App) readForConversion(files *files) (objects []runtime.Object, err error) {
	documents, err := files.read(a)
	for _, d := range documents {
		object := runtime.Object(d.Unstructured)
		if d.GroupVersionKind().GroupKind().String() == "ManifestWorkReplicaSet."+workv1alpha1.GroupName {
			if object, err = d.Typed(); err != nil {
				return nil, err
			}
		}
		objects = append(objects, cmp.Or(object, runtime.Object(d.Unstructured)))
	}
	return objects, err
}
