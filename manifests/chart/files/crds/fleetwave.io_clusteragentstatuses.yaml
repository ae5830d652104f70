---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusteragentstatuses.fleetwave.io
spec:
  group: fleetwave.io
  names:
    categories:
    - fleetwave
    kind: ClusterAgentStatus
    listKind: ClusterAgentStatusList
    plural: clusteragentstatuses
    singular: clusteragentstatus
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ClusterAgentStatus says what a cluster's agent supports. The agent keeps it in the cluster's namespace on the hub,
          for as long as it runs. The hub sends a cluster no field that is newer than the first release, unless this lists it.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          status:
            description: Status is what the agent says. It is no subresource, so that
              it takes one write.
            properties:
              features:
                description: |-
                  Features are the fields and enum values, newer than the first release, that both the agent and the cluster's CRDs
                  know. Each is Kind.spec.field or Kind.spec.field=Value.
                items:
                  maxLength: 256
                  type: string
                maxItems: 1024
                type: array
                x-kubernetes-list-type: atomic
            type: object
        type: object
    served: true
    storage: true
