{{- if .Values.webhook.enabled }}
{{- $name := include "bidgate.name" . }}
{{- $secretName := printf "%s-webhook" $name }}
{{- /* Both objects are in one template, so that they share what is generated. */}}
{{- $data := (lookup "v1" "Secret" .Release.Namespace $secretName).data }}
{{- if not $data }}
{{- $host := printf "%s.%s.svc" $name .Release.Namespace }}
{{- $authority := genCA (printf "%s authority" $name) 3650 }}
{{- $certificate := genSignedCert $name nil (list $host) 3650 $authority }}
{{- $data = dict
      "ca.crt" (b64enc $authority.Cert)
      "tls.crt" (b64enc $certificate.Cert)
      "tls.key" (b64enc $certificate.Key)
      "secret" (include "bidgate.random" . | b64enc) }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $secretName }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "bidgate.labels" . | nindent 4 }}
type: kubernetes.io/tls
data: {{- toYaml $data | nindent 2 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels: {{- include "bidgate.labels" . | nindent 4 }}
webhooks:
  - name: steer.bidgate.akash.network
    admissionReviewVersions: [v1]
    # A won lease must start even while bidgate is down.
    failurePolicy: Ignore
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
    sideEffects: NoneOnDryRun
    clientConfig:
      caBundle: {{ get $data "ca.crt" }}
      service:
        name: {{ $name }}
        namespace: {{ .Release.Namespace }}
        port: 8443
        path: /mutate/{{ b64dec $data.secret }}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
        scope: Namespaced
    # Akash's own operators also carry akash.network=true, so that label alone is no lease.
    namespaceSelector:
      matchExpressions:
        - {key: akash.network/lease.id.owner, operator: Exists}
    objectSelector:
      matchLabels:
        akash.network: "true"
      matchExpressions:
        - {key: akash.network/manifest-service, operator: Exists}
{{- end }}
