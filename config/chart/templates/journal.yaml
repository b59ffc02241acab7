{{- if and .Values.journal.enabled .Values.journal.persistent }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{- include "bidgate.metadata" . | nindent 2 }}
  annotations:
    # History cannot be made again, so it outlives the release.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with include "bidgate.storageClass" . }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.journal.size }}
{{- end }}
