package work

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	workv1 "open-cluster-management.io/api/work/v1"
)

// manifest is one entry of a work, and what came of applying it.
type manifest struct {
	object *unstructured.Unstructured
	// meta lacks the resource when the cluster does not know the kind.
	meta workv1.ManifestResourceMeta
	// uid is that of the object on the spoke, if applying it showed that.
	uid types.UID
	err error
}

// applyTiers is the order in which OCM applies kinds. Any other kind comes last.
var applyTiers = [][]string{
	{"CustomResourceDefinition", "Namespace", "PersistentVolume", "PriorityClass", "StorageClass"},
	{"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"},
	{"LimitRange", "NetworkPolicy", "PodDisruptionBudget", "ResourceQuota", "ServiceAccount"},
	{"ConfigMap", "PersistentVolumeClaim", "Secret"},
	{"Service"},
	{"CronJob", "DaemonSet", "Deployment", "HorizontalPodAutoscaler", "Job", "Pod", "ReplicaSet", "ReplicationController", "StatefulSet"},
	{
		"APIService", "MutatingWebhookConfiguration", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
		"ValidatingWebhookConfiguration",
	},
}

func (s spoke) parse(raw []workv1.Manifest) []*manifest {
	manifests := make([]*manifest, len(raw))
	for i := range raw {
		m := &manifest{object: &unstructured.Unstructured{}, meta: workv1.ManifestResourceMeta{Ordinal: int32(i)}}
		manifests[i] = m
		m.err = m.object.UnmarshalJSON(raw[i].Raw)
		if m.err != nil {
			continue
		}
		m.object.SetUID("")
		kind := m.object.GroupVersionKind()
		m.meta.Group = kind.Group
		m.meta.Version = kind.Version
		m.meta.Kind = kind.Kind
		m.meta.Namespace = m.object.GetNamespace()
		m.meta.Name = m.object.GetName()
		mapping, err := s.client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
		if err != nil {
			m.err = fmt.Errorf("the cluster does not serve the kind %s: %w", kind.Kind, err)
			continue
		}
		m.meta.Resource = mapping.Resource.Resource
		if mapping.Scope.Name() == meta.RESTScopeNameRoot {
			m.meta.Namespace = ""
		}
	}
	return manifests
}

func inApplyOrder(manifests []*manifest) []*manifest {
	tier := func(m *manifest) int {
		if i := slices.IndexFunc(applyTiers, func(kinds []string) bool { return slices.Contains(kinds, m.meta.Kind) }); i >= 0 {
			return i
		}
		return len(applyTiers)
	}
	return slices.SortedStableFunc(slices.Values(manifests), func(a, b *manifest) int { return cmp.Compare(tier(a), tier(b)) })
}

// configFor merges the manifestConfigs that match an object.
//
// The first entry to set a field wins, except for feedbackScrapeType. That comes from the last entry, where the CRD
// defaults it to Poll, and counts only if some entry gives the object a rule or a strategy.
func configFor(configs []workv1.ManifestConfigOption, id workv1.ResourceIdentifier) workv1.ManifestConfigOption {
	var merged workv1.ManifestConfigOption
	for _, config := range configs {
		want := config.ResourceIdentifier
		if want.Group != id.Group || want.Resource != id.Resource || !matches(want.Namespace, id.Namespace) || !matches(want.Name, id.Name) {
			continue
		}
		if len(merged.ConditionRules) == 0 {
			merged.ConditionRules = config.ConditionRules
		}
		if len(merged.FeedbackRules) == 0 {
			merged.FeedbackRules = config.FeedbackRules
		}
		merged.UpdateStrategy = cmp.Or(merged.UpdateStrategy, config.UpdateStrategy)
		merged.FeedbackScrapeType = config.FeedbackScrapeType
	}
	if len(merged.ConditionRules) == 0 && len(merged.FeedbackRules) == 0 && merged.UpdateStrategy == nil {
		return workv1.ManifestConfigOption{}
	}
	return merged
}

var onlyStar = strings.NewReplacer(`\`, `\\`, `?`, `\?`, `[`, `\[`)

// matches knows one wildcard, the star.
func matches(pattern, name string) bool {
	matched, err := path.Match(onlyStar.Replace(pattern), name)
	return err == nil && matched
}

// orphaned reports whether the object is to outlive the work. Orphan rules have no wildcards.
func orphaned(option *workv1.DeleteOption, id workv1.ResourceIdentifier) bool {
	switch {
	case option == nil || option.PropagationPolicy == workv1.DeletePropagationPolicyTypeForeground:
		return false
	case option.PropagationPolicy == workv1.DeletePropagationPolicyTypeOrphan:
		return true
	default:
		return option.SelectivelyOrphan != nil && slices.Contains(option.SelectivelyOrphan.OrphaningRules, workv1.OrphaningRule(id))
	}
}
