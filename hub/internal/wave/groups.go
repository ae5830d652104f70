package wave

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
)

type group struct {
	key       GroupKey
	mandatory bool
	clusters  []*Cluster
}

// urgency is more than the index of any group that a Placement can have.
const urgency = 1 << 30

// Urgent returns the key of a group for those of another's clusters that are to go ahead of all the rest.
func Urgent(key GroupKey) GroupKey {
	key.GroupIndex -= urgency
	return key
}

func (g group) String() string {
	if g.key.GroupIndex < 0 {
		g.key.GroupIndex += urgency
		return "the unfinished clusters of " + g.String()
	}
	if g.key.GroupName != "" {
		return fmt.Sprintf("group %d (%s)", g.key.GroupIndex, g.key.GroupName)
	}
	return fmt.Sprintf("group %d", g.key.GroupIndex)
}

func (g group) where(test func(*Cluster) bool) []*Cluster {
	return slices.DeleteFunc(slices.Clone(g.clusters), func(c *Cluster) bool { return !test(c) })
}

// open reports whether the group still has a cluster to wait for.
func (g group) open() bool {
	return slices.ContainsFunc(g.clusters, func(c *Cluster) bool {
		if !c.due() {
			return c.inFlight()
		}
		return c.Absence == Present || c.Absence == Held || c.Absence == Unreachable && g.mandatory
	})
}

func names(wanted clusterv1alpha1.MandatoryDecisionGroup, key GroupKey) bool {
	if wanted.GroupName != "" {
		return wanted.GroupName == key.GroupName
	}
	return wanted.GroupIndex == key.GroupIndex
}

// order puts mandatory groups first and the rest by index. A cluster that is listed twice stays in the earlier group.
func order(strategy Strategy, members map[GroupKey][]Cluster) []group {
	var groups []group
	for key := range members {
		named := func(wanted clusterv1alpha1.MandatoryDecisionGroup) bool { return names(wanted, key) }
		groups = append(groups, group{key: key, mandatory: slices.ContainsFunc(strategy.mandatory, named)})
	}
	slices.SortFunc(groups, func(a, b group) int {
		if a.mandatory != b.mandatory {
			if a.mandatory {
				return -1
			}
			return 1
		}
		// OCM numbers named groups before the unnamed.
		return cmp.Or(cmp.Compare(a.key.GroupIndex, b.key.GroupIndex), cmp.Compare(b.key.GroupName, a.key.GroupName))
	})
	seen := sets.New[string]()
	for i := range groups {
		for _, c := range members[groups[i].key] {
			if !seen.Has(c.Name) {
				seen.Insert(c.Name)
				groups[i].clusters = append(groups[i].clusters, &c)
			}
		}
		slices.SortFunc(groups[i].clusters, func(a, b *Cluster) int { return cmp.Compare(a.Name, b.Name) })
	}
	return slices.DeleteFunc(groups, func(g group) bool { return len(g.clusters) == 0 })
}

// checkMandatory refuses a mandatory group in which the attempt cannot be tried: a typo is no leave to skip the canary.
func checkMandatory(strategy Strategy, groups []group) error {
	for i, wanted := range strategy.mandatory {
		found := slices.ContainsFunc(groups, func(g group) bool {
			return names(wanted, g.key) && slices.ContainsFunc(g.clusters, func(c *Cluster) bool { return c.Absence != Left || !c.due() })
		})
		if !found {
			name := cmp.Or(wanted.GroupName, fmt.Sprint(wanted.GroupIndex))
			return field.Invalid(strategy.mandatoryPath.Index(i), name, "the Placement has no cluster in such a decision group")
		}
	}
	return nil
}
