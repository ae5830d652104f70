package controller_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetwave/fleetwave/apis/v1alpha1"
	"github.com/fleetwave/fleetwave/hub/internal/calendar"
	"github.com/fleetwave/fleetwave/hub/internal/policy"
)

const (
	validCron   = `"0 22 * * MON-THU"`
	validWindow = `{start: ` + validCron + `, duration: 6h}`
	validFrom   = `"2030-12-20T00:00:00Z"`
	validUntil  = `"2031-01-04T00:00:00Z"`
	validFreeze = `{name: year-end, from: ` + validFrom + `, until: ` + validUntil + `, reason: Peak}`
	validSlot   = `{cluster: one, rollout: {namespace: apps, name: shop}, attemptID: abc}`
	validLimits = `maxRolloutsPerCluster: 1, budgets: [{maxClusters: 10%, perLabel: region}], `
	validFloors = `require: {approval: Once, minSuccessTime: 10m, approverNotAuthor: true}`
	validPolicy = `spec: {clusterSelector: {matchLabels: {env: production}}, namespaceSelector: {}, reason: Rules, suspend: false,
		windows: [` + validWindow + `], timeZone: {name: Europe/Berlin, fromClaim: zone.example.com}, freezes: [` + validFreeze + `], ` +
		validLimits + `freedSlots: [` + validSlot + `], ` + validFloors + `}`
)

// instead has a mistake for each value that a field is given in place of its valid one.
func instead(name, valid, refusal string, values ...string) (mistakes []mistake) {
	for _, value := range values {
		mistakes = append(mistakes, mistake{name + ": " + valid, name + ": " + value, refusal})
	}
	return mistakes
}

func cronMistakes() (mistakes []mistake) {
	for refusal, lines := range map[string][]string{
		"a cron line with five fields": {"", "@daily", "@every 1h", "0 22 * *", "0 0 22 * * MON", "TZ=UTC 0 22 * * *", "H 22 * * *", "22:00"},
		"is the minute":                {"60 22 * * *", "0,75 22 * * *", "100 22 * * *", "*/60 * * * *"},
		"is the hour":                  {"0 24 * * *", "0 22-30 * * *", "0 100 * * *"},
		"is the day of the month":      {"0 22 0 * *", "0 22 32 * *", "0 22 1,40 * *", "0 22 MON * *", "0 22 15W * *"},
		"is the month":                 {"0 22 * 0 *", "0 22 * 13 *", "0 22 * 3,13 MON", "0 22 * JUNE *", "0 22 * MON-THU *"},
		"is the day of the week":       {"0 22 * * 8", "0 22 * * MON-THURS", "0 22 * * MON,DI", "0 22 * * FRI#6", "0 22 * * FRI#", "0 22 * * L"},
		"a step must be 1 or more":     {"*/0 22 * * *", "0 */ * * *"},
	} {
		for _, line := range lines {
			mistakes = append(mistakes, instead("start", validCron, refusal, strconv.Quote(line))...)
		}
	}
	return mistakes
}

