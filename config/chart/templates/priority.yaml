{{- if not .Values.priorityClassName }}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ include "bidgate.name" . }}
  labels: {{- include "bidgate.labels" . | nindent 4 }}
description: Schedules bidgate first and evicts it last, without ending a tenant's pod to make room.
value: 1000000000
preemptionPolicy: Never
{{- end }}
