apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "name" . }}-main
data:
  AKASH_BID_PRICE_STRATEGY: {{ if .Values.bidpricescript }}shellScript{{ else }}scale{{ end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "name" . }}-pricing
data:
  {{- if .Values.bidpricescript }}
  AKASH_BID_PRICE_SCRIPT_PATH: /scripts/price_script.sh
  {{- end }}
  {{- range $name, $value := .Values }}
  {{- if or (hasPrefix "price_target_" $name) (eq $name "whitelist_url") }}
  {{ upper $name }}: {{ quote $value }}
  {{- end }}
  {{- end }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "name" . }}-keys
data:
  key.txt: {{ quote .Values.key }}
