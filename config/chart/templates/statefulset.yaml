{{- $name := include "bidgate.name" . }}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "bidgate.metadata" . | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ $name }}
  # Under the default policy, an upgrade cannot replace a pod that never became ready.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "bidgate.selector" . | nindent 6 }}
  template: {{- include "bidgate.pod" (dict "root" . "standby" false) | nindent 4 }}
