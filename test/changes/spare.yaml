# Has a second of everything, for the keys that the golden platforms leave no room to change.
name: spare

gpuModels:
  Rack-GPU: { vendor: nvidia, multiNodeNvlink: true }
  NPU: { vendor: ascend, vnpu: { cores: 8, templates: [vir01] } }

regions:
  ams:
    openstack: { cloud: ams }
    flavors:
      cpu.1: { cpus: 4, memory: 8Gi }
      cpu.2: { cpus: 8, memory: 16Gi }
      gpu.1: { cpus: 8, memory: 16Gi, gpu: { model: L4, count: 1 } }
  weu: { azure: { location: westeurope } }

networks:
  core: { region: ams, cidr: 10.10.0.0/24 }
  burst: { region: weu, cidr: 10.20.0.0/22 }

clusters:
  built:
    network: core
    version: 1.34.3
    controlPlane: { flavor: cpu.1, size: 1 }
    pools: { l4: { flavor: gpu.1, size: 1, kvm: true } }
  aks:
    network: burst
    version: "1.35"
    bundle: 1.0.0
    kaito: { workspaces: { phi: { preset: phi-4-mini-instruct, pool: a1 } } }
    pools:
      a1: { flavor: Standard_NC24ads_A100_v4, size: 1, azureDriver: false }
      a2: { flavor: Standard_NC24ads_A100_v4, size: 1 }
  plain:
    network: burst
    version: "1.35"
    pools: { a1: { flavor: Standard_NC24ads_A100_v4, size: 1, azureDriver: false } }
  c1: &site
    existing: { context: c1 }
    bundle: 1.0.0
    neonvm: {}
    pools:
      v1: { nodes: [n1], kvm: true }
      v2: { nodes: [n2], kvm: true }
      hami: { nodes: [n3], gpu: { model: L4, count: 1 }, sharing: { hami: { besideDevicePlugin: true } } }
  c2: { <<: *site, existing: { context: c2 } }
  c3: { <<: *site, existing: { context: c3 } }
  queued: { existing: { context: queued }, bundle: 1.1.0, queueing: kueue, quotaBy: pool }

projects:
  p1: &team { podSecurity: privileged, clusters: { c1: {}, c2: {}, c3: {} } }
  p2: *team

datasets:
  images: { clusters: [c1], size: 1Ti, nfs: { server: nfs.example.com, path: /images } }

virtualClusters:
  sandbox: { cluster: c1, project: p1, expose: { by: loadBalancer, host: sandbox.example.com } }

targets:
  overflow: { project: p1, from: c1, to: [c3] }

autoscalingVms:
  db:
    project: p1
    cluster: c1
    pool: v1
    image: registry.example.com/db:1
    cpus: { min: 1, max: 2 }
    memory: { min: 1Gi, max: 2Gi }
