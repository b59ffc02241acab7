apiVersion: v1
kind: Service
metadata: {{- include "bidgate.metadata" . | nindent 2 }}
spec:
  selector: {{- include "bidgate.selector" . | nindent 4 }}
  ports:
    - {name: api, port: 8480, targetPort: api}
    {{- if .Values.webhook.enabled }}
    - {name: webhook, port: 8443, targetPort: webhook}
    {{- end }}
    {{- if .Values.public.enabled }}
    - {name: public, port: 8481, targetPort: public}
    {{- end }}