func policyMistakes() []mistake {
	mistakes := append(cronMistakes(),
		mistake{"namespaceSelector: {}", "rolloutSelector: {}", "cannot stand beside require"},
		mistake{validLimits, "", "needs budgets or maxRolloutsPerCluster"},
		mistake{"fromClaim:", "fromAnnotation: zone, fromClaim:", "give fromClaim or fromAnnotation, not both"},
		mistake{"fromClaim: zone.example.com", `fromAnnotation: ""`, "spec.timeZone.fromAnnotation"},
		mistake{"fromClaim: zone.example.com", "fromAnnotation: " + long(317), "spec.timeZone.fromAnnotation"},
		mistake{"approval: Once, ", "", "needs approval Once or PerGroup"},
		mistake{"suspend: false", "suspendedBy: " + long(512), "spec.suspendedBy"},
		mistake{validWindow, "", "spec.windows: Invalid"},
		mistake{", duration: 6h", "", "spec.windows[0].duration: Required"},
		mistake{", until: " + validUntil, "", "spec.freezes[0].until: Required"},
		mistake{validFreeze, validFreeze + ", " + validFreeze, "spec.freezes[1]: Duplicate"},
		mistake{validFreeze, repeated(strings.Replace(validFreeze, "year-end", "f#", 1), 65), "spec.freezes: Too many"},
		tooMany("windows", validWindow, 32, "spec.windows"),
		tooMany("budgets", "{maxClusters: 1}", 16, "spec.budgets"),
		tooMany("freedSlots", validSlot, 1000, "spec.freedSlots"))
	each := func(name, valid, refusal string, values ...string) {
		mistakes = append(mistakes, instead(name, valid, refusal, values...)...)
	}
	each("start", validCron, "spec.windows[0].start", long(200), "22")
	each("duration", "6h", "must be a duration from 1s to 744h", `""`, "0s", "999ms", "-1h", "745h", "1d", `"6"`, "6 h", "9999999999h")
	each("duration", "6h", "spec.windows[0].duration", "6", long(32))
	each("name", "Europe/Berlin", "must be an IANA zone", `""`, "Local", "berlin", `"+01:00"`, "Europe/", "Europe/../Berlin", "New York")
	each("name", "Europe/Berlin", "spec.timeZone.name", "X"+long(64))
	each("fromClaim", "zone.example.com", "spec.timeZone.fromClaim", `""`, long(253))
	each("name", "year-end", "spec.freezes[0].name", `""`, long(63))
	each("until", validUntil, "must be later than from", validFrom, `"2030-12-19T23:59:59Z"`, `"2030-12-20T00:30:00+01:00"`)
	each("from", validFrom, "spec.freezes[0].from", `""`, `"2030-12-20"`, `"2030-12-20T00:00:00"`, `"2030-12-20t00:00:00z"`,
		`"2030-02-30T00:00:00Z"`, `"2030-13-01T00:00:00Z"`, `"2030-12-20T24:00:00Z"`, `"2030-06-30T23:59:60Z"`, `"2030-12-20T00:00:00+25:00"`,
		`"0001-01-01T00:00:00Z"`, "1700000000")
	each("reason", "Peak", "spec.freezes[0].reason", long(200))
	each("reason", "Rules", "spec.reason", long(200))
	each("maxRolloutsPerCluster", "1", "spec.maxRolloutsPerCluster", "0", "-1", "1.5", "10%", "2147483648", "4294967297")
	each("maxClusters", "10%", "to stop everything, set suspend", "0", "0%", "-1", "1000001", "4294967297")
	each("maxClusters", "10%", "spec.budgets[0].maxClusters", "101%", "-1%", "2.5%", `"2"`, "1.5", "many", "true", long(8))
	each("perLabel", "region", "spec.budgets[0].perLabel", `""`, long(317))
	each("cluster", "one", "spec.freedSlots[0].cluster", `""`, long(253))
	each("namespace", "apps", "spec.freedSlots[0].rollout.namespace", "Apps")
	each("attemptID", "abc", "spec.freedSlots[0].attemptID", `""`, long(40))
	each("approval", "Once", "spec.require.approval", "Always")
	each("approval", "Once", "needs approval Once or PerGroup", "None")
	each("minSuccessTime", "10m", "must be a duration such as 90s or 10m", `""`, "-1s", "soon", "1d", "9999999999h")
	return mistakes
}

func exemptionMistakes() []mistake {
	return []mistake{
		{"rollout: store", `rollout: ""`, "spec.rollout"}, {"rollout: store", "rollout: " + long(63), "spec.rollout"},
		{"abc", `""`, "spec.attemptID"}, {"abc", long(40), "spec.attemptID"},
		{"reason: outage, ", "", "spec.reason: Required"}, {"outage", long(200), "spec.reason"},
		{"outage", `""`, "must say why the change cannot wait"}, {"outage", `" \t"`, "must say why the change cannot wait"},
		{"admin", `""`, "spec.exemptedBy"}, {"admin", long(512), "spec.exemptedBy"},
	}
}

func dependencyMistakes() (mistakes []mistake) {
	for entries, field := range map[string]string{
		"{namespace: a}": "[0].name: Required", `{name: ""}`: "[0].name", "{name: a/b}": "[0].name", "{name: " + long(63) + "}": "[0].name",
		"{name: a, namespace: A}": "[0].namespace", "{name: a, namespace: " + long(63) + "}": "[0].namespace",
		"{name: a, matchLabels: {version: 1.21}}":                 "[0].matchLabels.version",
		"{name: a, matchLabels: {" + repeated("k#: v", 17) + "}}": "[0].matchLabels: Too many",
		repeated("{name: a#}", 33):                                ": Too many",
	} {
		mistakes = append(mistakes, mistake{"onFailure: Halt", "dependsOn: [" + entries + "]", "spec.dependsOn" + field})
	}
	return mistakes
}

// admit returns the policy that the API server would store, or nil if it refuses it. One that Go cannot decode fails the test,
// since it would keep the hub from listing any.
func (h *hub) admit(from, to string) *v1alpha1.RolloutPolicy {
	h.t.Helper()
	object := h.object("RolloutPolicy", from, to)
	err := admin.Create(h.ctx, object, client.DryRunAll)
	if apierrors.IsInvalid(err) {
		return nil
	}
	h.Expect(err).NotTo(HaveOccurred(), to)
	stored, err := object.MarshalJSON()
	decoded := &v1alpha1.RolloutPolicy{}
	h.Expect(json.Unmarshal(stored, decoded), err).To(Succeed(), to)
	return decoded
}

