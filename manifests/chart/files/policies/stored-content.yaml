# The hub delivers what the Secrets with this label hold, as the content of a FleetRevision. So they take the right that a
# FleetRevision takes, which the hub has, and whoever restores a backup. No other Secret gets past the selector.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetwave-stored-content
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions:
      - {key: fleetwave.io/content-of, operator: Exists}
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [secrets]}
  matchConditions:
  # The garbage collector and the uninstall Job change owners and finalizers.
  - name: content-or-its-labels-change
    expression: >-
      oldObject == null || object.?data != oldObject.?data ||
      [object.metadata.?labels.orValue({}), oldObject.metadata.?labels.orValue({})].exists(labels, labels.exists(key,
        key.startsWith('fleetwave.io/') && object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]))
  validations:
  - expression: authorizer.group('fleetwave.io').resource('fleetrevisions').namespace(request.namespace).check('create').allowed()
    message: >-
      the label fleetwave.io/content-of marks a Secret as the content of a FleetRevision, so writing it needs the right to create
      FleetRevisions in this namespace
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetwave-stored-content
spec:
  policyName: fleetwave-stored-content
  validationActions: [Deny]
