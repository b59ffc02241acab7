version: "2.0"
services: {a: {image: a}}
profiles:
  compute:
    a:
      resources:
        cpu: {units: 1}
        memory: {size: 1Gi}
        storage: {size: 1Gi}
        gpu: {units: 1, attributes: {vendor: {nvidia: [{model:  a100}]}}}
  placement: {p: {pricing: {a: {denom: uact, amount: 1}}}}
deployment: {a: {p: {profile: a, count: 1}}}
