{{- $name := include "bidgate.name" . }}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "bidgate.metadata" . | nindent 2 }}
spec:
  # Two daemons would promise the same room twice.
  replicas: 1
  serviceName: {{ $name }}
  # Under the default policy, an upgrade cannot replace a pod that never became ready.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "bidgate.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "bidgate.selector" . | nindent 8 }}
      # There is no checksum of the config here: the daemon reloads it, and keeps its holds.
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8480"
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      priorityClassName: {{ .Values.priorityClassName | default $name }}
      enableServiceLinks: false
      # The provider's inventory operator only notices pods on these nodes.
      nodeSelector: {{- merge (dict "akash.network" "true") .Values.nodeSelector | toYaml | nindent 8 }}
      {{- range $key := list "tolerations" "affinity" "imagePullSecrets" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{- toYaml . | nindent 8 }}
      {{- end }}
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
          args: [serve, --config, /etc/bidgate/bidgate.yaml]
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
          readinessProbe:
            httpGet: {path: /livez, port: api}
            periodSeconds: 2
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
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
          {{- if .Values.journal.persistent }}
          persistentVolumeClaim: {claimName: {{ $name }}}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- end }}
