# Amounts. The entries come in the order of the services' names, and not as written.
version: "2.0"
services:
  thumbs: {image: thumbs, expose: [{port: 80, to: [{global: true}]}]}
  archive: {image: archive}
  mailer: {image: mailer}
  cron: {image: cron}
profiles:
  compute:
    binary:
      resources:
        cpu: {units: 0.25}
        memory: {size: 384Mi}     # 384 x 2^20
        storage: {size: 1.5Gi}    # 3 x 2^29
    decimal:
      resources:
        cpu: {units: 1750m}
        memory: {size: 3G}
        storage: {size: 2T}
    kilo:
      resources:
        cpu: {units: 3}
        memory: {size: 65536Ki}   # 2^26
        storage: {size: 750000k}
    mixed:
      resources:
        cpu: {units: "12"}
        memory: {size: 900M}
        storage: {size: 0.25Ti}   # 2^38
  placement:
    anywhere:
      pricing:
        binary: {denom: uact, amount: 11}
        decimal: {denom: uact, amount: 230}
        kilo: {denom: uact, amount: 4500}
        mixed: {denom: uact, amount: 67000}
deployment:
  thumbs: {anywhere: {profile: binary, count: 1}}
  archive: {anywhere: {profile: decimal, count: 1}}
  mailer: {anywhere: {profile: kilo, count: 1}}
  cron: {anywhere: {profile: mixed, count: 1}}
