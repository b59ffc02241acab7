{{- if .Values.prometheusOperator.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "bidgate.metadata" . | nindent 2 }}
    {{- with .Values.prometheusOperator.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels: {{- include "bidgate.selector" . | nindent 6 }}
  endpoints:
    - port: api
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "bidgate.metadata" . | nindent 2 }}
    {{- with .Values.prometheusOperator.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec: {{- .Files.Get "alerts.yaml" | nindent 2 }}
{{- end }}
