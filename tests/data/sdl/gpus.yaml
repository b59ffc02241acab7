# Each model that a service accepts becomes one attribute.
version: "2.0"
services:
  any: {image: worker, expose: [{port: 80, to: [{global: true}]}]}
  either: {image: worker}
  exact: {image: worker}
  none: {image: worker}
profiles:
  compute:
    any:
      resources:
        cpu: &cpu {units: 4}
        memory: &memory {size: 16Gi}
        storage: &storage {size: 10Gi}
        gpu:
          units: 1
          attributes:
            vendor:
              nvidia:   # With no models, the model is *.
    either:
      resources:
        cpu: *cpu
        memory: *memory
        storage: *storage
        gpu:
          units: "2"
          attributes:
            vendor:
              nvidia:
                - model: rtx4090
                - {model: l40s, interface: pcie}
                - {model: a100, ram: 40Gi}
    exact:
      resources:
        cpu: *cpu
        memory: *memory
        storage: *storage
        gpu:
          units: 8
          attributes:
            vendor:
              nvidia:
                - {interface: sxm, ram: 141Gi, model: h200}
    none:
      resources:
        cpu: *cpu
        memory: *memory
        storage: *storage
        gpu: {units: 0}
  placement:
    cards:
      pricing:
        any: {denom: uact, amount: 600}
        either: {denom: uact, amount: 2500}
        exact: {denom: uact, amount: 40000}
        none: {denom: uact, amount: 30}
deployment:
  any: {cards: {profile: any, count: 1}}
  either: {cards: {profile: either, count: 3}}   # GPUs stay those of one replica.
  exact: {cards: {profile: exact, count: 1}}
  none: {cards: {profile: none, count: 1}}
