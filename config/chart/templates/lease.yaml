# Only the copy that holds this may bid. The copies fill it in, and keep the open bids in it.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {{- include "bidgate.metadata" . | nindent 2 }}
