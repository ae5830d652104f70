package preview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetwave/fleetwave/hub/internal/addon"
)

// checkClusters renders for each cluster that a stage would send the rollout, and adds the sizes that overrides give.
func (p *Plan) checkClusters(clusters map[string]*cluster) {
	byInputs, problems := map[string][]string{}, map[string][]string{}
	var agentless []string
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		c := clusters[name]
		if !c.staged {
			continue
		}
		if inputs, err := p.content.InputsFor(c.ManagedCluster); err != nil {
			problems[err.Error()] = append(problems[err.Error()], name)
		} else if inputs != "" {
			byInputs[inputs] = append(byInputs[inputs], name)
		}
		if !c.hasAgent && len(p.Releases) > 0 {
			agentless = append(agentless, name)
		}
	}
	for _, inputs := range slices.Sorted(maps.Keys(byInputs)) {
		if err := p.addSizes(inputs, len(byInputs[inputs])); err != nil {
			problems[err.Error()] = append(problems[err.Error()], byInputs[inputs]...)
		}
	}
	for _, problem := range slices.Sorted(maps.Keys(problems)) {
		p.Errors = append(p.Errors, fmt.Sprintf("%s: %s", strings.Join(problems[problem], ", "), problem))
	}
	if len(agentless) > 0 {
		p.warn("some clusters have no working agent, and would block: clusteradm addon enable --names %s --clusters %s", addon.Name, strings.Join(agentless, ","))
	}
}

func (p *Plan) addSizes(inputs string, clusters int) error {
	content, err := p.content.With(inputs)
	if err != nil {
		return err
	}
	releases, _ := releasesOf(p.revision.Spec.Releases, content.Manifests())
	for _, release := range releases {
		switch i := slices.IndexFunc(p.Releases, func(r Release) bool { return r.Workload == release.Workload && r.Size == release.Size }); {
		case i < 0:
			release.Clusters = clusters
			p.Releases = append(p.Releases, release)
		case p.Releases[i].Clusters > 0:
			p.Releases[i].Clusters += clusters
		}
	}
	return p.fits(content)
}
