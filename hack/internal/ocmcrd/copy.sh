#!/bin/sh
# Copies OCM's CRDs from the module cache into files/, where ocmcrd.go embeds them.
set -eu

module=open-cluster-management.io/api
go mod download "$module"
source=$(go list -m -f '{{.Dir}}' "$module")

# copy SIDE FOLDER PLURAL...
copy() {
	side=$1 folder=$2
	shift 2
	mkdir -p "files/$side"
	for plural; do
		cat "$source/$folder"/*_"$plural".crd.yaml >"files/$side/$plural.yaml"
	done
}

rm -rf files/hub files/spoke
copy hub cluster/v1 managedclusters
copy hub cluster/v1beta2 managedclustersets managedclustersetbindings
copy hub cluster/v1beta1 placements placementdecisions
copy hub cluster/v1alpha1 addonplacementscores
copy hub work/v1 manifestworks
copy hub work/v1alpha1 manifestworkreplicasets
copy hub addon/v1beta1 managedclusteraddons clustermanagementaddons
copy hub addon/v1alpha1 addontemplates
copy spoke work/v1 appliedmanifestworks
copy spoke cluster/v1alpha1 clusterclaims
