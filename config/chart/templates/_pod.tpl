{{/* The template of either copy's pod. Takes the chart's `root`, and whether it is the `standby`. */}}
{{- define "bidgate.pod" -}}
{{- $standby := .standby -}}
{{- with .root -}}
{{- $name := include "bidgate.name" . -}}
metadata:
  labels:
    {{- if $standby }}
    {{- include "bidgate.standbySelector" . | nindent 4 }}
    {{- else }}
    {{- include "bidgate.selector" . | nindent 4 }}
    bidgate/serving: "true"
    {{- end }}
  # There is no checksum of the config here: the daemon reloads it, and keeps its holds.
  annotations:
    prometheus.io/scrape: "true"
    prometheus.io/port: "8480"
    {{- with .Values.podAnnotations }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  serviceAccountName: {{ $name }}{{ if $standby }}-standby{{ end }}
  priorityClassName: {{ .Values.priorityClassName | default $name }}
  enableServiceLinks: false
  # The provider's inventory operator only notices pods on these nodes.
  nodeSelector: {{- merge (dict "akash.network" "true") .Values.nodeSelector | toYaml | nindent 4 }}
  {{- $tolerations := .Values.tolerations | default list }}
  {{- if $standby }}
  {{- /* If it shared the lost node, its successor must not wait the usual five minutes. */}}
  {{- range $state := list "not-ready" "unreachable" }}
  {{- $tolerations = append $tolerations (dict "key" (printf "node.kubernetes.io/%s" $state)
        "operator" "Exists" "effect" "NoExecute" "tolerationSeconds" 5) }}
  {{- end }}
  {{- end }}
  tolerations: {{- toYaml $tolerations | nindent 4 }}
  {{- /* Only the other kind counts, or an upgrade would drive the standby from its old node. */}}
  {{- $other := include (ternary "bidgate.selector" "bidgate.standbySelector" $standby) . | fromYaml }}
  {{- $apart := dict "weight" 100 "podAffinityTerm" (dict
        "topologyKey" "kubernetes.io/hostname" "labelSelector" (dict "matchLabels" $other)) }}
  {{- $affinity := dict "podAntiAffinity" (dict "preferredDuringSchedulingIgnoredDuringExecution" (list $apart)) }}
  affinity: {{- merge (deepCopy (.Values.affinity | default dict)) $affinity | toYaml | nindent 4 }}
  {{- with .Values.imagePullSecrets }}
  imagePullSecrets: {{- toYaml . | nindent 4 }}
  {{- end }}
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: bidgate
      image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
      imagePullPolicy: {{ .Values.image.pullPolicy }}
      args: [serve, --config, /etc/bidgate/bidgate.yaml{{ if $standby }}, --standby{{ end }}]
      env:
        - {name: BIDGATE_CONFIG, value: /etc/bidgate/bidgate.yaml}
        - {name: BIDGATE_POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: BIDGATE_POD_UID, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}
        - {name: BIDGATE_NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
      securityContext:
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
      ports:
        - {name: api, containerPort: 8480}
        {{- if .Values.webhook.enabled }}
        - {name: webhook, containerPort: 8443}
        {{- end }}
        {{- if .Values.public.enabled }}
        - {name: public, containerPort: 8481}
        {{- end }}
      # Neither probe uses /health: a daemon that cannot bid should stay up and say why.
      livenessProbe:
        httpGet: {path: /livez, port: api}
        timeoutSeconds: 5
        failureThreshold: 6
      # The main copy is ready once it has the turn to bid, and the standby while it waits too.
      readinessProbe:
        httpGet: {path: {{ ternary "/livez" "/readyz" $standby }}, port: api}
        periodSeconds: 1
        failureThreshold: 6
        timeoutSeconds: 5
      resources: {{- toYaml .Values.resources | nindent 8 }}
      volumeMounts:
        - {name: config, mountPath: /etc/bidgate, readOnly: true}
        - {name: tmp, mountPath: /tmp}
        {{- if .Values.journal.enabled }}
        - {name: journal, mountPath: /var/lib/bidgate}
        {{- end }}
  volumes:
    - name: config
      projected:
        defaultMode: 0440
        sources:
          - configMap: {name: {{ $name }}}
          - secret:
              name: {{ include "bidgate.tokenSecret" . }}
              items: [{key: token, path: token}]
          {{- if .Values.webhook.enabled }}
          - secret: {name: {{ $name }}-webhook}
          {{- end }}
    # SQLite sorts large reports in temporary files.
    - name: tmp
      emptyDir: {}
    {{- if .Values.journal.enabled }}
    - name: journal
      {{- if and .Values.journal.persistent (not $standby) }}
      persistentVolumeClaim: {claimName: {{ $name }}}
      {{- else }}
      emptyDir: {}
      {{- end }}
    {{- end }}
{{- end -}}
{{- end -}}
