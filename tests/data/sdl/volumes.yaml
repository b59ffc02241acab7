# A volume with no class is ephemeral, unless it is persistent: its class is then `default`.
# Only the Go converter takes attributes without a class.
version: "2.0"
services:
  ledger:
    image: ledger
    expose: [{port: 80, to: [{global: true}]}]
    params:
      storage: {pages: {mount: /pages}, scratch: {mount: /dev/shm}}
  photos:
    image: photos
    params:
      storage: {cold: {mount: /cold}}
  queue:
    image: queue
    params:
      storage: {spool: {mount: /spool}}
  search:
    image: search
    params:
      storage: {index: {mount: /index}, sort: {mount: /sort}}
profiles:
  compute:
    ledger:
      resources:
        cpu: {units: 2}
        memory: {size: 4Gi}       # The ram volume is not added to it.
        storage:
          - size: 1Gi
          - {name: scratch, size: 2Gi, attributes: {persistent: false, class: ram}}
          - {name: pages, size: 40Gi, attributes: {persistent: true, class: beta3}}
    photos:
      resources:
        cpu: {units: 1}
        memory: {size: 1Gi}
        storage:
          - size: 1Gi
          - {name: cold, size: 500G, attributes: {persistent: true, class: beta1}}
    queue:
      resources:
        cpu: {units: 1}
        memory: {size: 1Gi}
        storage:
          - size: 1Gi
          - {name: spool, size: 8Gi, attributes: {persistent: true}}
    search:
      resources:
        cpu: {units: 1}
        memory: {size: 1Gi}
        storage:
          - size: 1Gi
          - {name: sort, size: 3Gi, attributes: {persistent: false}}
          - {name: index, size: 16Gi, attributes: {persistent: "true", class: beta2}}
  placement:
    disks:
      pricing:
        ledger: {denom: uact, amount: 900}
        photos: {denom: uact, amount: 70}
        queue: {denom: uact, amount: 5}
        search: {denom: uact, amount: 3000}
deployment:
  ledger: {disks: {profile: ledger, count: 1}}
  photos: {disks: {profile: photos, count: 1}}
  queue: {disks: {profile: queue, count: 3}}   # Sizes stay those of one replica.
  search: {disks: {profile: search, count: 1}}
