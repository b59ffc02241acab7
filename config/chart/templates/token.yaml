{{- if not .Values.token.existingSecret }}
{{- /* The provider's hook holds a copy, so an upgrade must keep it. */}}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "bidgate.name" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata: {{- include "bidgate.metadata" . | nindent 2 }}
data:
  token: {{ $kept.token | default (include "bidgate.random" . | b64enc) | quote }}
{{- end }}
