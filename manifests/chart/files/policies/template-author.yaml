# A gate sends a MetricTemplate's Secrets to the template's address, so its author must be able to read them.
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
  - name: spec-changes
    expression: oldObject == null || object.spec != oldObject.spec
  variables:
  - name: secrets
    expression: authorizer.group('').resource('secrets').namespace(request.namespace)
  validations:
  - expression: >-
      !has(object.spec.provider.secretRef) || variables.secrets.name(object.spec.provider.secretRef.name).check('get').allowed()
    message: spec.provider.secretRef needs the right to read that Secret
    reason: Forbidden
  - expression: >-
      !has(object.spec.provider.headersFrom) || variables.secrets.name(object.spec.provider.headersFrom.name).check('get').allowed()
    message: spec.provider.headersFrom needs the right to read that Secret
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetwave-template-author
spec:
  policyName: fleetwave-template-author
  validationActions: [Deny]
