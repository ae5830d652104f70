// Package resolve turns what a rollout refers to into a bundle: it reads, fetches and builds. It is slow, and writes nothing. The hub calls
// it outside its passes, and fleetwave plan calls it too.
package resolve

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/render"
	"github.com/fleetwave/fleetwave/hub/internal/revision"
	"github.com/fleetwave/fleetwave/hub/internal/source"
	"github.com/fleetwave/fleetwave/hub/internal/source/build"
	"github.com/fleetwave/fleetwave/hub/internal/source/bundle"
	"github.com/fleetwave/fleetwave/hub/internal/source/remote"
)

var (
	sourcePath = field.NewPath("spec", "source")
	helmPath   = sourcePath.Child("helm")
)

// Fetcher is a remote.Fetcher.
type Fetcher interface {
	Chart(ctx context.Context, chart remote.Chart, access remote.Access) (source.Archive, error)
	Artifact(ctx context.Context, address string, access remote.Access) (source.Archive, error)
}

// Builder is a build.Builder.
type Builder interface {
	Chart(ctx context.Context, archive source.Archive, release build.Release) (build.Result, error)
	Artifact(ctx context.Context, archive source.Archive, path string) (build.Result, error)
}

// Resolver may be used concurrently.
type Resolver struct {
	// Hub reads Secrets, so it must have no cache.
	Hub     client.Reader
	Fetcher Fetcher
	Builder Builder
}

// Clusters has, for each of the different inputs of a fleet, the name of one cluster that has them.
type Clusters map[render.ChartInputs]string

// ClustersOf leaves out a cluster that lacks a value which an override uses. That is refused when the attempt is to start.
func ClustersOf(overrides render.Overrides, fleet []*clusterv1.ManagedCluster) Clusters {
	clusters := Clusters{}
	for _, cluster := range fleet {
		inputs, err := overrides.InputsFor(cluster)
		if err != nil {
			continue
		}
		own := overrides.ChartInputs(inputs)
		if first, found := clusters[own]; !found || cluster.Name < first {
			clusters[own] = cluster.Name
		}
	}
	return clusters
}

// Result is a bundle that is not stored yet. The chart is nil for any other source.
type Result struct {
	Bundle *bundle.Bundle
	Chart  *bundle.Chart
}

// Resolve makes the bundle for a rollout's spec and config, with a rendering for each of the clusters. It asks the registry only if no
// stored revision has the same spec, so a changed Secret never picks up a tag that has moved.
func (r Resolver) Resolve(ctx context.Context, history History, config *Config, clusters Clusters) (Result, error) {
	spec := &history.Rollout.Spec
	specHash, err := revision.SpecHash(history.Rollout)
	if err != nil {
		return Result{}, err
	}
	head := bundle.Head{SpecHash: specHash, Values: config.valuesSum, Config: config.manifestsSum, Salt: rand.Text()}
	if earlier := history.find(func(*bundle.Bundle) bool { return true }); earlier != nil {
		head.Salt = earlier.Salt
	}
	draft := bundle.NewDraft()
	var result Result
	switch same := history.find(func(b *bundle.Bundle) bool { return b.SpecHash == specHash }); {
	case spec.Source == nil:
	case spec.Source.Helm != nil:
		result.Chart, err = r.renderChart(ctx, history, config, clusters, draft, &head)
	case same != nil:
		head.Digest, head.Notes = same.Digest, same.Notes
		_, err = copyRenderings(same, draft)
	default:
		err = r.buildArtifact(ctx, history.Rollout, draft, &head)
	}
	if err != nil {
		return Result{}, err
	}
	result.Bundle, err = draft.Bundle(head, config.manifests)
	return result, err
}

func (r Resolver) buildArtifact(ctx context.Context, rollout *v1alpha1.FleetRollout, draft *bundle.Draft, head *bundle.Head) error {
	oci := rollout.Spec.Source.OCI
	access, err := r.access(ctx, rollout)
	if err != nil {
		return err
	}
	archive, err := r.Fetcher.Artifact(ctx, oci.URL, access)
	if err != nil {
		return within(sourcePath.Child("oci").String(), err)
	}
	built, err := r.Builder.Artifact(ctx, archive, oci.Path)
	if err != nil {
		return within(sourcePath.Child("oci").String(), err)
	}
	head.Digest, head.Notes = archive.Digest, built.Notes
	return draft.Add("", built.Manifests)
}

func copyRenderings(from *bundle.Bundle, draft *bundle.Draft) (*render.Built, error) {
	built, err := from.Built()
	if err != nil {
		return nil, err
	}
	for _, inputs := range built.Rendered() {
		if err := draft.Add(inputs, built.Rendering(inputs)); err != nil {
			return nil, err
		}
	}
	return built, nil
}

func (r Resolver) access(ctx context.Context, rollout *v1alpha1.FleetRollout) (remote.Access, error) {
	spec := rollout.Spec.Source
	access := remote.Access{Insecure: spec.Insecure}
	if spec.SecretRef == nil {
		// The address asks for it in so many words, and no login is at stake.
		access.Insecure = spec.Insecure || spec.Helm != nil && strings.HasPrefix(spec.Helm.Repository, "http://")
		return access, nil
	}
	path := sourcePath.Child("secretRef")
	secret, err := get(ctx, r.Hub, rollout.Namespace, Reference{v1alpha1.SecretKind, spec.SecretRef.Name}, path)
	if err != nil {
		return access, err
	}
	access.Login, err = remote.LoginFrom(secret.(*corev1.Secret).Data)
	return access, within(fmt.Sprintf("%s: Secret %s/%s", path, rollout.Namespace, spec.SecretRef.Name), err)
}

// within says where an error was met, and keeps a Fault's cause.
func within(place string, err error) error {
	if fault, isFault := errors.AsType[*source.Fault](err); isFault {
		return source.Faultf(fault.Cause, "%s: %s", place, fault.Message)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", place, err)
	}
	return nil
}
