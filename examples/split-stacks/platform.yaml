# yaml-language-server: $schema=../../platform.schema.json
name: acme

parts:
  regions: [regions] # with their networks
  clusters: [clusters] # with their pools and bundles
  vision: [projects.vision]
  tenants: [projects] # all the others

regions:
  lon:
    openstack: { cloud: acme, tenants: { vision: {} } }
    flavors:
      cpu.medium: { cpus: 2, memory: 4Gi }
      gpu.small: { gpu: { model: H100-80GB, count: 1 } }

networks:
  core: { region: lon, cidr: 10.10.0.0/24, project: vision }

clusters:
  train:
    network: core
    version: 1.34.3
    bundle: 1.0.0
    api: { allowedCidrs: [198.51.100.0/24] }
    controlPlane: { flavor: cpu.medium, size: 1 }
    pools:
      h100: { flavor: gpu.small, size: 2 }

organizations:
  research: { quota: { gpus: 2 } }

projects:
  vision:
    organization: research
    members: { editors: [group:vision] }
    clusters: { train: { nvidia.com/gpu: 1 } }
  speech:
    organization: research
    members: { editors: [group:speech] }
    clusters: { train: { nvidia.com/gpu: 1 } }
