{{- $ingress := .Values.public.ingress }}
{{- if $ingress.enabled }}
{{- if not .Values.public.enabled }}
{{- fail "public.ingress.enabled needs public.enabled" }}
{{- end }}
{{- $host := required "public.ingress.enabled needs public.ingress.host" $ingress.host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- include "bidgate.metadata" . | nindent 2 }}
  {{- with $ingress.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ . }}
  {{- end }}
  {{- with $ingress.tlsSecret }}
  tls:
    - {hosts: [{{ quote $host }}], secretName: {{ . }}}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /v1
            pathType: Prefix
            backend:
              service:
                name: {{ include "bidgate.name" . }}
                port: {name: public}
{{- end }}
