{{- $name := include "name" . }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "labels" . | nindent 4 }}
spec:
  serviceName: {{ $name }}
  selector:
    matchLabels: {{- include "labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "labels" . | nindent 8 }}
      annotations:
        # This is why an upgrade that changes the script restarts the provider.
        checksum/cm-scripts: {{ include (print .Template.BasePath "/scripts.yaml") . | sha256sum }}
    spec:
      containers:
        - name: provider
          image: provider:{{ .Chart.AppVersion }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          envFrom:
            - configMapRef: {name: {{ $name }}-main}
            - configMapRef: {name: {{ $name }}-pricing}
          volumeMounts:
            - {name: scripts, mountPath: /scripts, readOnly: true}
      volumes:
        - name: scripts
          configMap: {name: {{ $name }}-script, defaultMode: 0744}
