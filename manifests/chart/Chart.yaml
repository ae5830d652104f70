apiVersion: v2
name: fleetwave
description: Progressive delivery for Kubernetes fleets, as an Open Cluster Management add-on
version: 0.1.0
appVersion: v0.1.0
kubeVersion: ">=1.30.0-0"
