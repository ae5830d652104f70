package policy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/fixture"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

const (
	nights = `windows: [{start: "0 22 * * MON-THU", duration: 6h}]`
	berlin = `timeZone: {name: Europe/Berlin}`
)

// monday is 4 January 2027, at noon.
var monday = time.Date(2027, time.January, 4, 12, 0, 0, 0, time.UTC)

// book names its policies a, b and so on.
func book(specs ...string) *policy.Book {
	var objects []v1alpha1.RolloutPolicy
	for i, spec := range specs {
		objects = append(objects, fixture.Decode[v1alpha1.RolloutPolicy](fmt.Sprintf("{metadata: {name: %c}, spec: {%s}}", 'a'+i, spec)))
	}
	return policy.NewBook(objects)
}

// classOf takes the YAML of a ManagedCluster, or null.
func classOf(b *policy.Book, cluster string) *policy.Class {
	clusters := map[string]*clusterv1.ManagedCluster{"c": fixture.Decode[*clusterv1.ManagedCluster](cluster)}
	return b.Bind(policy.Subject{}, clusters).ClassOf("c")
}

func claiming(zone string) string {
	return fmt.Sprintf("{status: {clusterClaims: [{name: tz, value: %q}]}}", zone)
}

func freeze(from, until, more string) string {
	return fmt.Sprintf(`freezes: [{name: peak, from: "%sT00:00:00Z", until: "%sT00:00:00Z", %s}]`, from, until, more)
}

func TestAMistakeNamesItsFieldAndClosesTheClusters(t *testing.T) {
	const badSelector = "{matchExpressions: [{key: env, operator: Is}]}"
	for spec, mistake := range map[string]string{
		`windows: [{start: "0 1 * * *", duration: 1h}, {start: "0 1 * * MOM", duration: 1h}]`: `spec.windows[1].start: Invalid value: ` +
			`"0 1 * * MOM": "MOM" is no day of the week`,
		"timeZone: {name: Europe/Berln}":                 `spec.timeZone.name: Invalid value: "Europe/Berln" is no IANA zone`,
		"timeZone: {name: Mars, fromClaim: tz}":          "spec.timeZone.name",
		"timeZone: {fromAnnotation: time zone}":          "spec.timeZone.fromAnnotation",
		"budgets: [{maxClusters: 1, perLabel: a/b/c}]":   "spec.budgets[0].perLabel",
		"clusterSelector: {matchLabels: {env: prod!}}":   "spec.clusterSelector",
		"clusterSelector: " + badSelector:                "spec.clusterSelector",
		"namespaceSelector: " + badSelector:              "spec.namespaceSelector",
		"rolloutSelector: " + badSelector + "," + nights: "spec.rolloutSelector",
	} {
		NewWithT(t).Expect(classOf(book(spec), claiming("UTC")).ClosureAt(monday, nil)).To(And(
			HaveField("Kind", v1alpha1.HoldInvalidPolicy), HaveField("Policy", "a"), HaveField("Until", BeZero()),
			HaveField("Cause", HavePrefix("closed by policy a, until its owner mends it: "+mistake))), spec)
	}
}

func TestAPolicySelectsByLabels(t *testing.T) {
	const (
		prod   = "clusterSelector: {matchLabels: {env: prod}}"
		notDev = "clusterSelector: {matchExpressions: [{key: env, operator: NotIn, values: [dev]}]}"
	)
	g := NewWithT(t)
	for _, tc := range []struct {
		spec, cluster string
		selects       bool
	}{
		{"", "{}", true},
		{"clusterSelector: {}", "null", true},
		{prod, "{metadata: {labels: {env: prod}}}", true},
		{prod, "{metadata: {labels: {env: dev}}}", false},
		{prod + ", timeZone: {name: Mars}", "{}", false},
		{prod, "null", false},
		{notDev, "{}", true},
		{notDev, "null", true},
	} {
		g.Expect(classOf(book(tc.spec), tc.cluster) != nil).To(Equal(tc.selects), "%s on %s", tc.spec, tc.cluster)
	}

	b := book("namespaceSelector: {matchLabels: {team: shop}}, rolloutSelector: {matchLabels: {tier: web}}")
	shop, web := labels.Set{"team": "shop"}, labels.Set{"tier": "web"}
	g.Expect(b.ReadsNamespaces()).To(BeTrue())
	g.Expect(b.Bind(policy.Subject{Labels: web, NamespaceLabels: shop}, nil)).NotTo(BeNil())
	g.Expect(b.Bind(policy.Subject{Labels: web}, nil)).To(BeNil())
	g.Expect(b.Bind(policy.Subject{NamespaceLabels: shop}, nil).ClassOf("c")).To(BeNil())
	g.Expect(book("namespaceSelector: {}").ReadsNamespaces()).To(BeFalse())
}

