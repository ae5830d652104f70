package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/document"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/input"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/preview"
	"github.com/fleetwave/fleetwave/hub/internal/ui/cli/screen"
)

func (a *App) planCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "plan -f FILE", Short: "Check a FleetRollout, and show what applying it would do", Args: cobra.NoArgs,
		Long: "Check a FleetRollout, a BatchRelease or a RolloutPolicy, and show a release's batches. With a hub, also show the waves, " +
			"the diff, and the earliest times that policies and dependencies allow. Nothing is changed.",
	}
	files := withFiles(command)
	offline := command.Flags().Bool("offline", false, "Do not ask a hub, and fetch no source")
	zone := withTimeZone(command, "UTC")
	command.RunE = func(command *cobra.Command, _ []string) error {
		plans, given, err := a.readPlans(files)
		if err != nil {
			return err
		}
		if err := a.complete(command.Context(), plans, given, *offline); err != nil {
			return err
		}
		asked := slices.ContainsFunc(plans, func(plan *preview.Plan) bool { return plan.Change != "" })
		if asked {
			if err := a.viewer().CheckController(command.Context()); err != nil {
				a.warn(err)
			}
		}
		var problems []string
		for _, plan := range plans {
			problems = append(problems, plan.Errors...)
		}
		err = show(a, plans, func(screen.Screen) (page []screen.Line) {
			for i, plan := range plans {
				if i > 0 && (plan.Kind == preview.KindPolicy || plans[i-1].Kind == preview.KindPolicy) {
					page = append(page, nil)
				}
				page = append(page, planPage(plan, cmp.Or(zone(), time.UTC))...)
			}
			return page
		})
		if len(problems) > 0 {
			return errors.New(strings.Join(problems, "\n"))
		}
		return err
	}
	return a.withOutput(command)
}

// complete adds to the plans of rollouts and policies what only a hub or a source knows. It is no error if there is no hub.
func (a *App) complete(ctx context.Context, plans []*preview.Plan, given preview.Given, offline bool) error {
	hasHub := !offline
	for _, plan := range plans {
		if plan.Kind != preview.KindRollout && plan.Kind != preview.KindPolicy {
			continue
		}
		if hasHub {
			switch err := a.askHub(ctx, plan, given); {
			case meansNoHub(err):
				hasHub = false
				a.note("note", "with no hub, the waves and the diff are left out: "+err.Error())
			case err != nil:
				return err
			}
		}
		if !hasHub {
			plan.WithNoHub(ctx, given, !offline)
		}
	}
	var hub client.Reader
	if hasHub {
		hub = a.Hub
	}
	return preview.Together(ctx, hub, plans, time.Now().Truncate(time.Second))
}

func (a *App) askHub(ctx context.Context, plan *preview.Plan, given preview.Given) error {
	if err := a.connect(); err != nil {
		return err
	}
	err := plan.OnHub(ctx, a.Hub, given)
	if plan.Fleet != nil && plan.Fleet.Next != "" {
		plan.Fleet.Next += a.hubFlags()
	}
	return err
}

func meansNoHub(err error) bool {
	_, silent := errors.AsType[*url.Error](err)
	return silent || errors.Is(err, errNoHub) || meta.IsNoMatchError(err)
}

func (a *App) readPlans(files *files) (plans []*preview.Plan, given preview.Given, err error) {
	documents, err := files.read(a)
	if err != nil {
		return nil, given, err
	}
	given.Namespaces = map[string]map[string]string{}
	for _, d := range documents {
		if d.GetAPIVersion() == "v1" && d.GetKind() == "Namespace" {
			given.Namespaces[d.GetName()] = d.GetLabels()
		}
		if d.GetAPIVersion() == "v1" && (d.GetKind() == string(v1alpha1.SecretKind) || d.GetKind() == string(v1alpha1.ConfigMapKind)) {
			d.SetNamespace(cmp.Or(d.GetNamespace(), a.namespace()))
			given.Config = append(given.Config, d)
		}
		selects := slices.Contains([]string{"Placement", "ManagedClusterSet", "ManagedClusterSetBinding"}, d.GetKind())
		if !files.validate && d.GroupVersionKind().Group != v1alpha1.GroupVersion.Group && !selects {
			continue
		}
		typed, err := input.Typed(d)
		if err != nil {
			return nil, given, err
		}
		var plan *preview.Plan
		switch object := typed.(type) {
		case *clusterv1beta1.Placement:
			object.Namespace = cmp.Or(object.Namespace, a.namespace())
			given.Placements = append(given.Placements, object)
		case *clusterv1beta2.ManagedClusterSetBinding:
			object.Namespace = cmp.Or(object.Namespace, a.namespace())
			given.Bindings = append(given.Bindings, *object)
		case *clusterv1beta2.ManagedClusterSet:
			given.Sets = append(given.Sets, *object)
		case *v1alpha1.FleetRollout:
			object.Namespace = cmp.Or(object.Namespace, a.namespace())
			given.Rollouts = append(given.Rollouts, object.Reference())
			plan, err = preview.Of(object)
			if err == nil && files.validate {
				err = checkManifests(object)
			}
		case *v1alpha1.RolloutPolicy:
			given.Policies = append(given.Policies, *object)
			plan, err = preview.OfPolicy(object, time.Now())
		case *v1alpha1.BatchRelease:
			object.Namespace = cmp.Or(object.Namespace, a.namespace())
			plan, err = preview.OfRelease(object)
		}
		if err != nil {
			return nil, given, d.Errorf("%w", err)
		}
		if plan != nil {
			plans = append(plans, plan)
		}
	}
	if len(plans) == 0 {
		return nil, given, fmt.Errorf("%s: there is no FleetRollout, BatchRelease or RolloutPolicy of %s in it; "+
			"see fleetwave create, and fleetwave convert", strings.Join(files.paths, ", "), v1alpha1.GroupVersion)
	}
	return plans, given, nil
}

// checkManifests finds the mistyped fields that the hub would pass on to a cluster.
func checkManifests(rollout *v1alpha1.FleetRollout) (err error) {
	for i, manifest := range rollout.Spec.ManifestWorkTemplate.Workload.Manifests {
		path := fmt.Sprintf("spec.manifestWorkTemplate.workload.manifests[%d]", i)
		d := document.Document{File: path, Unstructured: &unstructured.Unstructured{}}
		problem := d.UnmarshalJSON(manifest.Raw)
		if problem == nil {
			_, problem = input.Typed(d)
		}
		err = errors.Join(err, problem)
	}
	return err
}
