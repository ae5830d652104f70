# A gate sends a MetricTemplate's Secret to the template's address, so its author must be able to read that Secret.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetwave-template-author
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [fleetwave.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [metrictemplates]}
  matchConditions:
  - name: sends-a-secret
    expression: has(object.spec.provider.secretRef) && (oldObject == null || object.spec != oldObject.spec)
  validations:
  - expression: >-
      authorizer.group('').resource('secrets').namespace(request.namespace).name(object.spec.provider.secretRef.name)
        .check('get').allowed()
    message: spec.provider.secretRef needs the right to read that Secret
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetwave-template-author
spec:
  policyName: fleetwave-template-author
  validationActions: [Deny]
