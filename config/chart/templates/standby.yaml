{{- if include "bidgate.hasStandby" . }}
{{- $name := printf "%s-standby" (include "bidgate.name" .) }}
{{- $labels := include "bidgate.labels" . | nindent 4 }}
# A StatefulSet's pod is not replaced when its node dies, and the journal's volume may not be able
# to move. This copy has neither tie.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- $labels }}
spec:
  replicas: 1
  # A full cluster may have no pod slot for a third copy.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {{- include "bidgate.standbySelector" . | nindent 6 }}
  template: {{- include "bidgate.pod" (dict "root" . "standby" true) | nindent 4 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- $labels }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- $labels }}
rules:
  # Its pod's name is not known beforehand, so the policy below narrows this.
  - apiGroups: [""]
    resources: [pods]
    verbs: [patch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ include "bidgate.name" . }}]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- $labels }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }}}
---
# The provider's pod, with the wallet, is in the same namespace.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- $labels }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ quote .Release.Namespace }}}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods]}
  matchConditions:
    - name: by-the-standby
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}'
  validations:
    - expression: >-
        object.metadata.name in request.userInfo.extra['authentication.kubernetes.io/pod-name'] &&
        object.spec == oldObject.spec
      message: bidgate's standby may change only the metadata of its own pod
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- $labels }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
