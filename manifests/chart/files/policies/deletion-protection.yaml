# Deleting a FleetRollout deletes its application from every cluster, unless the deletion orphans it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetwave-deletion-protection
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [fleetwave.io], apiVersions: ["*"], operations: [DELETE, UPDATE], resources: [fleetrollouts]}
  variables:
  - name: orphans
    expression: oldObject.spec.?manifestWorkTemplate.?deleteOption.?propagationPolicy.orValue('') == 'Orphan'
  validations:
  - expression: >-
      request.operation != 'DELETE' || !oldObject.spec.?deletionProtection.orValue(false) || variables.orphans ||
      request.options.?propagationPolicy.orValue('') == 'Orphan'
    messageExpression: >-
      'spec.deletionProtection is true, and this would delete the application from every cluster. If you mean that, set it to false
      first. To keep the application: fleetwave detach ' + oldObject.metadata.name + ' -n ' + oldObject.metadata.namespace
    reason: Forbidden
  # A deletion takes a while on a large fleet, and a tool that applies the spec again must not change what it does halfway.
  - expression: >-
      request.operation != 'UPDATE' || !has(oldObject.metadata.deletionTimestamp) || !variables.orphans ||
      object.spec.?manifestWorkTemplate.?deleteOption.?propagationPolicy.orValue('') == 'Orphan'
    message: >-
      spec.manifestWorkTemplate.deleteOption must stay Orphan until the deletion ends, or the remaining clusters would lose the application
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetwave-deletion-protection
spec:
  policyName: fleetwave-deletion-protection
  validationActions: [Deny]
