# Machines for `bidgate plan --catalog` to choose from. The prices are only examples: put in your
# own quotes. For a machine that you buy, divide its whole monthly cost by 730.

# What the system, the kubelet and your DaemonSets take from each node. A type may set its own.
system_overhead: {cpu: 500m, memory: 2Gi, ephemeral_storage: 20Gi, pods: 8}
max_pods: 110

node_types:
  - {name: cpu-4, cpu: 4, memory: 16Gi, ephemeral_storage: 200Gi, usd_per_hour: 0.045}
  - {name: cpu-8, cpu: 8, memory: 32Gi, ephemeral_storage: 400Gi, usd_per_hour: 0.08}
  - {name: cpu-16, cpu: 16, memory: 64Gi, ephemeral_storage: 900Gi, usd_per_hour: 0.15}
  - {name: cpu-32, cpu: 32, memory: 128Gi, ephemeral_storage: 1800Gi, usd_per_hour: 0.28}
  - {name: cpu-64, cpu: 64, memory: 256Gi, ephemeral_storage: 3500Gi, usd_per_hour: 0.52}
  - {name: memory-64, cpu: 64, memory: 1Ti, ephemeral_storage: 3500Gi, usd_per_hour: 0.95}
  - name: cpu-128
    cpu: 128
    memory: 512Gi
    ephemeral_storage: 7000Gi
    max_pods: 250
    usd_per_hour: 0.98

  # gpu_model is the name in Akash's node labels and in tenants' SDL.
  - name: rtx4090-1
    cpu: 16
    memory: 64Gi
    ephemeral_storage: 1800Gi
    gpus: 1
    gpu_model: rtx4090
    gpu_ram: 24Gi
    gpu_interface: pcie
    usd_per_hour: 0.35
  - name: a100-2
    cpu: 32
    memory: 256Gi
    ephemeral_storage: 3500Gi
    gpus: 2
    gpu_model: a100
    gpu_ram: 80Gi
    gpu_interface: pcie
    usd_per_hour: 2.10
  # Only types with `interconnect: true` take services that ask for GPU interconnect.
  - name: a100-8
    cpu: 128
    memory: 1Ti
    ephemeral_storage: 14000Gi
    gpus: 8
    gpu_model: a100
    gpu_ram: 80Gi
    gpu_interface: sxm
    system_overhead: {cpu: 2, memory: 16Gi}
    interconnect: true
    usd_per_hour: 7.80
  - name: h100-8
    cpu: 192
    memory: 2Ti
    ephemeral_storage: 28000Gi
    gpus: 8
    gpu_model: h100
    gpu_ram: 80Gi
    gpu_interface: sxm
    system_overhead: {cpu: 2, memory: 16Gi}
    interconnect: true
    usd_per_hour: 14.50
