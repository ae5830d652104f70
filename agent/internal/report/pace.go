package report

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
)

const (
	// healthGap is the least time between two reports that differ only in how ended releases are doing. With the hub's own gap,
	// a change still shows within a minute.
	healthGap = 40 * time.Second
	// promptChanges is how many changes that the hub acts on, or quotes, an attempt may report with no gap.
	promptChanges = 6
)

// change is how a report differs from the one that the hub has.
type change int

const (
	// news is anything about a release that is under way, and how it ends.
	news change = iota
	// dip is a release that has succeeded turning unavailable. The hub must hear of that before the soak ends.
	dip
	// aftermath is the end of a dip, or the pods of a failed release settling.
	aftermath
	// health is what the hub only shows.
	health
)

func changeFrom(stored, report v1alpha1.ClusterReport) change {
	if !equality.Semantic.DeepEqual(withoutHealth(stored), withoutHealth(report)) {
		return news
	}
	found := health
	for i, now := range report.Releases {
		switch before := stored.Releases[i]; {
		case now.Unavailable && !before.Unavailable:
			return dip
		case now.Unavailable != before.Unavailable, now.RollingState == v1alpha1.RolloutFailed && !equality.Semantic.DeepEqual(now, before):
			found = aftermath
		}
	}
	return found
}

// withoutHealth leaves out all that can go on changing once a release has ended.
func withoutHealth(full v1alpha1.ClusterReport) *v1alpha1.ClusterReport {
	report := full.DeepCopy()
	report.Message = ""
	for i := range report.Releases {
		if r := &report.Releases[i]; r.RollingState == v1alpha1.RolloutSucceed || r.RollingState == v1alpha1.RolloutFailed {
			r.Message, r.Live, r.Unavailable = "", nil, false
			r.RolloutTargetSize, r.UpgradedReplicas, r.UpgradedReadyReplicas = 0, 0, 0
		}
	}
	return report
}

// pace bounds the writes that flapping pods cause, for one rollout. The zero value holds nothing back.
type pace struct {
	next time.Time
	// prompt counts the changes since the last news that had no gap.
	prompt int
}

// wait returns how long a change has to wait, or 0.
func (p pace) wait(c change, now time.Time) time.Duration {
	if c == news || c == dip || c == aftermath && p.prompt < promptChanges {
		return 0
	}
	return max(0, p.next.Sub(now))
}

// after returns the pace once a change is sent. The next dip will not wait, so the end of this one waits for both.
func (p pace) after(c change, sent v1alpha1.ClusterReport, now time.Time) pace {
	switch {
	case c == news:
		return pace{}
	case c != health && p.prompt < promptChanges:
		return pace{next: p.next, prompt: p.prompt + 1}
	case slices.ContainsFunc(sent.Releases, func(r v1alpha1.ReleaseReport) bool { return r.Unavailable }):
		return pace{next: now.Add(2 * healthGap), prompt: p.prompt}
	default:
		return pace{next: now.Add(healthGap), prompt: p.prompt}
	}
}
