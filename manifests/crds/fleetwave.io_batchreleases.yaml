---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: batchreleases.fleetwave.io
spec:
  group: fleetwave.io
  names:
    categories:
    - fleetwave
    kind: BatchRelease
    listKind: BatchReleaseList
    plural: batchreleases
    shortNames:
    - brel
    singular: batchrelease
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.workloadRef.name
      name: Workload
      type: string
    - jsonPath: .status.rollingState
      name: State
      type: string
    - jsonPath: .status.upgradedReadyReplicas
      name: Upgraded
      type: integer
    - jsonPath: .status.rolloutTargetSize
      name: Size
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          BatchRelease moves one workload to a desired manifest in batches of pods, and keeps it there. The hub sends one for
          each entry of a FleetRollout's releases; it also works alone, on a cluster with no hub. It does not own the workload:
          deleting it leaves the workload running on its stable revision.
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
            description: Spec is the desired workload and the plan to get there.
            properties:
              fleet:
                description: Fleet ties the release to a FleetRollout. Only the hub
                  sets it, through OCM's work agent.
                properties:
                  attempt:
                    description: Attempt is the hub's attempt. A new one starts the
                      release again; one with a lower number is ignored.
                    properties:
                      id:
                        description: ID is random, so that no two attempts are confused
                          even where their numbers are equal.
                        maxLength: 63
                        minLength: 1
                        type: string
                      number:
                        description: Number rises with each attempt of a rollout.
                        format: int64
                        maximum: 1000000000000
                        minimum: 1
                        type: integer
                    required:
                    - id
                    - number
                    type: object
                  revision:
                    description: Revision is the name of the FleetRevision that the
                      workload comes from.
                    maxLength: 253
                    type: string
                  rollout:
                    description: Rollout is the FleetRollout to report to.
                    properties:
                      name:
                        description: Name of the FleetRollout.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                      namespace:
                        description: Namespace of the FleetRollout.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                  siblings:
                    description: Siblings are the rollout's other releases in this
                      cluster. They all succeed, or none does.
                    items:
                      description: ReleaseReference names a BatchRelease in the same
                        cluster.
                      properties:
                        name:
                          description: Name of the BatchRelease.
                          maxLength: 63
                          type: string
                        namespace:
                          description: Namespace of the BatchRelease.
                          maxLength: 63
                          type: string
                      required:
                      - name
                      - namespace
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  soak:
                    description: |-
                      Soak is the stage's minSuccessTime. After success, the agent reports any lack of ready pods until the workload
                      has gone this long without one.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s or 10m
                      rule: duration(self) >= duration('0s')
                required:
                - attempt
                - revision
                - rollout
                type: object
              onFailure:
                default: Revert
                description: |-
                  OnFailure is what happens when the release fails. Revert, the default, returns the workload to its stable
                  revision. Hold leaves the pods as they are, for inspection; changing Hold to Revert then reverts. The other
                  releases of the rollout in the same cluster do the same as the one that failed.
                enum:
                - Revert
                - Hold
                type: string
              rolloutPlan:
                default: {}
                description: RolloutPlan gives the batches. It can be changed during
                  a release, and takes effect at once.
                properties:
                  paused:
                    description: |-
                      Paused adds no more pods of the new revision, and stops the deadline, which starts afresh on resuming. It does not
                      stop a revert.
                    type: boolean
                  progressDeadline:
                    default: 10m
                    description: |-
                      ProgressDeadline fails the release when no further pod has become ready for this long. Time spent in a batch's
                      pause does not count. The default is 10m, the least 1s.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of at least 1s, such as 90s or 10m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        >= duration('1s')
                  rolloutBatches:
                    description: |-
                      RolloutBatches run in order, each adding pods of the new revision. The last always brings the workload to 100%.
                      The default is one batch. At most 50.
                    items:
                      description: RolloutBatch is one step of a release.
                      properties:
                        maxUnavailable:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            MaxUnavailable is how many new pods may be unready when the batch passes: a number, or a percentage of the
                            workload's size, rounded up. One new pod must be ready whatever it says. The default is 0.
                          maxLength: 16
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a number from 0 to 1000000, or a percentage
                              from 0% to 100%
                            rule: 'type(self) == int ? self >= 0 && self <= 1000000
                              : self.matches(''^(100|[0-9]{1,2})%$'')'
                        pause:
                          description: |-
                            Pause is how long the batch must stay ready before the release goes on. It starts again if readiness is lost.
                            A release that replaces its pods in one step waits for the plan's longest pause. The default is none.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration such as 90s or 10m
                            rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$')
                              && duration(self) >= duration('0s')
                        replicas:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            Replicas is how many pods this batch adds: a number, or a percentage of the workload's size, rounded up. The
                            running total is capped at that size. Leave it out of the last batch, which takes all that remain.
                          maxLength: 16
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a number from 0 to 1000000, or a percentage
                              from 0% to 100%
                            rule: 'type(self) == int ? self >= 0 && self <= 1000000
                              : self.matches(''^(100|[0-9]{1,2})%$'')'
                      type: object
                    maxItems: 50
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: every batch but the last needs replicas
                      rule: 'self.size() == 0 || self.filter(b, !has(b.replicas)).size()
                        == (has(self[self.size() - 1].replicas) ? 0 : 1)'
                type: object
              workload:
                description: |-
                  Workload is the desired manifest. A change to its pod template is released in batches, and any other change is
                  applied at once. Its replicas are left alone if it omits them or a HorizontalPodAutoscaler targets the workload.
                type: object
                x-kubernetes-embedded-resource: true
                x-kubernetes-preserve-unknown-fields: true
              workloadRef:
                description: WorkloadRef names the workload.
                properties:
                  apiVersion:
                    description: 'APIVersion of the workload: apps/v1.'
                    enum:
                    - apps/v1
                    type: string
                  kind:
                    description: 'Kind of the workload: Deployment.'
                    enum:
                    - Deployment
                    type: string
                  name:
                    description: Name of the workload.
                    maxLength: 253
                    minLength: 1
                    type: string
                  namespace:
                    description: Namespace of the workload. A BatchRelease must be
                      in the same one.
                    maxLength: 63
                    minLength: 1
                    type: string
                required:
                - apiVersion
                - kind
                - name
                - namespace
                type: object
            required:
            - workload
            - workloadRef
            type: object
            x-kubernetes-validations:
            - fieldPath: .workloadRef
              message: cannot be changed; create another BatchRelease
              rule: self.workloadRef == oldSelf.workloadRef
          status:
            default:
              observedGeneration: -1
            description: Status is where the release stands.
            properties:
              allowedReplicas:
                description: AllowedReplicas is how many pods of the new revision
                  may exist now.
                format: int32
                type: integer
              attempt:
                description: Attempt is the hub's attempt that this describes. It
                  is unset for a release with no hub.
                properties:
                  id:
                    description: ID is random, so that no two attempts are confused
                      even where their numbers are equal.
                    maxLength: 63
                    minLength: 1
                    type: string
                  number:
                    description: Number rises with each attempt of a rollout.
                    format: int64
                    maximum: 1000000000000
                    minimum: 1
                    type: integer
                required:
                - id
                - number
                type: object
              autoscaled:
                description: |-
                  Autoscaled is true once an autoscaler has targeted the workload. Replicas are then left alone until the next
                  attempt, so that replacing the autoscaler does not shrink the workload.
                type: boolean
              availableSince:
                description: AvailableSince is when a release that has succeeded last
                  came to have its ready pods.
                format: date-time
                type: string
              batchReadyTime:
                description: BatchReadyTime is when the current batch's pause began.
                format: date-time
                type: string
              batchRollingState:
                description: |-
                  BatchRollingState is one of batchInitializing, batchInRolling, batchVerifying, batchFinalizing, batchReady and
                  batchVerifyFailed.
                type: string
              conditions:
                description: Conditions are Ready, Reconciling and Stalled. Exactly
                  one is True.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              currentBatch:
                description: CurrentBatch is the index of the current batch, from
                  0. Messages count from 1.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              drift:
                description: Drift counts recent corrections of changes that something
                  else made to the workload.
                properties:
                  corrections:
                    description: Corrections is how often the workload was put back
                      since Since.
                    format: int32
                    type: integer
                  since:
                    description: Since is the start of the window.
                    format: date-time
                    type: string
                required:
                - corrections
                - since
                type: object
              failure:
                description: Failure is set from the moment that the release fails.
                properties:
                  action:
                    description: Action is Revert or Hold.
                    enum:
                    - Revert
                    - Hold
                    type: string
                  message:
                    description: Message names the batch and the cause.
                    type: string
                  reason:
                    description: Reason is InvalidSpec, Conflict, WorkloadNotFound,
                      ProgressDeadlineExceeded, SiblingFailed or StaleAttempt.
                    type: string
                required:
                - action
                - message
                - reason
                type: object
              lastProgressTime:
                description: LastProgressTime is when the progress deadline started
                  to run. It is unset while the deadline is stopped.
                format: date-time
                type: string
              manifestHash:
                description: ManifestHash identifies the spec.workload that this status
                  describes.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes, or -1 before the agent has seen the release.
                format: int64
                type: integer
              peakReadyReplicas:
                description: PeakReadyReplicas is the most new pods that have been
                  ready at once. Only a rise counts as progress.
                format: int32
                type: integer
              rollingState:
                description: |-
                  RollingState is one of locatingTargetApp, verifyingSpec, initializing, rollingInBatches, finalising,
                  rolloutSucceed, rolloutFailing, rolloutFailed, rolloutAbandoning and RolloutDeletingState.
                type: string
              rolloutStrategy:
                description: |-
                  RolloutStrategy is how pods are replaced, which follows from the workload: IncreaseFirst, DecreaseFirst where it
                  may not surge, Recreate, or NoPodChange. The last two go in one step.
                type: string
              rolloutTargetSize:
                description: RolloutTargetSize is the workload's size, from which
                  the batches are calculated.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              stable:
                description: 'Stable is what a revert returns to: the last manifest
                  that succeeded, or what the workload ran when adopted.'
                properties:
                  droppedAnnotations:
                    description: DroppedAnnotations are annotations of the previous
                      manifest that have yet to be removed from the workload.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  droppedLabels:
                    description: DroppedLabels are labels of the previous manifest
                      that have yet to be removed from the workload.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  manifestHash:
                    description: ManifestHash identifies the spec.workload that it
                      came from. It is empty for an adopted workload.
                    type: string
                  revision:
                    description: Revision is the name of its FleetRevision. It is
                      empty for an adopted workload, and with no hub.
                    type: string
                  workload:
                    description: Workload is its manifest, with the API server's defaults.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                required:
                - workload
                type: object
              totalBatches:
                description: TotalBatches is the number of batches.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              unavailable:
                description: Unavailable is true while a release that has succeeded
                  lacks ready pods, during the hub's soak.
                type: boolean
              upgradedReadyReplicas:
                description: UpgradedReadyReplicas is how many of them have been Ready
                  for the workload's minReadySeconds.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              upgradedReplicas:
                description: UpgradedReplicas is the number of pods of the new revision.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              workloadUID:
                description: WorkloadUID is the workload that this release has claimed.
                  If it is re-created, the release is proved again.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must have at most 63 characters
          rule: self.metadata.name.size() <= 63
    served: true
    storage: true
    subresources:
      status: {}
