package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// history has a minute for each of the counts, the same in each cluster.
func history(clusters int, counts ...string) string {
	text := "time,cluster,newEvents,newTotal,oldEvents,oldTotal\n"
	for minute, c := range counts {
		for cluster := range clusters {
			text += fmt.Sprintf("2026-03-02T12:%02d:00Z,cluster%d,%s\n", minute+1, cluster+1, c)
		}
	}
	return text
}

func TestJudgeReplaysAFile(t *testing.T) {
	const good, bad, small = "3,600,27,5400", "200,600,27,5400", "1,60,3,540"
	s := newShell(t)
	s.stdin = history(1, good, good, good, good)
	s.Expect(s.ok("fleetwave judge -f - -o json")).To(says(`"verdict": "Pass"`, `"passedAt": "2026-03-02T12:03:00Z"`, `"failedAt": null`))
	s.Expect(s.ok("fleetwave judge -f -")).To(says("Pass at 2026-03-02T12:03:00Z", "not failed by the last interval, at 2026-03-02T12:04:00Z"))

	s.stdin = history(1, good, good, good, bad, good)
	s.Expect(s.ok("fleetwave judge -f - -o json")).
		To(says(`"verdict": "Fail"`, `"passedAt": "2026-03-02T12:03:00Z"`, `"failedAt": "2026-03-02T12:04:00Z"`))

	s.stdin = history(1, small, small, small)
	s.Expect(s.ok("fleetwave judge -f - -o json")).To(says(`"verdict": "Undecided"`, `"passedAt": null`, `"failedAt": null`, `"moreRequests"`))

	fleet := s.file("samples.csv", history(20, small, small, small))
	s.Expect(s.ok("fleetwave judge -f " + fleet)).To(Equal(`Fail at 2026-03-02T12:03:00Z
errors: 3 times the old pods' (60 in 3,600 against 180 in 32,400; 20 clusters, 3 min)
Clusters that weigh most: cluster1, cluster10, cluster11
`))
	s.Expect(s.ok("fleetwave judge --tolerance 4 --name slow -f " + fleet)).To(says("Pass at", "slow: 3 times"))

	s.Expect(s.run("fleetwave judge")).To(fails("give -f"))
	s.Expect(s.run("fleetwave judge -f - --tolerance 0.5")).To(fails("--tolerance is 0.5, but must be from 1 to 100"))
	s.Expect(s.run("fleetwave judge -f - --save x")).To(fails("[filename save]"))
	s.Expect(s.run("fleetwave judge -f " + s.file("bad.csv", history(1, good, "-1,1,1,1")))).
		To(fails("bad.csv: line 3: newEvents is negative"))
}

// series has a point for each value, from 12:01 on.
func series(labels string, values ...string) string {
	var points []string
	for i, value := range values {
		points = append(points, fmt.Sprintf(`[%d,%q]`, 1772452860+60*i, value))
	}
	return fmt.Sprintf(`{"metric":{%s},"values":[%s]}`, labels, strings.Join(points, ","))
}

func TestJudgeTakesItsSamplesFromPrometheus(t *testing.T) {
	const east, west = `"cluster":"east"`, `"cluster":"west"`
	s := newShell(t)
	results := map[string]string{
		`all("v2\\..*")[1m]`:    series(east, "600", "600.5", "600") + "," + series(west, "60", "NaN"),
		`all("v1")[1m]`:         series(east, "5400", "5400", "5400") + "," + series(west, "540", "540"),
		`failed("v2\\..*")[1m]`: series(east, "90", "91.25", "90") + "," + series("", "0", "0", "0"),
		`failed("v1")[1m]`:      series(east, "27", "27", "27"),
		`pods("v2\\..*")[1m]`:   series(east+`,"pod":"a"`, "1") + "," + series(east+`,"pod":"b"`, "1"),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked, warnings := strings.Join([]string{r.URL.Path, r.FormValue("start"), r.FormValue("end"), r.FormValue("step")}, " "), ""
		if user, password, _ := r.BasicAuth(); user+password != "mesecret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if asked != "/api/v1/query_range 1772452860 1772452980 60" {
			t.Errorf("asked for %s", asked)
		}
		if strings.HasPrefix(r.FormValue("query"), "partial") {
			warnings = `"a store did not answer"`
		}
		fmt.Fprintf(w, `{"status":"success","warnings":[%s],"data":{"resultType":"matrix","result":[%s]}}`,
			warnings, results[r.FormValue("query")])
	}))
	defer server.Close()
	saved := filepath.Join(t.TempDir(), "samples.csv")
	line := `fleetwave judge --events failed("{{pods}}")[{{interval}}] --total all("{{pods}}")[{{interval}}] --new-pods v2\..* ` +
		"--old-pods v1 --start 2026-03-02T12:00:00Z --end 2026-03-02T12:03:00Z --save " + saved +
		" --prometheus " + strings.Replace(server.URL, "//", "//me:secret@", 1)

	fetched := s.run(line)
	s.Expect(fetched.Err).To(Equal("warning: left out 1 of 5 samples, first west at 2026-03-02T12:02:00Z: newTotal is NaN\n"))
	s.Expect(fetched.Out).To(And(HavePrefix("Fail at 2026-03-02T12:03:00Z"), Equal(s.ok("fleetwave judge -f "+saved))))

	for flags, message := range map[string]string{
		"--events failed[5m]":                             "must use {{ pods }}",
		"--events failed({{pods}})[5m]":                   "must use {{ interval }}",
		"--events {{target}}":                             "{{target}} is not a variable; there are interval and pods",
		`--events pods("{{pods}}")[{{interval}}]`:         "--events for --new-pods: there are several series for the cluster east",
		`--events partial("{{pods}}")[{{interval}}]`:      "may be partial: a store did not answer",
		`--events typo("{{pods}}")[{{interval}}]`:         "--events matched nothing on either side",
		"--old-pods v0":                                   "--total for --old-pods: the query matched nothing",
		`--old-pods v2\..*`:                               "must differ",
		"--interval 0s":                                   "--interval must be",
		"--interval 1h":                                   "at least one --interval after --start",
		"--end 2027-03-02T12:00:00Z":                      "more than 11000 intervals",
		"--prometheus " + server.Listener.Addr().String(): "--prometheus must be a URL",
		"--prometheus " + server.URL:                      "401 Unauthorized: give a login in the address",
	} {
		s.Expect(s.run(line+" "+flags)).To(fails(message), flags)
	}
	s.Expect(os.ReadFile(saved)).To(BeEquivalentTo(`time,cluster,newEvents,newTotal,oldEvents,oldTotal
2026-03-02T12:01:00Z,east,90,600,27,5400
2026-03-02T12:01:00Z,west,0,60,0,540
2026-03-02T12:02:00Z,east,91.25,600.5,27,5400
2026-03-02T12:03:00Z,east,90,600,27,5400
`))
}
