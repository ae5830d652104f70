package promise

import "testing"

func TestFlightsCountWhatOverlaps(t *testing.T) {
	flights := Flights{
		{Rollout: "shop", Cluster: "a", From: 1, Until: 5},
		{Rollout: "bank", Cluster: "a", From: 2, Until: 4},
		{Rollout: "shop", Cluster: "b", From: 3, Until: 7},
		{Rollout: "shop", Cluster: "c", From: 5, Until: 6},
		{Rollout: "bank", Cluster: "b", From: 7, Until: 9},
	}
	for name, test := range map[string]struct{ got, want int }{
		"a cluster counts once":                  {flights.MostClusters("a", "b", "c"), 2},
		"a flight may start as another one ends": {flights.MostClusters("a", "c"), 1},
		"two rollouts at once":                   {flights.MostRollouts("a"), 2},
		"two rollouts in turn":                   {flights.MostRollouts("b"), 1},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %d, want %d", name, test.got, test.want)
		}
	}
}
