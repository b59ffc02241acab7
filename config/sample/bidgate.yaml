# What scripts/run serves: three made-up nodes, read from a file. ../bidgate.yaml explains each key.
server:
  listen: 127.0.0.1:8480
cluster:
  snapshot: cluster.json
reserve:
  per_idle_gpu: {adaptive: true}
pricing:
  usd_per_month:
    gpu: {a100: 950, h100: 1350}
