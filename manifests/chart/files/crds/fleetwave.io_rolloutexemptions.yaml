---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: rolloutexemptions.fleetwave.io
spec:
  group: fleetwave.io
  names:
    categories:
    - fleetwave
    kind: RolloutExemption
    listKind: RolloutExemptionList
    plural: rolloutexemptions
    shortNames:
    - rex
    singular: rolloutexemption
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.rollout
      name: Rollout
      type: string
    - jsonPath: .spec.attemptID
      name: Attempt
      type: string
    - jsonPath: .spec.exemptedBy
      name: By
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.reason
      name: Reason
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          RolloutExemption breaks the glass: it frees one attempt from every RolloutPolicy, until the attempt has ended. A stop switch
          that is thrown later still stops it. It is a kind of its own, so that this right can be granted apart from any other.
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
            description: Spec is what is exempted, why, and by whom. It cannot be
              changed.
            properties:
              attemptID:
                description: AttemptID is the rollout's status.attempt.id. The exemption
                  counts for no other attempt.
                maxLength: 40
                minLength: 1
                type: string
              exemptedBy:
                description: ExemptedBy is your user name, as `kubectl auth whoami`
                  shows it. An admission policy refuses any other.
                maxLength: 512
                minLength: 1
                type: string
              reason:
                description: Reason says why the change cannot wait.
                maxLength: 200
                type: string
                x-kubernetes-validations:
                - message: must say why the change cannot wait
                  rule: self.trim() != ''
              rollout:
                description: Rollout is the name of a FleetRollout in the same namespace.
                maxLength: 63
                minLength: 1
                type: string
            required:
            - attemptID
            - exemptedBy
            - reason
            - rollout
            type: object
            x-kubernetes-validations:
            - message: an exemption cannot be changed
              rule: self == oldSelf
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