func TestAZoneIsTheClustersOwnOrElseThePolicys(t *testing.T) {
	const (
		annotated = "{metadata: {annotations: {tz: Asia/Tokyo}}}"
		closed    = "closed by policy a until Mon 22:00 "
		unknown   = "closed by policy a, since its time zone is unknown: "
	)
	for _, tc := range []struct{ zone, cluster, cause string }{
		{"", claiming("Asia/Tokyo"), closed + "UTC"},
		{"name: Europe/Berlin", claiming("Asia/Tokyo"), closed + "Europe/Berlin"},
		{"fromClaim: tz", claiming("Asia/Kolkata"), closed + "Asia/Kolkata"},
		{"fromAnnotation: tz, name: Europe/Berlin", annotated, closed + "Asia/Tokyo"},
		{"fromClaim: tz, name: Europe/Berlin", annotated, closed + "Europe/Berlin"},
		{"fromClaim: tz", annotated, unknown + "it has no claim tz"},
		{"fromClaim: tz", "null", unknown + "it has no claim tz"},
		{"fromAnnotation: tz", claiming("Asia/Tokyo"), unknown + "it has no annotation tz"},
		{"fromClaim: tz, name: Europe/Berlin", claiming("Tokyo"), unknown + `claim tz: "Tokyo" is no IANA zone, such as Europe/Berlin`},
		{"fromClaim: tz", claiming("Local"), unknown + `claim tz: "Local" is no IANA zone, such as Europe/Berlin`},
	} {
		class := classOf(book(nights+", timeZone: {"+tc.zone+"}"), tc.cluster)
		NewWithT(t).Expect(class.ClosureAt(monday, nil)).To(HaveField("Cause", tc.cause))
	}
	NewWithT(t).Expect(classOf(book("timeZone: {fromClaim: tz}"), "{}").ClosureAt(monday, nil)).To(BeNil(), "only windows need a zone")
}

func TestOnlyClustersWithTheSamePoliciesAndZonesShareAClass(t *testing.T) {
	g := NewWithT(t)
	b := book(nights+", timeZone: {fromClaim: tz}", "clusterSelector: {matchLabels: {env: prod}}, require: {approval: Once}")
	g.Expect(classOf(b, claiming("UTC"))).To(BeIdenticalTo(classOf(b, claiming("UTC"))))
	g.Expect(classOf(b, claiming("UTC"))).NotTo(BeIdenticalTo(classOf(b, claiming("Asia/Tokyo"))))
	for _, odd := range []string{"UTC\x00b=", "UTCb\x00\x00"} {
		g.Expect(classOf(b, claiming(odd)).Fault).To(HaveField("Kind", v1alpha1.HoldUnknownZone))
	}
	prod := classOf(b, "{metadata: {labels: {env: prod}}, "+claiming("UTC")[1:])
	g.Expect(prod).To(And(HaveField("Fault", BeNil()), HaveField("Floors.Approval", v1alpha1.ApproveOnce)))
}

