# The keys that release 2 added.
name: next

regions:
  ams:
    openstack: { cloud: ams, guestEndpointType: public }
    flavors: { cpu.medium: { cpus: 4, memory: 8Gi } }

gpuModels:
  Rack-GPU: { vendor: nvidia, multiNodeNvlink: true }
  Ascend-A3: { vendor: ascend, vnpu: { cores: 48, templates: [vir12_3c_32g] } }

computePools:
  slurm:
    network: core
    flavor: cpu.medium
    size: 1
    image: { distro: ubuntu }
    ports: { rail0: { network: rail, vnicType: direct, portSecurity: false } }

networks:
  core: { region: ams, cidr: 10.10.0.0/24 }

clusters:
  member:
    network: core
    version: 1.34.3
    controlPlane: { flavor: cpu.medium, size: 1, loadBalancer: kube-vip }
    credentials: { user: current }
    nodeSettings: { systemReserved: { cpu: 500m, memory: 1Gi } }
  railed:
    network: core
    version: 1.34.3
    controlPlane: { flavor: cpu.medium, size: 1 }
    pools: { cpu: { flavor: cpu.medium, size: 1, ports: { rail0: { network: rail } } } }
  hall:
    existing: { context: burst }
    bundle: 1.1.0
    queueing: kueue
    quotaBy: pool
    topology: [example.com/leaf]
    kueue: { fairSharing: true, readyTimeout: 4h }
    apps: { kubeflow-trainer: on, kuberay-operator: on, lws: on }
    fabrics:
      rails: { type: roce, mtu: 9000, addressesPerNode: 8, driver: doca, rails: { ens1f0: 192.168.0.0/20 } }
    pools:
      racks:
        selector: { example.com/pool: racks }
        size: { min: 0, max: 36 }
        gpu: { model: Rack-GPU, count: 4 }
        fabric: rails
        unlimitedMemlock: true
        nvlinkDomain: 18
        provisioningClass: best-effort-atomic-scale-up.autoscaling.x-k8s.io
        exclusiveTo: { organization: research }
  watched:
    existing: { context: watched }
    bundle: 1.1.0
    monitoring: { retention: 90d, size: 200Gi, storageClass: fast, maxTemperature: 90 }
    nodeHealth: { cordon: true }
    storageClasses:
      fast:
        provisioner: csi.weka.io
        parameters: { volumeType: dir/v1 }
        reclaimPolicy: Retain
        volumeBindingMode: Immediate
        allowVolumeExpansion: true
        mountOptions: [noatime]
        default: true
    snapshotClasses:
      weka: { driver: csi.weka.io, parameters: { tier: cold }, deletionPolicy: Retain, default: true }
    pools:
      h100: { nodes: [w1], gpu: { model: H100-80GB, count: 8 }, scratch: { path: /mnt/nvme } }
  npus:
    existing: { context: npus }
    bundle: 1.1.0
    apps: { ascend-mindcluster: { repository: https://charts.example.com } }
    pools:
      a3:
        nodes: [n1]
        gpu: { model: Ascend-A3, count: 8 }
        sharing: { vnpu: { vir12_3c_32g: 4 } }
        labels: { workerselector: dls-worker-node }
  observed:
    existing: { context: observed }
    bundle: 1.1.0
    monitoring: { external: { service: metrics/prometheus-operated:9090, labels: { release: own } } }
  given:
    network: core
    version: 1.34.3
    controlPlane: { flavor: cpu.medium, size: 1 }
    credentials: { applicationCredentialId: mine, applicationCredentialSecret: { secret: cloudCredential } }
  train:
    existing: { context: train }
    distribution: rke2
    renamedFrom: first
    members: { admins: [group:platform], viewers: [group:sre] }
    deviceClasses: { mig.nvidia.com: { gpusPerDevice: 0.25 } }
    bundle: 1.0.0
    apps: { kueue: on }
    kueue: { frameworks: [jobset.x-k8s.io/jobset] }
    scheduling: { priorityClasses: { urgent: { value: 1000, projects: [vision] } } }
    pools:
      h100: { nodes: [h1], gpu: { model: H100-80GB, count: 8 } }
      theirs:
        nodes: [t1]
        gpu: { model: A100-40GB, count: 1 }
        gpuConfig: external
        sharing: { mig: { 1g.5gb: 7 }, migStrategy: single }
      shares:
        selector: { example.com/pool: shares }
        size: { min: 0, max: 4 }
        gpu: { model: L4, count: 1 }
        sharing: { timeSlice: 4, renameByDefault: false }
        exclusiveTo: vision

datasets:
  corpus:
    clusters: [watched]
    size: 1Pi
    csi:
      driver: csi.weka.io
      volumeHandle: weka/v2/corpus
      volumeAttributes: { tier: hot }
      secretRef: csi-wekafs/login
      mountOptions: [noatime]

organizations:
  research: {}

projects:
  reader: { clusters: { watched: {} }, datasets: { corpus: readOnly } }
  pretrain: { organization: research, weight: 3, clusters: { hall: { pool/racks: 72 } } }
  vision:
    clusters: { train: { nvidia.com/gpu: 1, deviceClass/mig.nvidia.com: 4 } }
    labels: { example.com/cost-center: cc-100 }
    annotations: { example.com/owner: Vision team }
    allowTo: [10.20.0.0/16]
    exemptFrom: [systemPriority]

virtualClusters:
  sandbox:
    { cluster: train, project: vision, exemptFrom: [inlineVolumes], allowFrom: [ingress], allowTo: [10.30.0.0/24] }
