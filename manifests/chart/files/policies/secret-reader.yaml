# The hub reads the Secrets that a FleetRollout names with its own rights, so the author must be able to read them. A
# FleetRevision is checked too, since an undo would send it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetwave-secret-reader
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [fleetwave.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [fleetrollouts, fleetrevisions]}
  matchConditions:
  - name: has-references
    expression: has(dyn(object.spec).source) || has(dyn(object.spec).manifestsFrom) || has(dyn(object.spec).references)
  # Any field but these can take a value elsewhere. Even a release can, since its webhooks send the cluster's Secrets.
  - name: values-may-move
    expression: >-
      oldObject == null ||
      [dyn(object.spec), dyn(oldObject.spec)].exists(spec, spec.exists(field,
        !(field in ['paused', 'deletionProtection', 'cascadeDeletionPolicy', 'onFailure', 'onNewRevision', 'revisionHistoryLimit',
          'manifestWorkTemplate']) &&
        dyn(object.spec)[?field] != dyn(oldObject.spec)[?field])) ||
      object.spec.?manifestWorkTemplate.?workload.?manifests != oldObject.spec.?manifestWorkTemplate.?workload.?manifests ||
      object.spec.?manifestWorkTemplate.?manifestConfigs != oldObject.spec.?manifestWorkTemplate.?manifestConfigs ||
      object.spec.?manifestWorkTemplate.?executor != oldObject.spec.?manifestWorkTemplate.?executor
  variables:
  - name: spec
    expression: dyn(object.spec).?references.orValue(dyn(object.spec))
  - name: path
    expression: "has(dyn(object.spec).references) ? 'spec.references.' : 'spec.'"
  - name: references
    expression: >-
      ((variables.spec.?source.?secretRef.hasValue() ? [['source.secretRef', string(variables.spec.source.secretRef.name)]] : []) +
        variables.spec.?source.?helm.?valuesFrom.orValue([]).filter(r, r.kind == 'Secret')
          .map(r, ['source.helm.valuesFrom', string(r.name)]) +
        variables.spec.?manifestsFrom.orValue([]).filter(r, r.kind == 'Secret').map(r, ['manifestsFrom', string(r.name)])
      ).map(r, {'name': r[1],
        'refusal': variables.path + r[0] + ' names the Secret ' + r[1] + ', so this change needs the right to get it'})
  - name: secrets
    expression: authorizer.group('').resource('secrets').namespace(request.namespace)
  - name: byName
    expression: "size(variables.references) == 0 || variables.secrets.check('get').allowed() ? [] : variables.references.map(r, r.name)"
  # The API server's cost limits allow two checks in an expression and 28 in a policy, and none in a message. So each
  # reference has a validation of its own, and there are not enough for all that a rollout may have.
  validations:
  - expression: size(variables.byName) <= 20
    messageExpression: >-
      variables.path + 'manifestsFrom and ' + variables.path + 'source have ' + string(size(variables.references)) +
      ' references to Secrets. With more than 20, this change needs the right to get every Secret in this namespace'
    reason: Forbidden
  - expression: size(variables.byName) <= 0 || variables.secrets.name(variables.byName[0]).check('get').allowed()
    messageExpression: variables.references[0].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 1 || variables.secrets.name(variables.byName[1]).check('get').allowed()
    messageExpression: variables.references[1].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 2 || variables.secrets.name(variables.byName[2]).check('get').allowed()
    messageExpression: variables.references[2].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 3 || variables.secrets.name(variables.byName[3]).check('get').allowed()
    messageExpression: variables.references[3].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 4 || variables.secrets.name(variables.byName[4]).check('get').allowed()
    messageExpression: variables.references[4].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 5 || variables.secrets.name(variables.byName[5]).check('get').allowed()
    messageExpression: variables.references[5].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 6 || variables.secrets.name(variables.byName[6]).check('get').allowed()
    messageExpression: variables.references[6].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 7 || variables.secrets.name(variables.byName[7]).check('get').allowed()
    messageExpression: variables.references[7].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 8 || variables.secrets.name(variables.byName[8]).check('get').allowed()
    messageExpression: variables.references[8].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 9 || variables.secrets.name(variables.byName[9]).check('get').allowed()
    messageExpression: variables.references[9].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 10 || variables.secrets.name(variables.byName[10]).check('get').allowed()
    messageExpression: variables.references[10].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 11 || variables.secrets.name(variables.byName[11]).check('get').allowed()
    messageExpression: variables.references[11].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 12 || variables.secrets.name(variables.byName[12]).check('get').allowed()
    messageExpression: variables.references[12].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 13 || variables.secrets.name(variables.byName[13]).check('get').allowed()
    messageExpression: variables.references[13].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 14 || variables.secrets.name(variables.byName[14]).check('get').allowed()
    messageExpression: variables.references[14].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 15 || variables.secrets.name(variables.byName[15]).check('get').allowed()
    messageExpression: variables.references[15].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 16 || variables.secrets.name(variables.byName[16]).check('get').allowed()
    messageExpression: variables.references[16].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 17 || variables.secrets.name(variables.byName[17]).check('get').allowed()
    messageExpression: variables.references[17].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 18 || variables.secrets.name(variables.byName[18]).check('get').allowed()
    messageExpression: variables.references[18].refusal
    reason: Forbidden
  - expression: size(variables.byName) <= 19 || variables.secrets.name(variables.byName[19]).check('get').allowed()
    messageExpression: variables.references[19].refusal
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetwave-secret-reader
spec:
  policyName: fleetwave-secret-reader
  validationActions: [Deny]