func TestAClosureNamesThePolicyItsReasonAndTheEnd(t *testing.T) {
	for _, tc := range []struct {
		specs []string
		cause string
		// lasts is in hours.
		lasts float64
	}{
		{[]string{""}, "", 24},
		{[]string{`windows: [{start: "0 9 * * *", duration: 8h}]`}, "", 5},
		{[]string{freeze("2027-01-05", "2027-01-06", "")}, "", 12},
		{[]string{nights + ", reason: Shops are open, " + berlin}, "closed by policy a until Mon 22:00 Europe/Berlin (Shops are open)", 9},
		{[]string{nights, `windows: [{start: "0 1 * * *", duration: 1h}]`}, "closed by policy b until Tue 01:00 UTC", 13},
		{[]string{freeze("2027-01-01", "2027-01-06", "")}, "closed by policy a until Wed 00:00 UTC (freeze peak)", 36},
		{[]string{freeze("2027-01-01", "2027-01-06", "") + ", reason: Ask us"},
			"closed by policy a until Wed 00:00 UTC (freeze peak: Ask us)", 36},
		{[]string{nights, freeze("2027-01-01", "2027-01-09", "reason: Sale") + ", reason: Ask us"},
			"closed by policy b until Mon 11 Jan 2027 22:00 UTC (freeze peak: Sale)", 34},
		{[]string{`windows: [{start: "0 9 * * WED", duration: 1h}], ` + freeze("2027-01-05", "2027-01-06", "")},
			"closed by policy a until Wed 09:00 UTC", 12},
		{[]string{`freezes: [{name: f, from: "2027-01-01T00:00:00Z", until: "2027-01-04T13:00:36+01:00"}]`},
			"closed by policy a until Mon 12:00:36 UTC (freeze f)", 0.01},
		{[]string{`windows: [{start: "0 0 * 2 MON#5", duration: 1h}]`}, "closed by policy a, whose windows never open", 24},
		{[]string{nights, "", `windows: [{start: "0 9 * * *", duration: 8h}]`},
			"closed by policies a and c, which leave it no window: theirs are never open together", 24},
	} {
		g := NewWithT(t)
		standing := classOf(book(tc.specs...), "{}").At(monday)
		g.Expect(standing.Lasts.Sub(monday).Hours()).To(BeNumerically("~", tc.lasts, 1e-6), "%s", tc.specs)
		if tc.cause == "" {
			g.Expect(standing.Closure).To(BeNil(), "%s", tc.specs)
		} else {
			g.Expect(standing.Closure).To(HaveField("Cause", tc.cause))
		}
	}
}

func TestWindowsThatKeepMissingEachOtherOpenOnceTheyMeet(t *testing.T) {
	g := NewWithT(t)
	even := strings.Repeat(`{start: "*/2 * * * *", duration: 1m},`, 31)
	odd := strings.Repeat(`{start: "1-59/2 * * * *", duration: 1m},`, 31)
	class := classOf(book("windows: ["+even+"]", "windows: ["+odd+`{start: "0 11 * * TUE", duration: 1m}]`), "{}")
	g.Expect(class.At(monday).Closure).To(And(HaveField("Kind", v1alpha1.HoldNoWindow), HaveField("Cause", HaveSuffix("UTC, if ever"))))
	now := monday
	for class.At(now).Closure != nil && now.Before(monday.AddDate(0, 0, 2)) {
		now = class.At(now).Lasts
	}
	g.Expect(now).To(BeTemporally("==", monday.Add(23*time.Hour)))
}

func TestAStandingThatIsRememberedFollowsTheClockBothWays(t *testing.T) {
	class := classOf(book(nights), "{}")
	for _, tc := range []struct {
		after time.Duration
		open  bool
	}{
		{0, false}, {10*time.Hour - 1, false}, {10 * time.Hour, true}, {9 * time.Hour, false},
		{16*time.Hour - 1, true}, {16 * time.Hour, false},
	} {
		NewWithT(t).Expect(class.ClosureAt(monday.Add(tc.after), nil) == nil).To(Equal(tc.open), "after %s", tc.after)
	}
}

