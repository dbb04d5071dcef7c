# yaml-language-server: $schema=../../platform.schema.json
name: acme

clusters:
  train:
    existing: { context: train }
    bundle: 1.0.0
    pools:
      h100: { nodes: [gpu-1, gpu-2], gpu: { model: H100-80GB, count: 8 } }
      shares: { nodes: [gpu-3], gpu: { model: L4, count: 2 }, sharing: { timeSlice: 4 } }

organizations:
  research:
    quota: { gpus: 18 }

projects:
  vision:
    organization: research
    members: { editors: [group:vision] }
    serviceAccounts: { ci: { role: editor } }
    clusters:
      train: { nvidia.com/gpu: 16 }
  notebooks:
    organization: research
    members: { editors: [group:students] }
    clusters:
      train: { nvidia.com/gpu.shared: 8 }
