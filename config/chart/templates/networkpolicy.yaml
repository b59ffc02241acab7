{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "bidgate.metadata" . | nindent 2 }}
spec:
  podSelector: {{- include "bidgate.bothCopies" . | nindent 4 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8480}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ quote .Values.provider.namespace }}}
          podSelector:
            matchLabels: {{- toYaml .Values.provider.podLabels | nindent 14 }}
        {{- range .Values.networkPolicy.apiNamespaces }}
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ quote . }}}
        {{- end }}
    {{- if .Values.webhook.enabled }}
    # API servers run on their hosts' network, where no selector can name them.
    - ports: [{port: 8443}]
      {{- with .Values.networkPolicy.webhookCIDRs }}
      from:
        {{- range . }}
        - ipBlock: {cidr: {{ quote . }}}
        {{- end }}
      {{- end }}
    {{- end }}
    {{- if .Values.public.enabled }}
    - ports: [{port: 8481}]
    {{- end }}
{{- end }}
