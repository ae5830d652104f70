package traffic_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/fleetwave/fleetwave/agent/internal/traffic"
)

// From whatever is stored, each step gives shares that add up, and the goal is reached.
func FuzzStoredGroups(f *testing.F) {
	f.Add(`[{"name":"web","percent":100,"revisions":[{"name":"a","percent":100}]}]`, uint8(100))
	f.Add(`[{"name":"web","percent":90,"revisions":[{"name":"a","percent":60},{"name":"new","percent":30}],`+
		`"startTime":"2026-01-01T00:00:00.000000Z",`+
		`"stepPercent":25,"stepInterval":"20s","nextStepTime":"2026-01-01T00:00:20.000000Z"}]`, uint8(60))
	f.Fuzz(func(t *testing.T, stored string, percent uint8) {
		var state traffic.Groups
		if json.Unmarshal([]byte(stored), &state) != nil {
			return
		}
		goal, now := traffic.Whole("web", "", "new"), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
		goal.Percent = int32(percent%100 + 1)
		goal.Revisions[0].Percent = int32(percent%100 + 1)
		for range 101 {
			var wakeAt time.Time
			state, wakeAt = state.ObserveReady(time.Minute, now).Step(traffic.Groups{goal}, time.Minute, now)
			if !state.Valid() || len(state) != 1 || state[0].Percent != goal.Percent {
				t.Fatalf("%s leads to %+v", stored, state)
			}
			if wakeAt.After(now) {
				now = wakeAt
			}
		}
		if traffic.Share(state[0], "new") != goal.Percent {
			t.Fatalf("%s is stuck at %+v", stored, state)
		}
	})
}
