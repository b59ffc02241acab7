{{- define "name" -}}
{{ .Release.Name }}{{ if not (contains "provider" .Release.Name) }}-provider{{ end }}
{{- end -}}

{{- define "labels" -}}
app: {{ include "name" . }}
app.kubernetes.io/name: provider
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end -}}
