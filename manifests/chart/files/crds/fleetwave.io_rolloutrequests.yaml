---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: rolloutrequests.fleetwave.io
spec:
  group: fleetwave.io
  names:
    categories:
    - fleetwave
    kind: RolloutRequest
    listKind: RolloutRequestList
    plural: rolloutrequests
    shortNames:
    - rreq
    singular: rolloutrequest
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.rollout
      name: Rollout
      type: string
    - jsonPath: .spec.action
      name: Action
      type: string
    - jsonPath: .spec.requestedBy
      name: By
      type: string
    - jsonPath: .status.result
      name: Result
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          RolloutRequest asks for one operator action on one attempt. The hub takes a rollout's requests in the order in which
          they were made, an abort first, and answers each once. It keeps the last 20 that it has answered, and any for a minute.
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
            description: Spec is what is asked for, and by whom. It cannot be changed.
            properties:
              action:
                description: Action is pause, resume, abort, retry, skip, undo or
                  confirm-removal.
                enum:
                - pause
                - resume
                - abort
                - retry
                - skip
                - undo
                - confirm-removal
                type: string
              attemptID:
                description: AttemptID is the rollout's status.attempt.id. The request
                  is refused once that attempt is over.
                maxLength: 40
                minLength: 1
                type: string
              clusters:
                description: Clusters are those to skip.
                items:
                  maxLength: 253
                  minLength: 1
                  type: string
                maxItems: 1000
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              count:
                description: Count is how many clusters a confirm-removal expects
                  to go. It is refused if another number waits.
                format: int32
                minimum: 1
                type: integer
              hold:
                description: Hold makes a pause also keep later revisions from starting,
                  until a resume.
                type: boolean
              requestedBy:
                description: RequestedBy is your user name, as `kubectl auth whoami`
                  shows it. An admission policy refuses any other.
                maxLength: 512
                minLength: 1
                type: string
              revision:
                description: Revision is the number of the stored revision that an
                  undo releases.
                format: int64
                minimum: 1
                type: integer
              rollout:
                description: Rollout is the name of a FleetRollout in the same namespace.
                maxLength: 63
                minLength: 1
                type: string
              seenAnswers:
                description: |-
                  SeenAnswers is the rollout's status.requests.answered as you last saw it. A retry or an undo starts a new attempt,
                  which ends a pause, a skip or an abort. With this set, it is refused if one of those has taken effect since.
                format: int64
                minimum: 0
                type: integer
            required:
            - action
            - attemptID
            - requestedBy
            - rollout
            type: object
            x-kubernetes-validations:
            - message: a request cannot be changed
              rule: self == oldSelf
            - fieldPath: .clusters
              message: skip needs it, and no other action takes it
              rule: has(self.clusters) == (self.action == 'skip')
            - fieldPath: .revision
              message: undo needs it, and no other action takes it
              rule: has(self.revision) == (self.action == 'undo')
            - fieldPath: .count
              message: confirm-removal needs it, and no other action takes it
              rule: has(self.count) == (self.action == 'confirm-removal')
            - fieldPath: .seenAnswers
              message: only retry and undo take it
              rule: '!has(self.seenAnswers) || self.action in [''retry'', ''undo'']'
            - fieldPath: .hold
              message: only pause takes it
              rule: '!has(self.hold) || self.action == ''pause'''
          status:
            description: Status is the hub's answer. It is absent while the request
              waits.
            properties:
              message:
                description: Message says what happened, or why nothing did.
                type: string
              reason:
                description: |-
                  Reason says why it was refused: AttemptOver, AlreadyComplete, Overtaken, HubRestored, InvalidSpec, NoSuchRollout,
                  or NotPossible for an argument or a state that the action does not fit.
                type: string
              result:
                description: Result is Applied or Refused.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
