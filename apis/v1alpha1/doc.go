// Package v1alpha1 holds Fleetwave's API types, and the names and labels that the hub and the agent share.
//
// +kubebuilder:object:generate=true
// +groupName=fleetwave.io
package v1alpha1