func TestWhatAPolicyMaySayIsAdmittedAndValid(t *testing.T) {
	h := idleHub(t)
	for from, values := range map[string][]string{
		validCron: {
			`"* * * * *"`, `"0,30 8-17 * * 1-5"`, `"*/15 0-23/2 1,15 */3 *"`, `"0 22 * jan-mar,DEC sat,Sun"`, `"59 23 31 12 7"`, `"00 09 01 01 ?"`,
			`"0 9 * * FRI#2"`, `"0 9 * * FRI#L,1#1"`, `"0 9 L * *"`, `"0 9 L-3 * *"`, `"0 22-2 * * FRI-MON"`, `" 0  22 *  * MON "`, `"0 0 29 2 *"`,
		},
		"6h":            {"1s", "90m", "1h30m", "1.5h", "744h"},
		"Europe/Berlin": {"UTC", "Asia/Kolkata", "America/Argentina/Buenos_Aires", "America/Port-au-Prince", "Etc/GMT+5", "EST5EDT"},
		validFrom:       {`"2028-02-29T23:59:59.999999999Z"`, `"2030-12-20T00:00:00+05:30"`, `"1970-01-01T00:00:00-12:00"`},
		"10%":           {"1", "1000000", "1%", "100%"},
		"10m":           {"0s", "2000h"},
		validFloors:     {"require: {}", "require: {approverNotAuthor: false}", "rolloutSelector: {matchLabels: {team: shop}}"},
	} {
		for _, value := range values {
			admitted := h.admit(from, value)
			h.Expect(admitted).NotTo(BeNil(), value)
			h.Expect(policy.Read(admitted).Invalid).To(Succeed(), value)
		}
	}
	dependent := h.object("FleetRollout", "onFailure: Halt", `dependsOn: [{name: a.b}, {name: c, namespace: d, matchLabels: {version: "1"}}]`)
	h.Expect(admin.Create(h.ctx, dependent, client.DryRunAll, client.FieldValidation("Strict"))).To(Succeed())
}

func TestAMistakeThatTheSchemaCannotTellMakesThePolicyInvalid(t *testing.T) {
	h := idleHub(t)
	for _, m := range []mistake{
		{validCron, `"0 1-2-3 * * *"`, "spec.windows[0].start"},
		{validCron, `"0 22 30 FEB *"`, "spec.windows[0].start"},
		{"Europe/Berlin", "Europe/Berlim", "spec.timeZone.name"},
		{"fromClaim: zone.example.com", "fromAnnotation: a b", "spec.timeZone.fromAnnotation"},
		{"perLabel: region", "perLabel: a b", "spec.budgets[0].perLabel"},
		{"namespaceSelector: {}", "namespaceSelector: {matchExpressions: [{key: a, operator: Is}]}", "spec.namespaceSelector"},
	} {
		admitted := h.admit(m.from, m.to)
		h.Expect(admitted).NotTo(BeNil(), m.to)
		h.Expect(policy.Read(admitted).Invalid).To(MatchError(ContainSubstring(m.field)))
	}
}

func TestNoPolicyIsAdmittedThatGoCannotDecode(t *testing.T) {
	h := idleHub(t)
	random := rand.New(rand.NewPCG(1, 1))
	const characters = "01234569+-.,:%TZzhmsµe "
	for _, valid := range []string{validFrom, validUntil, "6h", "10m", "10%"} {
		admitted := 0
		for range 120 {
			text := []rune(strings.Trim(valid, `"`))
			for range 1 + random.IntN(2) {
				text[random.IntN(len(text))] = []rune(characters)[random.IntN(len([]rune(characters)))]
			}
			if h.admit(valid, strconv.Quote(string(text))) != nil {
				admitted++
			}
		}
		h.Expect(admitted).To(BeNumerically(">", 0), valid)
	}
	for _, number := range []string{"1.0", "1e3", "2147483647", "2147483648", "1e10", "9223372036854775808", "1e30", "null"} {
		h.admit("maxRolloutsPerCluster: 1", "maxRolloutsPerCluster: "+number)
		h.admit("10%", number)
	}
}

func TestTheSchemaRefusesNoCronLineThatTheHubCouldRead(t *testing.T) {
	h := idleHub(t)
	random := rand.New(rand.NewPCG(1, 1))
	values := [][]string{
		strings.Fields("0 5 07 30 59"), strings.Fields("0 2 09 19 23"), strings.Fields("1 09 10 28 31 L"),
		strings.Fields("1 06 10 12 jan SEP Dec"), strings.Fields("0 1 7 sun MON Sat FRI#2 3#L"),
	}
	for readable := 0; readable < 150; {
		var fields []string
		for _, of := range values {
			forms := []string{"*", "*/2", "%[1]s", "%[1]s/3", "%s,%s", "%s-%s", "%s-%s/2"}
			field := forms[random.IntN(len(forms))]
			if field[0] == '%' {
				field = fmt.Sprintf(field, of[random.IntN(len(of))], of[random.IntN(len(of))])
			}
			fields = append(fields, field)
		}
		line := strings.Join(fields, " ")
		if _, err := calendar.ParseWindow(line, time.Hour); err == nil {
			readable++
			h.Expect(h.admit(validCron, strconv.Quote(line))).NotTo(BeNil(), line)
		}
	}
}
