# yaml-language-server: $schema=../platform.schema.json
# Staging made to last, with MIG slices, shared data, and a cluster on Azure for what does not fit.
extends: staging.yaml
name: prod

registries:
  # pulumi config set --secret registryToken
  registry.example.com: { username: platform, password: { secret: registryToken } }

regions:
  lon:
    openstack: { cloud: prod }
  weu:
    azure: { location: westeurope }

networks:
  burst: { region: weu, cidr: 10.20.0.0/22 }

clusters:
  train:
    deletionProtection: true
    controlPlane: { size: 3 }
    oidc: { issuer: "https://login.example.com", clientId: kubernetes }
    pools:
      slices: { flavor: gpu.small, size: 1, sharing: { mig: { 1g.10gb: 7 } } }
  burst:
    network: burst
    version: "1.35"
    bundle: 1.0.0
    api: { allowedCidrs: [198.51.100.0/24] }
    pools:
      a100: { flavor: Standard_NC24ads_A100_v4, size: { min: 0, max: 8 }, spot: true }

organizations:
  research:
    quota: { gpus: 12 }

datasets:
  images: { clusters: [train], size: 20Ti, nfs: { server: 10.10.3.10, path: /export/images } }

projects:
  vision:
    datasets: { images: readOnly }
    clusters:
      train: { nvidia.com/mig-1g.10gb: 7 }
      burst: { nvidia.com/gpu: 8 }

targets:
  overflow: { project: vision, from: train, to: [train, burst] }
