// Package work knows a rollout's ManifestWorks: what they and the reports say about each cluster, and what to write to
// them. It holds no client and reads no clock.
//
// A pass makes a View of what was observed. The view gives the Facts that package fleet plans with, and a Planner turns
// fleet's orders into each cluster's writes, or into a Fault of that one cluster.
package work
