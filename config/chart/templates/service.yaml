apiVersion: v1
kind: Service
metadata: {{- include "bidgate.metadata" . | nindent 2 }}
spec:
  selector:
    app.kubernetes.io/instance: {{ .Release.Name | quote }}
    # The main copy always has this label, and the standby while it stands in.
    bidgate/serving: "true"
  ports:
    - {name: api, port: 8480, targetPort: api}
    {{- if .Values.webhook.enabled }}
    - {name: webhook, port: 8443, targetPort: webhook}
    {{- end }}
    {{- if .Values.public.enabled }}
    - {name: public, port: 8481, targetPort: public}
    {{- end }}
