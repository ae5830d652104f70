---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: rolloutapprovals.fleetwave.io
spec:
  group: fleetwave.io
  names:
    categories:
    - fleetwave
    kind: RolloutApproval
    listKind: RolloutApprovalList
    plural: rolloutapprovals
    shortNames:
    - rapp
    singular: rolloutapproval
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.rollout
      name: Rollout
      type: string
    - jsonPath: .spec.attemptID
      name: Attempt
      type: string
    - jsonPath: .spec.stage
      name: Stage
      type: string
    - jsonPath: .spec.group
      name: Group
      type: integer
    - jsonPath: .spec.expedite
      name: Expedite
      type: boolean
    - jsonPath: .spec.approvedBy
      name: By
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          RolloutApproval lets a stage or a group of one attempt start, or expedites the attempt. It is a kind of its own, so
          that the right to approve can be granted apart from the right to change a FleetRollout.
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
          spec:
            description: Spec is what is approved, and by whom. It cannot be changed.
            properties:
              approvedBy:
                description: ApprovedBy is your user name, as `kubectl auth whoami`
                  shows it. An admission policy refuses any other.
                maxLength: 512
                minLength: 1
                type: string
              attemptID:
                description: AttemptID is the rollout's status.attempt.id. The approval
                  counts for no other attempt.
                maxLength: 40
                minLength: 1
                type: string
              expedite:
                description: |-
                  Expedite drops the attempt's soaks, timed pauses and approvals. Its health checks, gates and concurrency stay, and so
                  does all that a RolloutPolicy asks for.
                type: boolean
              group:
                description: Group is the index of a decision group. A stage with
                  approval PerGroup needs it, and one with Once needs it unset.
                format: int32
                maximum: 1000000
                minimum: 0
                type: integer
              rollout:
                description: Rollout is the name of a FleetRollout in the same namespace.
                maxLength: 63
                minLength: 1
                type: string
              stage:
                description: Stage is the name of an entry of the rollout's placementRefs.
                maxLength: 253
                minLength: 1
                type: string
            required:
            - approvedBy
            - attemptID
            - rollout
            type: object
            x-kubernetes-validations:
            - message: an approval cannot be changed
              rule: self == oldSelf
            - fieldPath: .stage
              message: 'needs either a stage, or expedite: true'
              rule: has(self.stage) != (has(self.expedite) && self.expedite)
            - fieldPath: .group
              message: needs a stage
              rule: '!has(self.group) || has(self.stage)'
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
