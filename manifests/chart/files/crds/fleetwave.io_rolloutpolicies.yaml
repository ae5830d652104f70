---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: rolloutpolicies.fleetwave.io
spec:
  group: fleetwave.io
  names:
    categories:
    - fleetwave
    kind: RolloutPolicy
    listKind: RolloutPolicyList
    plural: rolloutpolicies
    shortNames:
    - rpol
    singular: rolloutpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.clusters
      name: Clusters
      type: integer
    - jsonPath: .spec.suspend
      name: Suspend
      type: boolean
    - jsonPath: .status.clustersInFlight
      name: In flight
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: State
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
          RolloutPolicy holds the platform team's rules for when clusters may be changed, how many at once, and with whose approval.
          Every policy that selects a rollout and a cluster applies. None delays a rollback.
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
            description: Spec is what the policy selects, and its rules.
            properties:
              budgets:
                description: Budgets limit the clusters in flight, over all the rollouts
                  that the policy selects. At most 16.
                items:
                  description: Budget limits how many clusters are in flight. A cluster
                    counts once, however many rollouts are in flight on it.
                  properties:
                    maxClusters:
                      anyOf:
                      - type: integer
                      - type: string
                      description: MaxClusters is a number, or a percentage of the
                        clusters that the budget is for. Percentages round up.
                      maxLength: 8
                      pattern: ^([1-9][0-9]?|100)%$
                      x-kubernetes-int-or-string: true
                      x-kubernetes-validations:
                      - message: must be a number from 1 to 1000000, or a percentage
                          from 1% to 100%; to stop everything, set suspend
                        rule: 'type(self) == int ? self >= 1 && self <= 1000000 :
                          self != ''0%'''
                    perLabel:
                      description: PerLabel gives each value of this cluster label
                        a budget of its own. Clusters without the label share one.
                      maxLength: 317
                      minLength: 1
                      type: string
                  required:
                  - maxClusters
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              clusterSelector:
                description: ClusterSelector selects ManagedClusters by their labels.
                  The default is every cluster.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              freedSlots:
                description: FreedSlots are not counted while their clusters are paused,
                  silent or stuck. `fleetwave free` adds one. At most 1000.
                items:
                  description: Slot is one cluster's flight in one attempt.
                  properties:
                    attemptID:
                      description: AttemptID is that of the attempt which the cluster
                        was sent.
                      maxLength: 40
                      minLength: 1
                      type: string
                    cluster:
                      description: Cluster is the name of a ManagedCluster.
                      maxLength: 253
                      minLength: 1
                      type: string
                    rollout:
                      description: Rollout is the FleetRollout that is in flight there.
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
                  required:
                  - attemptID
                  - cluster
                  - rollout
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              freezes:
                description: Freezes are when no cluster starts, even inside a window.
                  At most 64.
                items:
                  description: Freeze is one span of time.
                  properties:
                    from:
                      description: From is when it begins, such as 2030-12-20T00:00:00Z.
                      format: date-time
                      pattern: ^[12][0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[-+][01][0-9]:[0-5][0-9])$
                      type: string
                    name:
                      description: Name is shown to those who wait.
                      maxLength: 63
                      minLength: 1
                      type: string
                    reason:
                      description: Reason is shown in place of the policy's.
                      maxLength: 200
                      type: string
                    until:
                      description: Until is when it ends.
                      format: date-time
                      pattern: ^[12][0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[-+][01][0-9]:[0-5][0-9])$
                      type: string
                  required:
                  - from
                  - name
                  - until
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .until
                    message: must be later than from
                    rule: self.from < self.until
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              maxRolloutsPerCluster:
                description: MaxRolloutsPerCluster is how many rollouts may be in
                  flight on one cluster. The default is any number.
                format: int32
                maximum: 1000000
                minimum: 1
                type: integer
              namespaceSelector:
                description: NamespaceSelector selects rollouts by the labels of their
                  namespaces. The default is every namespace.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              reason:
                description: Reason tells the people who wait why the policy exists,
                  or why it is suspended.
                maxLength: 200
                type: string
              require:
                description: Require has floors for each stage in which the policy
                  selects a cluster. Neither an author nor an expedite can lower them.
                properties:
                  approval:
                    description: Approval is None, the default, Once or PerGroup.
                      A stage that asks for more keeps its own.
                    enum:
                    - None
                    - Once
                    - PerGroup
                    type: string
                  approverNotAuthor:
                    description: |-
                      ApproverNotAuthor does not count the approvals of the change's author. A rollout names its author in the annotation
                      fleetwave.io/author, and waits while it has none.
                    type: boolean
                  minSuccessTime:
                    description: MinSuccessTime is the least soak, under any strategy.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s or 10m
                      rule: duration(self) >= duration('0s')
                type: object
                x-kubernetes-validations:
                - fieldPath: .approverNotAuthor
                  message: needs approval Once or PerGroup
                  rule: '!has(self.approverNotAuthor) || !self.approverNotAuthor ||
                    has(self.approval) && self.approval != ''None'''
              rolloutSelector:
                description: RolloutSelector narrows that down by the rollouts' own
                  labels, which their authors can change.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              suspend:
                description: Suspend is the stop switch. No cluster starts, releases
                  in flight are paused, and deadlines stop. Reverts and rollbacks
                  go on.
                type: boolean
              suspendedBy:
                description: |-
                  SuspendedBy is your user name, as `kubectl auth whoami` shows it. An admission policy refuses any other. It is shown while
                  suspend is true.
                maxLength: 512
                type: string
              timeZone:
                description: TimeZone is that of the windows, and of the times in
                  messages. The default is UTC.
                properties:
                  fromAnnotation:
                    description: FromAnnotation names the annotation of the ManagedCluster
                      that has its own zone.
                    maxLength: 317
                    minLength: 1
                    type: string
                  fromClaim:
                    description: FromClaim names the ClusterClaim that has a cluster's
                      own zone.
                    maxLength: 253
                    minLength: 1
                    type: string
                  name:
                    description: |-
                      Name is an IANA zone, such as Europe/Berlin, for clusters that have none of their own. The default is UTC. Beside fromClaim
                      or fromAnnotation there is no default, so the zone of such a cluster is unknown.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: must be an IANA zone, such as Europe/Berlin or UTC
                      rule: self.matches('^[A-Z][-+_A-Za-z0-9]*(/[A-Z][-+_A-Za-z0-9]*){0,2}$')
                        && self != 'Local'
                type: object
                x-kubernetes-validations:
                - message: give fromClaim or fromAnnotation, not both
                  rule: '!(has(self.fromClaim) && has(self.fromAnnotation))'
              windows:
                description: Windows are when a cluster may start. One that has started
                  goes on after the window ends. The default is at any time. At most
                  32.
                items:
                  description: Window is a span of time that recurs.
                  properties:
                    duration:
                      description: Duration is the time that passes until the window
                        ends, whatever the clocks do meanwhile. From 1s to 744h.
                      maxLength: 32
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration from 1s to 744h, such as 90m or
                          6h
                        rule: duration(self) >= duration('1s') && duration(self) <=
                          duration('744h')
                    start:
                      description: |-
                        Start is a cron line with five fields, such as "0 22 * * MON-THU". A time that the clocks skip opens the window when they
                        jump, and one that they repeat opens it the first time.
                      maxLength: 200
                      type: string
                      x-kubernetes-validations:
                      - message: must be a cron line with five fields, such as 0 22
                          * * MON-THU; a zone goes in timeZone
                        rule: self.matches('^ *([-0-9*,/]+ +){2}([-0-9A-Za-z*?,/#]+
                          +){2}[-0-9A-Za-z*?,/#]+ *$')
                      - message: its first field is the minute, from 0 to 59
                        rule: '!self.matches(''^ *[^ ]*([6-9][0-9]|[1-9][0-9]{2})'')'
                      - message: its second field is the hour, from 0 to 23
                        rule: '!self.matches(''^ *[^ ]+ +[^ ]*(2[4-9]|[3-9][0-9]|[1-9][0-9]{2})'')'
                      - message: its third field is the day of the month, from 1 to
                          31, or L for the last
                        rule: '!self.matches(''^ *([^ ]+ +){4}[^ ]+ *$'') || self.matches(''(?i)^
                          *([^ ]+ +){2}(([*?L]|0?[1-9]|[12][0-9]|3[01])[-,/ ])+ *[^
                          ]+ +[^ ]+ *$'')'
                      - message: its fourth field is the month, from 1 to 12 or JAN
                          to DEC
                        rule: '!self.matches(''^ *([^ ]+ +){4}[^ ]+ *$'') || self.matches(''(?i)^
                          *([^ ]+ +){3}(([*?]|0?[1-9]|1[0-2]|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)[-,/
                          ])+ *[^ ]+ *$'')'
                      - message: its fifth field is the day of the week, from 0 to
                          7 or SUN to SAT; FRI#2 is a month's second Friday, and FRI#L
                          its last
                        rule: '!self.matches(''^ *([^ ]+ +){4}[^ ]+ *$'') || self.matches(''(?i)
                          (([*?]|0?[0-7]|SUN|MON|TUE|WED|THU|FRI|SAT)(#[1-5L])?([-,/]|
                          *$))+$'')'
                      - message: a step must be 1 or more, as in */15
                        rule: '!self.matches(''/0*([^0-9]|$)'')'
                  required:
                  - duration
                  - start
                  type: object
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
            type: object
            x-kubernetes-validations:
            - fieldPath: .rolloutSelector
              message: cannot stand beside require, since an author can drop a label;
                use namespaceSelector
              rule: '!(has(self.require) && has(self.rolloutSelector))'
            - fieldPath: .freedSlots
              message: needs budgets or maxRolloutsPerCluster
              rule: '!has(self.freedSlots) || has(self.budgets) || has(self.maxRolloutsPerCluster)'
          status:
            default:
              observedGeneration: -1
            description: Status says whether the policy is valid, and who holds or
              waits for its slots.
            properties:
              budgets:
                description: Budgets lists up to 100, with an entry for each value
                  of a label that has a cluster in flight. The full ones come first.
                items:
                  description: BudgetStatus is the use of one budget, or of one value's.
                  properties:
                    inFlight:
                      description: InFlight is how many clusters count against it.
                      format: int32
                      type: integer
                    index:
                      description: Index is the budget's in spec.budgets.
                      format: int32
                      type: integer
                    limit:
                      description: Limit is maxClusters as a number.
                      format: int32
                      type: integer
                    value:
                      description: Value is that of the budget's perLabel. It is empty
                        for clusters without the label.
                      type: string
                  required:
                  - inFlight
                  - index
                  - limit
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              clusters:
                description: Clusters is how many the policy selects.
                format: int32
                type: integer
              clustersInFlight:
                description: |-
                  ClustersInFlight is how many clusters hold a slot. It and the fields below are set for a policy with budgets or
                  maxRolloutsPerCluster.
                format: int32
                type: integer
              conditions:
                description: Conditions has Ready, which is False if the policy closes
                  clusters because of a fault.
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
              holders:
                description: Holders lists up to 200 slots that are taken. Those that
                  are not Moving come first.
                items:
                  description: SlotHolder is a slot that is taken.
                  properties:
                    attemptID:
                      description: AttemptID is that of the attempt which the cluster
                        was sent.
                      maxLength: 40
                      minLength: 1
                      type: string
                    cluster:
                      description: Cluster is the name of a ManagedCluster.
                      maxLength: 253
                      minLength: 1
                      type: string
                    freed:
                      description: Freed is true while spec.freedSlots keeps it from
                        being counted.
                      type: boolean
                    rollout:
                      description: Rollout is the FleetRollout that is in flight there.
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
                    state:
                      description: State is Moving, Paused, Silent or Stuck. The policy's
                        owner can free a slot that is not Moving.
                      type: string
                  required:
                  - attemptID
                  - cluster
                  - rollout
                  - state
                  type: object
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
              noWindow:
                description: NoWindow has the clusters whose windows never open, or
                  never together with those of other policies.
                properties:
                  clusters:
                    description: Clusters lists the first 20 by name.
                    items:
                      type: string
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: atomic
                  total:
                    description: Total is how many there are.
                    format: int32
                    type: integer
                required:
                - clusters
                - total
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes, or -1 before the hub has seen the policy.
                format: int64
                type: integer
              suspension:
                description: Suspension is set while spec.suspend is true.
                properties:
                  paused:
                    description: Paused is how many have been told to pause.
                    format: int32
                    type: integer
                  pendingRollouts:
                    description: PendingRollouts is how many rollouts have yet to
                      be told of it, and so are missing from the counts.
                    format: int32
                    type: integer
                  since:
                    description: Since is when it was thrown. Only glass that is broken
                      in a later second passes it.
                    format: date-time
                    type: string
                  unconfirmed:
                    description: Unconfirmed is how many of those have not confirmed
                      it, and may still be moving pods.
                    format: int32
                    type: integer
                required:
                - paused
                - pendingRollouts
                - since
                - unconfirmed
                type: object
              unknownZone:
                description: UnknownZone has the clusters that are closed because
                  their zones are unknown.
                properties:
                  clusters:
                    description: Clusters lists the first 20 by name.
                    items:
                      type: string
                    maxItems: 20
                    type: array
                    x-kubernetes-list-type: atomic
                  total:
                    description: Total is how many there are.
                    format: int32
                    type: integer
                required:
                - clusters
                - total
                type: object
              waiters:
                description: Waiters lists up to 100 rollouts that wait for a slot,
                  in the order of their turns.
                items:
                  description: SlotWaiter is a rollout that would start a cluster,
                    if it had a slot.
                  properties:
                    rollout:
                      description: Rollout names it.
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
                    since:
                      description: Since is when it began to wait, or last got a slot.
                      format: date-time
                      type: string
                  required:
                  - rollout
                  - since
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