func TestTheGlassPassesAllButALaterStopSwitch(t *testing.T) {
	const (
		created = `metadata: {name: a, creationTimestamp: "2027-01-04T10:00:00Z", generation: `
		thrown  = `}, spec: {suspend: true, suspendedBy: kim, reason: Outage}`
		seen    = `, status: {observedGeneration: 2, suspension: {since: "2027-01-04T11:30:00Z"}}`
	)
	for _, tc := range []struct {
		policy string
		passes bool
	}{
		{created + "1}, spec: {" + nights + "}", true},
		{created + "1}, spec: {timeZone: {name: Mars}}", true},
		{created + "1}, spec: {" + freeze("2027-01-01", "2027-01-06", "") + "}", true},
		{created + "1" + thrown, true},
		{strings.Replace(created, "T10", "T12", 1) + "1" + thrown, false},
		{strings.Replace(created, "T10", "T11", 1) + "1" + thrown, false},
		{created + "2" + thrown, false},
		{created + "2" + thrown + seen, false},
		{created + "2" + thrown + strings.Replace(seen, "T11", "T10", 1), true},
		{created + "4" + thrown + strings.Replace(seen, "T11", "T10", 1), false},
	} {
		g := NewWithT(t)
		object := fixture.Decode[v1alpha1.RolloutPolicy]("{" + tc.policy + "}")
		class := classOf(policy.NewBook([]v1alpha1.RolloutPolicy{object}), "{}")
		glass := fixture.Decode[*v1alpha1.BrokenGlass](`{time: "2027-01-04T11:00:00Z"}`)
		g.Expect(class.ClosureAt(monday, glass) == nil).To(Equal(tc.passes), tc.policy)
		g.Expect(class.ClosureAt(monday, nil)).NotTo(BeNil(), tc.policy)
	}
	both := classOf(book("timeZone: {name: Mars}", "suspend: true, suspendedBy: kim, reason: Outage"), "{}")
	NewWithT(t).Expect(both.ClosureAt(monday, nil)).
		To(Equal(&policy.Closure{Kind: v1alpha1.HoldSuspended, Policy: "b", Cause: "suspended by policy b (kim: Outage)"}))
}

func TestFloorsAreTheHighestOfEachKind(t *testing.T) {
	g := NewWithT(t)
	b := book("require: {approval: PerGroup, minSuccessTime: 1m}", nights, "require: {approval: Once, approverNotAuthor: true}",
		"require: {approval: None, minSuccessTime: 10m}")
	floors := classOf(b, "{}").Floors
	g.Expect(floors).To(Equal(&v1alpha1.StageFloors{Policies: []string{"a", "c", "d"}, Floors: v1alpha1.Floors{
		Approval: v1alpha1.ApprovePerGroup, MinSuccessTime: &metav1.Duration{Duration: 10 * time.Minute}, ApproverNotAuthor: true,
	}}))
	g.Expect(policy.Highest(floors, floors.DeepCopy())).To(Equal(floors))
	g.Expect(policy.Soak(floors)).To(Equal(10 * time.Minute))
	g.Expect(policy.NeedsApproval(floors)).To(BeTrue())
	g.Expect(b.Policies[0].Spec.Require.MinSuccessTime.Duration).To(Equal(time.Minute), "a policy is not changed")
	for _, spec := range []string{nights, "require: {}", "require: {approval: None}"} {
		none := classOf(book(spec), "{}").Floors
		g.Expect(policy.NeedsApproval(none)).To(BeFalse(), spec)
		g.Expect(policy.Soak(none)).To(BeZero(), spec)
	}
}

func TestTheMostWindowsOverManyClustersAndZonesAreQuick(t *testing.T) {
	b := book("timeZone: {fromAnnotation: tz}, windows: [" + strings.Repeat(`{start: "* * * * *", duration: 744h},`, 32) + "]")
	clusters := map[string]*clusterv1.ManagedCluster{}
	for i := range 10_000 {
		zone := fmt.Sprintf("Etc/GMT%+d", i%27-14)
		clusters[fmt.Sprint(i)] = &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{"tz": zone}}}
	}
	began := time.Now()
	binding := b.Bind(policy.Subject{}, clusters)
	for name := range clusters {
		if closure := binding.ClassOf(name).ClosureAt(monday, nil); closure != nil {
			t.Fatal(closure.Cause)
		}
	}
	NewWithT(t).Expect(time.Since(began)).To(BeNumerically("<", 5*time.Second))
}
