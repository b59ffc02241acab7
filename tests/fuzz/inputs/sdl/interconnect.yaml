version: "2.1"
services: {train: {image: a}}
profiles:
  compute:
    train:
      resources:
        cpu: {units: 8, attributes: {arch: arm64}}
        memory: {size: 64Gi}
        storage: {size: 10Gi}
        gpu: {units: 8, attributes: {vendor: {nvidia: [{model: h100}]}, interconnect: {group: ring}}}
  placement:
    p:
      attributes: {capabilities/gpu-interconnect: "true"}
      pricing: {train: {denom: uact, amount: 9000}}
deployment: {train: {p: {profile: train, count: 2}}}
