# yaml-language-server: $schema=../platform.schema.json
# A small platform on OpenStack, to try changes on. Put in your own cloud, flavors and ranges.
name: staging

regions:
  lon:
    openstack:
      cloud: staging # an entry of clouds.yaml
      vlans: { physicalNetwork: physnet1, ranges: [100-199] }
      tenants: { vision: {} }
    flavors:
      cpu.medium: { cpus: 2, memory: 4Gi }
      gpu.small: { gpu: { model: H100-80GB, count: 1 }, hourlyPrice: 3 }

networks:
  core: { region: lon, cidr: 10.10.0.0/22 }

clusters:
  train:
    network: core
    version: 1.34.3
    bundle: 1.0.0
    api: { public: false }
    controlPlane: { flavor: cpu.medium, size: 1 }
    pools:
      h100: { flavor: gpu.small, size: 1 }

organizations:
  research:
    quota: { gpus: 2 }

projects:
  vision:
    organization: research
    members: { admins: [group:vision-leads], editors: [group:vision] }
    serviceAccounts: { ci: { role: editor } }
    clusters:
      train: { nvidia.com/gpu: 1 }

computePools:
  slurm:
    project: vision
    network: core
    flavor: gpu.small
    size: 1
    image: { distro: ubuntu, version: "24.04" }
    publicIps: true
    firewall: [{ protocol: tcp, port: 22, from: [198.51.100.0/24] }]
