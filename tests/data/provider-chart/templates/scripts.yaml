apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "name" . }}-script
data:
  # The only place where the attributes reach the cluster.
  create_provider.sh: |
    #!/bin/bash
    cat <<EOT > provider.yaml
    attributes:
    {{- range .Values.attributes }}
      - key: {{ .key }}
        value: {{ .value }}
    {{- end }}
    EOT
  {{- with .Values.bidpricescript }}
  price_script.sh: |
    {{- b64dec . | nindent 4 }}
  {{- end }}
