version: "2.1"
services:
  web: &web
    image: nginx
    expose: [{port: 80, as: 80, to: [{global: true, ip: front}]}]
    params: {storage: {data: {mount: /data}, shm: {mount: /dev/shm}}}
  api: {<<: *web}
  job: {image: job}
endpoints: {front: {kind: ip}}
profiles:
  compute:
    small:
      resources:
        cpu: {units: 500m}
        memory: {size: 512Mi}
        storage:
          - size: 1GB
          - {name: data, size: 2Gi, attributes: {persistent: true, class: beta3}}
          - {name: shm, size: 1Gi, attributes: {persistent: false, class: ram}}
    gpu:
      resources:
        cpu: {units: 0.1}
        memory: {size: 1073741824}
        storage: {size: 1Gi}
        gpu: {units: 2, attributes: {vendor: {nvidia: [{model: a100, ram: 80Gi, interface: sxm}], amd: }}}
  placement:
    west: {attributes: {region: west}, pricing: {small: {denom: uact, amount: 10.5}}}
    east: {pricing: {gpu: {denom: uact, amount: 9000}}}
deployment:
  web: {west: {profile: small, count: 2}}
  api: {west: {profile: small, count: 1}}
  job: {east: {profile: gpu, count: 1}}
