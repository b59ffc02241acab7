# As in Akash's chart, any other value is accepted, and each price_target_* becomes a variable.
key: d2FsbGV0
bidpricescript: ""  # In base64. Without it, the provider prices by `scale`.
attributes: []
resources:
  requests: {cpu: 1, memory: 1Gi}
