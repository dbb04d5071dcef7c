// Generated from the schema by `npm run generate`. Do not edit.
// `Text` is the type of the texts that only pass through. The components take a `pulumi.Input<string>` for it.

/** A Pulumi output of text, as far as the model needs to know. */
export interface SecretOutput {
  apply(callback: (value: string) => string): unknown;
}

/** A password, token or key: an entry of the stack's secret config or, in a program, an output. */
export type Secret = SecretKey | SecretOutput;

export interface PlatformSpec<Text = string> {
  /** The platform's name. Cloud objects are named after it, so give each environment its own. */
  name: string;
  /** GPU models to add to the built-in catalog, or to redefine. */
  gpuModels?: {
    [k: string]: GpuModelSpec;
  };
  /** Your own bundles, by version. */
  bundles?: {
    [k: string]: BundleSpec<Text>;
  };
  /** For air-gapped clusters: where every chart, manifest and image comes from. */
  mirror?: string | MirrorSpec<Text>;
  /** Credentials for image registries, by host, for projects and for the apps that pull from them. */
  registries?: {
    [k: string]: RegistrySpec<Text>;
  };
  /** Cloud regions, each with its credentials and machine types. */
  regions?: {
    [k: string]: RegionSpec<Text>;
  };
  /** Networks in those regions. */
  networks?: {
    [k: string]: NetworkSpec<Text>;
  };
  /** Plain servers, with no Kubernetes. */
  computePools?: {
    [k: string]: ComputePoolSpec<Text>;
  };
  /** Kubernetes clusters. */
  clusters?: {
    [k: string]: ClusterSpec<Text>;
  };
  /** Owners of projects, each with one quota. */
  organizations?: {
    [k: string]: OrganizationSpec<Text>;
  };
  /** Tenants. */
  projects?: {
    [k: string]: ProjectSpec<Text>;
  };
  /** Shared data on NFS exports or CSI volumes, which projects mount. */
  datasets?: {
    [k: string]: DatasetSpec<Text>;
  };
  /** Kubernetes clusters inside a cluster, by vcluster. */
  virtualClusters?: {
    [k: string]: VirtualClusterSpec<Text>;
  };
  /** Routes that send a project's workloads to other clusters. */
  targets?: {
    [k: string]: TargetSpec<Text>;
  };
  /** Virtual machines whose CPUs and memory follow their load, by NeonVM. */
  autoscalingVms?: {
    [k: string]: AutoscalingVmSpec<Text>;
  };
  /** Splits the platform into stacks: what each part holds, as sections (`clusters`), entries (`projects.vision`) or an organization's projects (`organizations.research`). The narrowest wins. A rule makes several parts. */
  parts?: {
    [k: string]: string[] | PartRuleSpec;
  };
}

export interface GpuModelSpec {
  /** Decides the resource name, the taint and the operator. */
  vendor: "nvidia" | "amd" | "ascend" | "metax" | "cambricon" | "iluvatar";
  /** Memory of one card. HAMi needs it. */
  memory?: Quantity;
  /** The resource that pods ask for. Default: the vendor's. */
  resource?: string;
  /** The oldest NVIDIA driver that runs it. Default: any. */
  minDriver?: string;
  /** The newest driver, or branch, that runs it. Default: any. */
  maxDriver?: string;
  /** Most MPS shares of a card. Default: 48. */
  maxMpsClients?: number;
  /** NVLink joins its cards across nodes, so a pool may have `nvlinkDomain`. Default: false. */
  multiNodeNvlink?: boolean;
  /** The card's MIG geometry. Default: no MIG. */
  mig?: {
    /** Compute slices of a card. */
    computeSlices: number;
    /** Memory slices of a card. */
    memorySlices: number;
    /** Profiles by name, such as `1g.10gb`. */
    profiles: {
      [k: string]: MigProfileSpec;
    };
  };
  /** How an Ascend chip divides into vNPUs. Default: it does not. */
  vnpu?: {
    /** AI cores of a chip. */
    cores: number;
    /** Those that the chip has. */
    templates: string[];
  };
}

export type Quantity = string | number;

export interface MigProfileSpec {
  /** Compute slices that one instance takes. */
  computeSlices: number;
  /** Memory slices that one instance takes. */
  memorySlices: number;
  /** Most instances on a card. Default: as many as fit. */
  maxCount?: number;
  /** Takes media engines of which the card has one set. Default: false. */
  mediaExclusive?: boolean;
}

export interface BundleSpec<Text = string> {
  /** The bundle that this one changes. Default: none, so only its own apps. */
  basedOn?: string;
  /** The minor versions that it supports. Default: as its base, or any. */
  kubernetes?: string[];
  /** No cluster moves to or from it by itself. Default: false. */
  preview?: boolean;
  /** Its last supported day. No cluster moves to it by itself. */
  endOfLife?: string;
  /** Further apps, and changes to those of its base. */
  apps?: Apps<Text>;
}

export interface Apps<Text = string> {
  [k: string]: "on" | "off" | "external" | AppSpec<Text>;
}

export interface AppSpec<Text = string> {
  /** `external` means that it is installed already: it is checked for, and never touched. */
  state?: "on" | "off" | "external";
  /** The chart's repository. */
  repository?: string;
  /** Its name in the repository, or the path of a local folder or `.tgz`, as in `./portal`. Default: the app's name. */
  chart?: string;
  /** The chart's exact version. */
  version?: string;
  /** For a private repository. */
  username?: Text;
  /** For a private repository. */
  password?: Secret;
  /** Path of a private CA's certificate. */
  caFile?: string;
  /** In place of a chart: a YAML file of objects at an address that never changes, or the path of a local file or folder, as in `./extras`. */
  manifest?: string;
  /** A downloaded manifest's checksum. */
  sha256?: string;
  /** Changing it reinstalls the app. Default: the app's name; for a manifest, the default namespace. */
  namespace?: string;
  /** False for a namespace that someone else makes. Default: true. */
  createNamespace?: boolean;
  /** Lets the pods in its namespace use the host. Default: false. */
  privileged?: boolean;
  /** Merged over the bundle's values: maps merge, and lists replace. */
  values?: {
    [k: string]: unknown;
  };
  /** Values from secret config, by dotted path. */
  secretValues?: {
    [k: string]: Secret;
  };
  /** Images by the dotted path of their value, so that a mirror moves them. */
  images?: {
    [k: string]: string;
  };
  /** Paths of the values that take `[{ name: SECRET }]`, for `registries`. Default: `imagePullSecrets`; a built-in app knows its chart's. */
  pullSecrets?: string[];
  /** False keeps the app off the mirror. Default: true. */
  mirror?: boolean;
  /** Apps that are installed and upgraded first, where the cluster has them. */
  after?: string[];
  /** Installs it only where a pool has this. */
  when?: "nvidia" | "amd" | "ascend" | "metax" | "cambricon" | "iluvatar" | "mig" | "hami" | "rdma";
  /** The minor versions that upstream has tested. Others cause a warning. */
  kubernetes?: string[];
  /** How long to wait for it to become ready. Default: `10m`. */
  timeout?: string;
}

export interface MirrorSpec<Text = string> {
  /** Serves each chart and manifest under its original host and path. */
  url: string;
  /** Where manifests are, if not at `url`. */
  manifests?: string;
  /** The registry and path before each image's original host. Default: those of `url`. */
  images?: string;
  /** For a private repository. */
  username?: Text;
  /** For a private repository. */
  password?: Secret;
  /** Path of a private CA's certificate. */
  caFile?: string;
}

export interface RegistrySpec<Text = string> {
  /** The user name. */
  username: Text;
  /** The password or token. */
  password: Secret;
  /** The projects that get these credentials, and can read it. Default: all. */
  projects?: string[];
}

export interface RegionSpec<Text = string> {
  /** An OpenStack region. */
  openstack?: OpenStackSpec<Text>;
  /** An Azure region. Its GPU sizes are built in. */
  azure?: AzureSpec<Text>;
  /** The machine types that pools may use, by their names in the cloud. */
  flavors?: {
    [k: string]: FlavorSpec;
  };
  /** Free-form tags, recorded in the component's summary. On a cluster or a pool, they also become Azure tags or Nova metadata. */
  tags?: {
    [k: string]: Text;
  };
}

export interface OpenStackLogin<Text = string> {
  /** Keystone's address. */
  url: Text;
  /** With `password` and `project`. */
  username?: Text;
  /** The user's password. */
  password?: Secret;
  /** The OpenStack project's name. */
  project?: Text;
  /** Default: `Default`. */
  userDomain?: string;
  /** Default: the user's domain. */
  projectDomain?: string;
  /** In place of a user, with `applicationCredentialSecret`. */
  applicationCredentialId?: Text;
  /** The application credential's secret. */
  applicationCredentialSecret?: Secret;
}

export type VlanRange = string | number;

export interface TenantSpec {
  /** Its roles. Default: `member`, and `load-balancer_member` where that exists. */
  roles?: string[];
  /** Change this text to issue a new application credential. */
  rotation?: string;
  /** The first `up` this long after a rotation revokes the old one. Default: `1d`. */
  overlap?: string;
  /** Its `servers`, `networks` and `publicIps` become OpenStack quotas. Default: the organization's. */
  quota?: Amounts;
  /** Keeps the tenant of a renamed project. Default: the project's. */
  renamedFrom?: RenamedFrom;
}

export interface Amounts {
  /** Physical GPUs. A slice or share counts as its fraction of a card. */
  gpus?: number;
  /** Servers of compute pools, and workers of a project's clusters. */
  servers?: number;
  /** Clusters that name a project. */
  clusters?: number;
  /** Networks that name a project. */
  networks?: number;
  /** Public addresses. */
  publicIps?: number;
}

export type RenamedFrom = string | string[];

export interface OpenStackSpec<Text = string> {
  /** An entry of clouds.yaml. With neither this nor `auth`, the `OS_*` variables apply. */
  cloud?: string;
  /** Credentials from the stack's secrets. */
  auth?: OpenStackLogin<Text>;
  /** The region in Keystone's catalog. Default: that of the credentials, or the only one. */
  regionName?: string;
  /** Path of a private CA's certificate. */
  caFile?: string;
  /** The catalog's interface for nodes and for tenants' `cloudsYaml`. Default: the credentials' if that is `internal` or `admin`, and otherwise `public`. Changing it restarts the cloud controller and Cinder CSI. */
  guestEndpointType?: "public" | "internal" | "admin";
  /** The network of routers' gateways and public IPs. Default: the only external one. */
  externalNetwork?: string;
  /** Makes each network a VLAN with the lowest free ID. Default: tenant networks. */
  vlans?: {
    /** Neutron's name for it. Changing it replaces every network. */
    physicalNetwork: string;
    /** The IDs to choose from. A network keeps the one that it has. */
    ranges: VlanRange[];
  };
  /** Projects that get an OpenStack project, a user and an application credential. */
  tenants?: {
    [k: string]: TenantSpec;
  };
}

export interface AzureSpec<Text = string> {
  /** Such as `westeurope`. Cannot change. */
  location: string;
  /** Default: that of the Azure CLI, or of `ARM_SUBSCRIPTION_ID`. */
  subscriptionId?: Text;
  /** Default: that of the credentials. */
  tenantId?: Text;
  /** One that exists. Default: the region makes its own. */
  resourceGroup?: string;
}

export interface FlavorSpec {
  /** Checked against Nova. */
  cpus?: number;
  /** Checked against Nova, to within 5%. */
  memory?: Quantity;
  /** The cards in each server. Default: none, or those of Azure's size. */
  gpu?: GpuSpec;
  /** Default: `x86_64`. */
  architecture?: "x86_64" | "aarch64";
  /** Default: false. */
  bareMetal?: boolean;
  /** What one server costs per hour. */
  hourlyPrice?: number;
}

export interface GpuSpec {
  /** A model of the catalog, such as `H100-80GB`; or the card as nvidia-smi or a node's label spells it. */
  model: string;
  /** Physical cards in each node. */
  count: number;
}

export interface NetworkSpec<Text = string> {
  /** Where it is. */
  region: string;
  /** Its addresses, from /8 to /28. Changing it replaces the network and all servers on it. */
  cidr: string;
  /** The project that it counts against. A tenant's network, and all on it, is in its OpenStack project. */
  project?: string;
  /** Name servers. Default: the cloud's. */
  dns?: Text[];
  /** Kept out of DHCP, for storage systems; or `none`. Default: the last quarter. */
  storageRange?: string;
  /** On Azure: TCP ports that the internet may reach, for LoadBalancer services. Default: none. */
  publicPorts?: PortRange[];
  /** Networks, by name or CIDR, that you route to this one. Nothing on it may overlap them. */
  connectedTo?: string[];
  /** Free-form tags, recorded in the component's summary. On a cluster or a pool, they also become Azure tags or Nova metadata. */
  tags?: {
    [k: string]: Text;
  };
}

export type PortRange = string | number;

export interface ComputePoolSpec<Text = string> {
  /** Changing it replaces every server. */
  network: string;
  /** The project whose organization it counts against. Default: the network's. */
  project?: string;
  /** One of the region's flavors. Changing it replaces every server. */
  flavor: string;
  /** How many servers it has, before `evict`. */
  size: number;
  /** The newest match is pinned. Another image replaces every server. */
  image?: ImageSpec<Text>;
  /** Boots from a volume that is deleted with the server. Changing it replaces every server. */
  bootVolume?: BootVolumeSpec;
  /** Keeps servers on different hosts. Changing it replaces them. Default: `none`. */
  antiAffinity?: "none" | "soft" | "hard";
  /** The availability zone. Changing it replaces every server. */
  zone?: string;
  /** Rebuilds these, by name, once. To rebuild one again, take its name out for one `up`. */
  replace?: string[];
  /** Servers to remove, by name. The pool is that much smaller than its size. */
  evict?: string[];
  /** On OpenStack: further network ports for each server, by name. Changing them replaces every server. */
  ports?: {
    [k: string]: PortSpec;
  };
  /** Ingress rules. All egress is allowed. Default: no ingress. */
  firewall?: FirewallRuleSpec[];
  /** Gives each server a floating IP. Default: false. */
  publicIps?: boolean;
  /** Allowed address pairs: further addresses that the servers may use. */
  allowedAddresses?: string[];
  /** For cloud-init. Edits reach new servers only. */
  userData?: string | Secret;
  /** A Nova key pair of the region's user. Edits reach new servers only. */
  keyPair?: Text;
  /** A stopped server keeps its GPUs and its quota. Default: `on`. */
  power?: "on" | "off";
  /** Reboots running servers once. */
  reboot?: RebootSpec;
  /** Settings for single servers, by name. */
  servers?: {
    [k: string]: ServerSpec;
  };
  /** The pool's former name, so that it keeps its servers. It can go after one `up`. */
  renamedFrom?: string;
  /** Free-form tags, recorded in the component's summary. On a cluster or a pool, they also become Azure tags or Nova metadata. */
  tags?: {
    [k: string]: Text;
  };
}

export interface ImageSpec<Text = string> {
  /** Exactly this image, in place of a search. */
  id?: Text;
  /** Such as `ubuntu`. */
  distro?: string;
  /** The distribution's version, such as `24.04`. */
  version?: string;
  /** Requires an image with a driver for the flavor's GPUs. Default: required, except for NVIDIA pools of a cluster. */
  gpuDriver?: boolean;
  /** Change this text to move to the newest match. */
  repin?: string;
}

export interface BootVolumeSpec {
  /** Such as `200Gi`. */
  size: Quantity;
  /** A Cinder volume type; on Azure, `managed` or `ephemeral`. Default: the cloud's. */
  type?: string;
}

export interface PortSpec {
  /** The name or ID of a Neutron network that exists, such as a rail's provider network. */
  network: string;
  /** `direct` is an SR-IOV virtual function, and `direct-physical` a whole card. Default: `normal`. */
  vnicType?: "normal" | "direct" | "direct-physical" | "baremetal";
  /** False lets pods use addresses of their own, as on a RoCE rail. Only the network's owner may set it. Default: the network's. */
  portSecurity?: boolean;
}

export interface FirewallRuleSpec {
  /** The protocol to allow. */
  protocol: "tcp" | "udp" | "icmp" | "any";
  /** One, or a range such as `6817-6819`. Default: all. */
  port?: PortRange;
  /** CIDRs, `pool` for its own servers, or `network` for its network. */
  from: string[];
}

export interface RebootSpec {
  /** Change this text to reboot. */
  trigger: string;
  /** Cuts the power instead of asking the guest. Default: false. */
  hard?: boolean;
}

export interface ServerSpec {
  /** Default: the pool's. */
  power?: "on" | "off";
  /** Reboots running servers once. */
  reboot?: RebootSpec;
}

export interface ClusterSpec<Text = string> {
  /** Builds the cluster on this network. Cannot change. */
  network?: string;
  /** A cluster that already runs. Removing it here never deletes it. */
  existing?: ClusterAccess;
  /** Whose Kubernetes an existing cluster runs. The bundle leaves out what comes with it, so a change can remove an app or the driver. Default: none. */
  distribution?: "eks" | "gke" | "aks" | "k3s" | "rke2" | "openshift";
  /** How the API server is reached. */
  api?: ApiSpec;
  /** Cannot change. Each node takes a /24. Default: `100.64.0.0/16`. */
  podCidr?: string;
  /** Cannot change. Default: `100.65.0.0/16`. */
  serviceCidr?: string;
  /** Refuses to remove the cluster, its bundle or a whole pool until an `up` has turned this off. Default: false. */
  deletionProtection?: boolean;
  /** The control-plane nodes of a cluster on OpenStack. */
  controlPlane?: ControlPlaneSpec<Text>;
  /** With `none`, kube-proxy runs and you bring a CNI. Cannot change. Default: `cilium`. */
  cni?: "cilium" | "none";
  /** Logs who did what, on the control-plane nodes. Changing it replaces them. Default: false. */
  auditLog?: boolean;
  /** For all nodes. Changing them replaces the nodes. */
  nodeSettings?: NodeSettings<Text>;
  /** How long a server gets to become a node. Default: `30m`. */
  joinTimeout?: string;
  /** How the cloud controller and Cinder CSI log in. A rotation renews the kubeconfig too. */
  credentials?: ClusterCredentialsSpec<Text>;
  /** Settings of a cluster on Azure. */
  aks?: AksSpec<Text>;
  /** The Kubernetes version; on OpenStack in full, as in `1.34.3`. An existing cluster's is read at preview, and may be written as it reports it, as in `v1.34.3+k3s1`. */
  version?: string;
  /** Its former name. Its resources and their names in the cloud stay unchanged as long as this key is set. */
  renamedFrom?: RenamedFrom;
  /** Where people log in. On OpenStack a change replaces the control plane; an existing cluster must trust it. */
  oidc?: OidcSpec<Text>;
  /** The project whose organization this cluster counts against. Default: the network's. */
  project?: string;
  /** Makes its outage a warning; only changes to it fail. Implied by a target's `optional`. Default: false. */
  optional?: boolean;
  /** Lets all quotas add up to this many times the pools. Default: 1. */
  overcommit?: number;
  /** The platform's own team, with roles across the cluster: `user:`, `group:` or `serviceAccount:` names. */
  members?: {
    /** Get `cluster-admin`. */
    admins?: Text[];
    /** Read every namespace but for its Secrets, and nodes and queues. */
    viewers?: Text[];
  };
  /** What a grant of `deviceClass/NAME` counts against an organization. Default: one GPU for each device, and none for NVIDIA's `compute-domain-` classes. */
  deviceClasses?: {
    [k: string]: DeviceClassSpec;
  };
  /** The namespaces that `ingress` and `monitoring` mean in a project's `allowFrom` and `allowTo`. */
  namespaces?: {
    /** Default: `ingress-nginx`, `traefik`. */
    ingress?: string[];
    /** Default: `monitoring`. */
    monitoring?: string[];
  };
  /** Free-form tags, recorded in the component's summary. On a cluster or a pool, they also become Azure tags or Nova metadata. */
  tags?: {
    [k: string]: Text;
  };
  /** The version of the app bundle to install. Default: none. */
  bundle?: string;
  /** Moves to newer bundles of the same major, in one hour of these windows. `true`: monday, tuesday, wednesday, thursday, friday, from 0 to 7. */
  autoUpgrade?: boolean | WindowSpec[];
  /** Permits a bundle older than the one installed. Default: false. */
  allowDowngrade?: boolean;
  /** Turns apps on or off, changes them, or adds your own. */
  apps?: Apps<Text>;
  /** How the NVIDIA hosts differ from stock Ubuntu with containerd. */
  gpuHosts?: GpuHostsSpec;
  /** How GPU pods are placed. */
  scheduling?: SchedulingSpec;
  /** With `kueue`, projects get queues, and borrow idle GPUs within their organization. Default: `none`. */
  queueing?: "none" | "kueue";
  /** With `pool`, Kueue has a flavor for each pool, and quotas name pools. Default: `resource`; `pool` with `topology` or `nvlinkDomain`, and in a platform file that grants `pool/NAME`. */
  quotaBy?: "resource" | "pool";
  /** Node labels, widest first, such as those of spine and leaf. Kueue starts a job whole, in the tightest domain that fits. Default: none. */
  topology?: string[];
  /** RDMA networks by name. A pool joins one with `fabric`. */
  fabrics?: {
    [k: string]: FabricSpec;
  };
  /** Settings of the bundle's Kueue. */
  kueue?: KueueSpec;
  /** Only scrapes GPU metrics and adds alert rules, for your own Prometheus operator. `monitoring` does more. */
  gpuMetrics?: GpuMetricsSpec;
  /** Prometheus and Grafana, with dashboards, alerts and the usage that reports read. */
  monitoring?: MonitoringSpec<Text>;
  /** Marks a node with a failing NVIDIA card, by NVSentinel. */
  nodeHealth?: NodeHealthSpec;
  /** StorageClasses by name. */
  storageClasses?: {
    [k: string]: StorageClassSpec<Text>;
  };
  /** VolumeSnapshotClasses by name. They bring the snapshot controller. */
  snapshotClasses?: {
    [k: string]: SnapshotClassSpec<Text>;
  };
  /** Scheduled backups, by Velero. */
  backup?: BackupSpec<Text>;
  /** Installs NeonVM, its scheduler and its agent. Implied by an autoscaling VM in a platform file. */
  neonvm?: NeonVmSpec;
  /** On an existing cluster with Admiralty: where its API servers connect from, for logs and exec. */
  apiServerCidrs?: string[];
  /** Addresses for LoadBalancer services, announced by MetalLB. */
  loadBalancerAddresses?: string[];
  /** Scheduled security scans, by Trivy. */
  scans?: ScansSpec;
  /** Scheduled etcd snapshots, for a cluster that is built on OpenStack. */
  etcdBackup?: EtcdBackupSpec<Text>;
  /** On Azure: single nodes from gpu-provisioner. Any edit replaces the node. */
  nodeClaims?: {
    [k: string]: NodeClaimSpec;
  };
  /** Installs KAITO. */
  kaito?: KaitoSpec;
  /** The cluster's node pools. */
  pools?: {
    [k: string]: GpuPoolSpec<Text>;
  };
}

export interface ClusterAccess {
  /** A kubeconfig's path, or its text as a secret. Default: the file in `KUBECONFIG`, else `~/.kube/config`. */
  kubeconfig?: string | Secret;
  /** The context to use. Required with the default kubeconfig. */
  context?: string;
}

export interface ApiSpec {
  /** Gives it a public address. Cannot change. Default: true. */
  public?: boolean;
  /** Who may reach it besides its own network. Include where Pulumi runs. Default: everyone. */
  allowedCidrs?: string[];
  /** Where the kubeconfig points instead, such as the near end of a tunnel. */
  address?: string;
  /** Further names and addresses in its certificate. Changing them replaces the control plane. */
  names?: string[];
}

export interface ControlPlaneSpec<Text = string> {
  /** One of the region's flavors, with 2 CPUs and 2Gi or more. */
  flavor: string;
  /** 1, 3 or 5. A single node cannot be upgraded or replaced. Default: 3. */
  size?: number;
  /** What gives these nodes one address. `kube-vip` needs no Octavia. Cannot change. Default: `octavia`. */
  loadBalancer?: "octavia" | "kube-vip";
  /** The newest match is pinned. Another image replaces every server. */
  image?: ImageSpec<Text>;
  /** Boots from a volume that is deleted with the server. Changing it replaces every server. */
  bootVolume?: BootVolumeSpec;
  /** Keeps servers on different hosts. Changing it replaces them. Default: `soft`. */
  antiAffinity?: "none" | "soft" | "hard";
  /** The availability zone. Changing it replaces every server. */
  zone?: string;
  /** Rebuilds these, by name, once. To rebuild one again, take its name out for one `up`. */
  replace?: string[];
  /** Merged over the cluster's. Changing them replaces the nodes. */
  nodeSettings?: NodeSettings<Text>;
  /** How long a node's pods get to leave before the run stops. Default: `10m`. */
  drainTimeout?: string;
}

export interface NodeSettings<Text = string> {
  /** By registry: where containerd tries first. */
  registryMirrors?: {
    [k: string]: string[];
  };
  /** Name servers. Default: the network's. */
  dns?: string[];
  /** Default: the image's. */
  timeZone?: string;
  /** NTP servers. Default: the image's. */
  timeServers?: string[];
  /** Kernel parameters. */
  sysctls?: {
    [k: string]: string;
  };
  /** Most pods on a node. Default: 110; on Azure, AKS chooses. */
  maxPods?: number;
  /** What is kept for the kubelet, containerd and the operating system. */
  systemReserved?: SystemReservedSpec;
  /** For emergencies; opens SSH to the network. Edits reach new nodes only. */
  sshKeys?: Text[];
}

export interface SystemReservedSpec {
  /** CPUs that pods cannot request. Default: `200m`. */
  cpu?: Quantity;
  /** Memory that pods cannot use. Default: `512Mi`. */
  memory?: Quantity;
}

export interface ClusterCredentialsSpec<Text = string> {
  /** Whose application credential the cluster gets: a new user's, which needs an admin, or that of the user who runs Pulumi. Default: `dedicated`. */
  user?: "dedicated" | "current";
  /** Its roles. Default: `member`, and `load-balancer_member` where that exists. */
  roles?: string[];
  /** Change this text to issue a new application credential. */
  rotation?: string;
  /** The first `up` this long after a rotation revokes the old one. Default: `1d`. */
  overlap?: string;
  /** One that you created, in place of `user` and `roles`. */
  applicationCredentialId?: Text;
  /** That application credential's secret. */
  applicationCredentialSecret?: Secret;
}

export interface AksSpec<Text = string> {
  /** The pool that AKS itself needs. It is set when the cluster is made; later edits only draw a warning. */
  systemPool?: {
    /** Default: `Standard_D4s_v5`. */
    flavor?: string;
    /** Default: 2. */
    size?: number;
    /** Default: none. */
    zones?: string[];
    /** Keeps out all pods but critical add-ons. Default: false. */
    reserved?: boolean;
  };
  /** Authentication through Entra, with local accounts disabled. Cannot be undone. Default: local accounts. */
  entra?: {
    /** Object IDs of the groups that are cluster admins. Whoever runs Pulumi must be in one. */
    adminGroups: Text[];
    /** How kubelogin gets a token. `spn` reads `AZURE_CLIENT_ID` and `AZURE_CLIENT_SECRET`, not `ARM_*`. Default: `azurecli`. */
    login?: "azurecli" | "spn" | "msi" | "workloadidentity";
  };
  /** `premium` turns on long-term support. Default: `free`. */
  tier?: "free" | "standard" | "premium";
  /** Lets AKS upgrade Kubernetes, which reimages all nodes. Default: `none`. */
  upgradeChannel?: "none" | "patch" | "stable" | "rapid";
  /** Lets AKS patch or reimage nodes. Default: `none`. */
  nodeOsUpgrades?: "none" | "securityPatch" | "nodeImage";
  /** The weekly window for both kinds of upgrade. */
  maintenance?: {
    /** The day on which it opens. */
    day: "sunday" | "monday" | "tuesday" | "wednesday" | "thursday" | "friday" | "saturday";
    /** The hour at which it opens, in UTC. */
    start: number;
    /** Default: 4. */
    hours?: number;
  };
  /** Runs gpu-provisioner in this mode, for `nodeClaims` and KAITO. Needs a bundle. */
  gpuProvisioner?: "selfHosted" | "managed";
  /** Pools that a claim left behind, to delete with the Azure CLI. */
  removeLeftoverPools?: string[];
}

export interface OidcSpec<Text = string> {
  /** The issuer's URL, exactly as its tokens give it. */
  issuer: Text;
  /** A public client, whose ID is the tokens' audience. */
  clientId: Text;
  /** The claim that `user:` members name. Default: `email`. */
  usernameClaim?: string;
  /** The claim that `group:` members name. Default: `groups`. */
  groupsClaim?: string;
  /** The scopes to request, besides `openid`. Default: `email`. */
  scopes?: string[];
  /** The certificate of the issuer's private CA. */
  ca?: string;
}

export interface DeviceClassSpec {
  /** The physical GPUs that one device counts as: 0 for a network card. */
  gpusPerDevice: number;
}

export interface WindowSpec {
  /** The days on which it opens. */
  days: ("sunday" | "monday" | "tuesday" | "wednesday" | "thursday" | "friday" | "saturday")[];
  /** The hour at which it opens, in UTC. */
  start: number;
  /** The hour at which it closes; if not after `start`, on the next day. */
  end: number;
}

export interface GpuHostsSpec {
  /** The distribution, which decides containerd's paths. Default: `containerd`. */
  runtime?: "containerd" | "k3s" | "rke2" | "microk8s";
  /** Built on each node, taken from an image for its kernel, or already on the host. Default: `compiled`. */
  driver?: "compiled" | "precompiled" | "preinstalled";
  /** A driver image of your own, as RHEL needs without a subscription. Changing it evicts GPU pods. */
  driverImage?: string;
  /** Who installs the container toolkit. Default: `operator`. */
  toolkit?: "operator" | "preinstalled";
  /** An apt or yum source file, for building the driver offline. */
  packageSources?: string;
  /** Lets a node reboot to switch MIG on or off, as cloud VMs need. Default: only on Azure. */
  rebootForMig?: boolean;
}

export interface SchedulingSpec {
  /** Fills nodes one by one, or evenly. Default: `binpack`. */
  placement?: "binpack" | "spread";
  /** Volcano gives each project a queue. Default: `default`. */
  scheduler?: "default" | "volcano" | "koordinator";
  /** Lets Volcano evict for higher priorities and other queues. Default: false. */
  preemption?: boolean;
  /** Priority classes by name. */
  priorityClasses?: {
    [k: string]: PriorityClassSpec;
  };
}

export interface PriorityClassSpec {
  /** Higher goes first. Changing it replaces the class. */
  value: number;
  /** Its pods may evict lower ones. Default: false. */
  preempts?: boolean;
  /** Applies to pods that name no class. Default: false. */
  default?: boolean;
  /** The only projects that may use it. Default: all. */
  projects?: string[];
}

export interface FabricSpec {
  /** Decides which of the nodes' cards pods are offered. */
  type: "infiniband" | "roce";
  /** For RoCE: by the nodes' interface, the range that pods get their addresses from. Running pods keep theirs. */
  rails?: {
    [k: string]: string;
  };
  /** For RoCE: that of pods' interfaces. Default: the nodes'. */
  mtu?: number;
  /** For RoCE: each node's block of each rail's range, and so the most pods on a node that use the fabric. Default: 16. */
  addressesPerNode?: number;
  /** The cards' driver: the nodes' own, with GPUDirect by DMA-BUF; or NVIDIA's DOCA-OFED, with `nvidia-peermem`. Changing it reloads the cards' and the GPUs' drivers. Default: `host`; on Azure, `doca`. */
  driver?: "host" | "doca";
}

export interface KueueSpec {
  /** The kinds of job that it manages. The first four are always on. A change restarts Kueue. Default: all but those of Kubeflow's Training Operator. Those of the bundle's job operators are added. */
  frameworks?: (
    | "batch/job"
    | "pod"
    | "deployment"
    | "statefulset"
    | "ray.io/rayjob"
    | "ray.io/rayservice"
    | "ray.io/raycluster"
    | "kubeflow.org/mpijob"
    | "trainer.kubeflow.org/trainjob"
    | "workload.codeflare.dev/appwrapper"
    | "jobset.x-k8s.io/jobset"
    | "leaderworkerset.x-k8s.io/leaderworkerset"
    | "kubeflow.org/jaxjob"
    | "kubeflow.org/paddlejob"
    | "kubeflow.org/pytorchjob"
    | "kubeflow.org/tfjob"
    | "kubeflow.org/xgboostjob"
  )[];
  /** Shares idle GPUs among borrowers by their `weight`, and evicts borrowed work to that end. A platform file turns it on if a project has a weight. Default: false. */
  fairSharing?: boolean;
  /** Admitted work whose pods are not all ready for this long is evicted and queued again. It must cover the slowest model's loading. A change restarts Kueue. Default: `2h`. */
  readyTimeout?: string;
}

export interface GpuMetricsSpec {
  /** The labels by which your Prometheus selects monitors and rules. */
  labels?: {
    [k: string]: string;
  };
  /** Alerts above this many degrees Celsius. Default: 85. */
  maxTemperature?: number;
}

export interface MonitoringSpec<Text = string> {
  /** How long Prometheus keeps its data, and so how far back a report can look. Default: `45d`. */
  retention?: string;
  /** Of Prometheus's volume. It is set when the volume is made. Default: `50Gi`. */
  size?: Quantity;
  /** Of that volume, likewise. Default: the cluster's default class. */
  storageClass?: Text;
  /** Uses the cluster's own Prometheus, which the Prometheus operator runs, and installs none. */
  external?: {
    /** Its Service, as `NAMESPACE/NAME:PORT`. The rules and dashboards go in that namespace. */
    service: string;
    /** The labels by which it selects monitors and rules. */
    labels?: {
      [k: string]: string;
    };
  };
  /** Alerts above this many degrees Celsius. Default: 85. */
  maxTemperature?: number;
}

export interface NodeHealthSpec {
  /** Also cordons a node with a fatal fault. Its pods stay. Needs a default storage class, for MongoDB. Default: false. */
  cordon?: boolean;
}

export interface StorageClassSpec<Text = string> {
  /** The CSI driver, which you install. Changing it replaces the class. */
  provisioner: string;
  /** The driver's own. Changing them replaces the class; its volumes stay. */
  parameters?: {
    [k: string]: Text;
  };
  /** What happens to a new volume when its claim goes. Default: `Delete`. */
  reclaimPolicy?: "Delete" | "Retain";
  /** Default: `WaitForFirstConsumer`. */
  volumeBindingMode?: "WaitForFirstConsumer" | "Immediate";
  /** Lets claims grow. Default: false. */
  allowVolumeExpansion?: boolean;
  /** For new volumes. */
  mountOptions?: string[];
  /** Applies to claims that name no class. Default: false. */
  default?: boolean;
}

export interface SnapshotClassSpec<Text = string> {
  /** The CSI driver. */
  driver: string;
  /** The driver's own. */
  parameters?: {
    [k: string]: Text;
  };
  /** What happens to a new snapshot's data when it goes. Default: `Delete`. */
  deletionPolicy?: "Delete" | "Retain";
  /** Applies to the driver's snapshots that name no class. Default: false. */
  default?: boolean;
}

export interface BackupSpec<Text = string> {
  /** An S3 bucket that exists. */
  bucket: Text;
  /** Default: the cluster's name. */
  prefix?: Text;
  /** For stores other than AWS. */
  endpoint?: Text;
  /** Default: `us-east-1`. */
  region?: Text;
  /** The access key's ID. */
  accessKey: Secret;
  /** The secret access key. */
  secretKey: Secret;
  /** Copies the files in volumes too. Default: false. */
  volumes?: boolean;
  /** Schedules by name. Removing one keeps its backups. */
  schedules?: {
    [k: string]: BackupScheduleSpec;
  };
}

export interface BackupScheduleSpec {
  /** When to back up, in UTC. */
  cron: string;
  /** Default: `30d`. */
  keep?: string;
  /** Default: all. */
  namespaces?: string[];
}

export interface NeonVmSpec {
  /** The step in which VMs scale. Default: cpus `250m` and memory `1Gi`. */
  computeUnit?: {
    /** Such as `250m`. */
    cpus: Quantity;
    /** Such as `1Gi`. */
    memory: Quantity;
  };
  /** Above this share of a node, VMs that may migrate are moved away. Default: the scheduler's 0.9. */
  watermark?: number;
  /** How the scheduler ranks nodes. */
  scoring?: {
    /** An empty node's score. Default: the scheduler's 0.5. */
    minUsageScore?: number;
    /** The fullness that scores best. Default: the scheduler's 0.8. */
    scorePeak?: number;
    /** A full node's score. Default: the scheduler's 0. */
    maxUsageScore?: number;
    /** Adds noise to the scores. Default: as the scheduler ships, on. */
    randomize?: boolean;
  };
  /** Namespaces of placeholder pods, which do not count as use. */
  ignoredNamespaces?: string[];
  /** Scrapes the stack's metrics. Needs the Prometheus operator. */
  metrics?: {
    /** The labels by which your Prometheus selects monitors. */
    labels?: {
      [k: string]: string;
    };
  };
}

export interface ScansSpec {
  /** When to check the cluster against the CIS benchmark. Default: never. */
  cis?: string;
  /** How often to scan running images. Default: never. */
  vulnerabilities?: string;
}

export interface EtcdBackupSpec<Text = string> {
  /** An S3 bucket that exists. */
  bucket: Text;
  /** Default: the cluster's name, followed by `-etcd`. */
  prefix?: Text;
  /** For stores other than AWS. */
  endpoint?: Text;
  /** Default: `us-east-1`. */
  region?: Text;
  /** The access key's ID. */
  accessKey: Secret;
  /** The secret access key. */
  secretKey: Secret;
  /** When to take a snapshot, in UTC. Default: `0 * /6 * * *`. */
  cron?: string;
}

export interface NodeClaimSpec {
  /** The VM's size. */
  flavor: string;
  /** Its disk, from `30Gi` to `2048Gi`. Default: `120Gi`. */
  storage?: Quantity;
  /** The value of its label `kaito.sh/workspace`. KAITO does not use the node for that. Default: the claim's name. */
  workspace?: string;
  /** The value of its label `kaito.sh/ragengine`, in place of that one. */
  ragEngine?: string;
  /** Default: `ubuntu`. */
  os?: "ubuntu" | "azureLinux";
  /** Further node labels. */
  labels?: {
    [k: string]: string;
  };
  /** Default: on a GPU size, one with the GPU's resource name as its key; none on NC A10 v4, RTX PRO 6000 and ND96is MI300X. */
  taints?: TaintSpec[];
}

export interface TaintSpec {
  /** The taint's key. */
  key: string;
  /** Its value. Default: none. */
  value?: string;
  /** Default: `NoSchedule`. */
  effect?: "NoSchedule" | "PreferNoSchedule" | "NoExecute";
}

export interface WorkspaceSpec {
  /** The model to serve, by KAITO's name for it. */
  preset: string;
  /** With gpu-provisioner: the size of the nodes to provision. Changing it replaces the workspace. */
  flavor?: string;
  /** Without gpu-provisioner: the pool to run on. Changing it replaces the workspace. */
  pool?: string;
  /** The nodes that `check` counts. For vLLM, KAITO uses its own estimate instead. Changing it replaces the workspace. Default: 1. */
  count?: number;
  /** One that exists. Default: KAITO's own. */
  namespace?: string;
}

export interface KaitoSpec {
  /** Models to serve. */
  workspaces?: {
    [k: string]: WorkspaceSpec;
  };
}

export interface GpuPoolSpec<Text = string> {
  /** On an existing cluster: the nodes that make up the pool, by name or as ranges such as `"dgx-[001-036]"`. */
  nodes?: string[];
  /** On an existing cluster, in place of `nodes`: the pool is whichever nodes have all these labels. Needs `size`. */
  selector?: {
    [k: string]: string;
  };
  /** On a network: how many nodes it has, before `evict`; on Azure, `{ min, max }` autoscales. With `selector`: how many nodes quotas may count on, or the bounds of its autoscaler. */
  size?: PoolSize;
  /** The cards in each node. Default: none, a pool of CPU nodes. */
  gpu?: GpuSpec;
  /** On a network: one of the region's flavors, which gives `gpu` and the price. Changing it replaces every node. */
  flavor?: string;
  /** Keeps the pool on an older Kubernetes, by up to three minor versions. Default: the cluster's. */
  version?: string;
  /** The newest match is pinned. Another image replaces every server. */
  image?: ImageSpec<Text>;
  /** Boots from a volume that is deleted with the server. Changing it replaces every server. */
  bootVolume?: BootVolumeSpec;
  /** Keeps servers on different hosts. Changing it replaces them. Default: `none`. */
  antiAffinity?: "none" | "soft" | "hard";
  /** The availability zone. Changing it replaces every server. */
  zone?: string;
  /** Rebuilds these, by name, once. To rebuild one again, take its name out for one `up`. */
  replace?: string[];
  /** Merged over the cluster's. Changing them replaces the nodes. */
  nodeSettings?: NodeSettings<Text>;
  /** Servers to remove, by name. The pool is that much smaller than its size. */
  evict?: string[];
  /** How many nodes are replaced at once. Default: 1. */
  maxUnavailable?: number;
  /** On OpenStack: further network ports for each server, by name. Changing them replaces every server. */
  ports?: {
    [k: string]: PortSpec;
  };
  /** On Azure: nodes that can be taken away. Changing it replaces the pool. */
  spot?: boolean | SpotSpec;
  /** On Azure: several zones, in place of `zone`. Changing them replaces the pool. */
  zones?: string[];
  /** On Azure: keeps nodes near those of pools that name the same. Changing it replaces the pool. */
  placementGroup?: string;
  /** On Azure. Changing it replaces the pool. Default: `ubuntu`. */
  os?: "ubuntu" | "azureLinux";
  /** Lets AKS install NVIDIA's driver, in place of the operator. Changing it replaces the pool. Default: only where the size needs it. */
  azureDriver?: boolean;
  /** On Azure: spare nodes during an upgrade, in place of `maxUnavailable`. They need quota. */
  maxSurge?: number;
  /** On Azure: a replacement with no gap, or with no further quota. Default: `createFirst`. */
  replacement?: "createFirst" | "deleteFirst";
  /** On Azure: stops a pool that runs. Its GPUs may not come back. Default: `on`. */
  power?: "on" | "off";
  /** How pods share a card. Changing MIG evicts GPU pods. Default: whole GPUs. */
  sharing?: SharingSpec;
  /** With `external`, `sharing` only describes the nodes, and the pool writes no label that configures their cards. Changing it can evict GPU pods. Default: `managed`. */
  gpuConfig?: "managed" | "external";
  /** Which of the cluster's `fabrics` its nodes are on. Default: none. */
  fabric?: string;
  /** In place of `fabric`: offers all of the nodes' Mellanox cards to pods, and sets up no network. Default: false. */
  rdma?: boolean;
  /** Says that containerd on its nodes has `LimitMEMLOCK=infinity`, as RDMA needs. Default: false; on OpenStack, where the library sets that, true. */
  unlimitedMemlock?: boolean;
  /** How many nodes share one NVLink rack: 18 for NVL72. Jobs get a rack and a ComputeDomain. Default: none. */
  nvlinkDomain?: number;
  /** The class of ProvisioningRequest by which Kueue asks the pool's autoscaler for a job's nodes, so that `topology` holds here too. Default: none. */
  provisioningClass?: string;
  /** Offers its nodes' local disks as the storage class `scratch-POOL`. Their data goes with the node. */
  scratch?: ScratchSpec;
  /** Its nodes can run VMs. Default: only on bare metal. */
  kvm?: boolean;
  /** Further node labels. */
  labels?: {
    [k: string]: string;
  };
  /** Further node taints. */
  taints?: TaintSpec[];
  /** Keeps other pods off with a taint such as `nvidia.com/gpu`. Default: true. */
  gpuTaint?: boolean;
  /** Whose pods alone may run here: a project, a list of projects, or `{ organization: NAME }`. Default: shared. */
  exclusiveTo?: ExclusiveTo;
  /** Pins the pool's NVIDIA driver. Changing it evicts GPU pods. Default: the bundle's. */
  driver?: string;
  /** How a change of `driver` reaches the nodes. */
  driverRollout?: DriverRolloutSpec;
  /** Its former name. Its nodes, their names and their label stay unchanged as long as this key is set. */
  renamedFrom?: RenamedFrom;
  /** How long a node's pods get to leave before the run stops. Default: `10m`; `30m` for upgrades on Azure. */
  drainTimeout?: string;
  /** Cordons and drains these nodes, or ranges of them, until their names are taken out. */
  maintenance?: string[];
  /** What one node costs per hour. */
  hourlyPrice?: number;
  /** Free-form tags, recorded in the component's summary. On a cluster or a pool, they also become Azure tags or Nova metadata. */
  tags?: {
    [k: string]: Text;
  };
}

export type PoolSize =
  | number
  | {
      /** Fewest nodes. */
      min: number;
      /** Most nodes. */
      max: number;
    };

export interface SpotSpec {
  /** In US dollars an hour, to five decimals; -1 is the regular price. Default: -1. */
  maxPrice?: number;
  /** A deallocated node keeps its quota. Default: `delete`. */
  eviction?: "delete" | "deallocate";
}

export interface SharingSpec {
  /** Instances per card by profile, as in `{ 1g.10gb: 7 }`; or one layout per card, `{}` leaving it whole. */
  mig?: MigLayout | MigLayout[];
  /** `single` offers the slices as `nvidia.com/gpu`, and needs one profile on every card. The bundle has one strategy per cluster. Default: `mixed`. */
  migStrategy?: "mixed" | "single";
  /** Shares per card, or per MIG instance. They are not isolated. */
  timeSlice?: number;
  /** Equal MPS shares per card. */
  mps?: number;
  /** Offers the shares of `timeSlice` or `mps` as `nvidia.com/gpu.shared`. With `false` they keep the name `nvidia.com/gpu`, and share its quota with whole cards. Default: true. */
  renameByDefault?: boolean;
  /** HAMi vGPUs: pods ask for memory and cores. */
  hami?: HamiSpec;
  /** Ascend's static vNPUs per chip by template, as in `{ vir05_1c_16g: 4 }`. You make them on the host. */
  vnpu?: {
    [k: string]: number;
  };
}

export interface MigLayout {
  [k: string]: number;
}

export interface HamiSpec {
  /** Most pods on one card. Default: 10. */
  tasksPerGpu?: number;
  /** Offers this many times a card's memory. Default: 1. */
  memoryOvercommit?: number;
  /** Offers this many times a card's cores. Default: 1. */
  coreOvercommit?: number;
  /** Accepts NVIDIA pools without HAMi in the same cluster, which upstream calls fragile. Default: false. */
  besideDevicePlugin?: boolean;
}

export interface ScratchSpec {
  /** Where the nodes have mounted their disks. */
  path: string;
}

export type ExclusiveTo =
  | string
  | string[]
  | {
      /** All of this organization's projects. */
      organization: string;
    };

export interface DriverRolloutSpec {
  /** Cordons a node and lets its jobs end first: for this long, or with `true` indefinitely. Default: false. */
  waitForJobs?: boolean | string;
  /** The pods to wait for. Default: all but static pods and those of Deployments, StatefulSets and DaemonSets. */
  jobSelector?: string;
  /** How many nodes change at once. Default: 1. */
  parallel?: number;
  /** Nodes keep the driver that they run. Default: false. */
  paused?: boolean;
}

export interface OrganizationSpec<Text = string> {
  /** The total that its projects may use. A kind left out is unlimited. */
  quota?: Amounts;
  /** What it uses outside this file or program. Counts as committed. */
  heldElsewhere?: Amounts;
  /** Free-form tags, recorded in the component's summary. On a cluster or a pool, they also become Azure tags or Nova metadata. */
  tags?: {
    [k: string]: Text;
  };
}

export interface ProjectSpec<Text = string> {
  /** The organization whose quota the project counts against. */
  organization?: string;
  /** A namespace in each, with these quotas. `pool/NAME` grants a pool's cards. A GPU resource left out is 0. */
  clusters?: {
    [k: string]: Quota;
  };
  /** A claim of each name, in the clusters that have the dataset. */
  datasets?: {
    [k: string]: DatasetAccess;
  };
  /** Changing it replaces the namespace. Default: the project's original name. */
  namespace?: string;
  /** Its former name. Its namespace and its contents stay unchanged as long as this key is set. */
  renamedFrom?: RenamedFrom;
  /** The clusters where its namespace exists already. There, removing the project keeps the namespace and its contents. */
  adopt?: string[];
  /** Further labels for its namespaces, such as a cost center. Default: none. */
  labels?: {
    [k: string]: Text;
  };
  /** Annotations for its namespaces. Default: none. */
  annotations?: {
    [k: string]: Text;
  };
  /** By cluster with `queueing`: how much it may borrow beyond its quota. Default: as much as its quota. */
  borrowing?: {
    [k: string]: Quota;
  };
  /** With `queueing`: its share of the organization's idle GPUs, beside other borrowers. Default: 1. */
  weight?: number;
  /** Who has each role: `user:`, `group:` or `serviceAccount:` names. */
  members?: {
    /** For the built-in role `admin`. */
    admins?: Text[];
    /** For the built-in role `edit`. */
    editors?: Text[];
    /** For the built-in role `view`. */
    viewers?: Text[];
  };
  /** Further rights, such as on custom resources. A role also gets those of the roles below it. */
  permissions?: {
    /** For the built-in role `admin`. */
    admins?: PermissionSpec[];
    /** For the built-in role `edit`. */
    editors?: PermissionSpec[];
    /** For the built-in role `view`. */
    viewers?: PermissionSpec[];
  };
  /** Pod Security level. Default: `baseline`. */
  podSecurity?: "privileged" | "baseline" | "restricted";
  /** What a container gets when it states no resources. */
  containerDefaults?: {
    /** Default: cpu `100m` and memory `128Mi`; or the limit, where that is lower. */
    requests?: ComputeAmounts;
    /** Default: none. */
    limits?: ComputeAmounts;
  };
  /** Refuses traffic from outside the namespace. Default: true. */
  networkIsolation?: boolean;
  /** Who else may connect: `ingress`, `monitoring`, `project:NAME`, `namespace:NAME` or a CIDR. */
  allowFrom?: string[];
  /** Limits egress to its own pods, DNS, the API and these, written as in `allowFrom`. Default: no limit. */
  allowTo?: string[];
  /** The admission rules that it is exempt from. Each exemption lets its members reach other projects' resources. */
  exemptFrom?: (
    "gpuRequests" | "gpuGrants" | "systemPriority" | "projectLimits" | "networkPolicies" | "inlineVolumes"
  )[];
  /** By cluster: classes closed to other projects. */
  exclusiveStorageClasses?: {
    [k: string]: string[];
  };
  /** Accounts for automation, each with a kubeconfig per cluster. */
  serviceAccounts?: {
    [k: string]: ServiceAccountSpec;
  };
  /** Free-form tags, recorded in the component's summary. On a cluster or a pool, they also become Azure tags or Nova metadata. */
  tags?: {
    [k: string]: Text;
  };
}

export interface Quota {
  [k: string]: Quantity;
}

export type DatasetAccess = "readOnly" | "readWrite";

export interface PermissionSpec {
  /** API groups; `""` is the core group. */
  apiGroups: string[];
  /** Resources, in the plural. */
  resources: string[];
  /** Verbs such as `get`, `list` and `create`. */
  verbs: string[];
}

export interface ComputeAmounts {
  /** Cores. */
  cpu?: Quantity;
  /** Bytes. */
  memory?: Quantity;
}

export interface ServiceAccountSpec {
  /** What it may do in the project. */
  role: "admin" | "editor" | "viewer";
  /** How long a token lasts; at least `10m`. Default: `90d`. */
  lifetime?: string;
  /** An `up` this close to expiry renews it. Default: a third of its life. */
  renewBefore?: string;
  /** The first `up` this long after a renewal revokes the old token. Default: `1d`. */
  overlap?: string;
  /** Change this text to issue a new token now. */
  rotation?: string;
}

export interface DatasetSpec<Text = string> {
  /** The clusters whose nodes reach it. */
  clusters: string[];
  /** What its claims show as their capacity. It limits nothing, and counts in no quota. */
  size: Quantity;
  /** Where the data is, on NFS. Changing it replaces the projects' claims. */
  nfs?: NfsSpec<Text>;
  /** In place of `nfs`: a volume of any CSI driver, such as Lustre's or Weka's. Changing it replaces the claims. */
  csi?: CsiSpec<Text>;
  /** Free-form tags, recorded in the component's summary. On a cluster or a pool, they also become Azure tags or Nova metadata. */
  tags?: {
    [k: string]: Text;
  };
}

export interface NfsSpec<Text = string> {
  /** The server's name or IPv4 address, as the nodes reach it. */
  server: Text;
  /** The export, or a folder in it. */
  path: Text;
  /** Such as `nfsvers=4.1` or `nconnect=8`. */
  mountOptions?: string[];
}

export interface CsiSpec<Text = string> {
  /** The CSI driver, which you install. */
  driver: string;
  /** The driver's ID of the file system or folder. */
  volumeHandle: Text;
  /** The driver's own. */
  volumeAttributes?: {
    [k: string]: Text;
  };
  /** The Secret with which nodes mount it, as `NAMESPACE/NAME`. Keep it out of projects' namespaces. */
  secretRef?: Text;
  /** Such as `flock`. */
  mountOptions?: string[];
}

export interface VirtualClusterSpec<Text = string> {
  /** The host cluster. */
  cluster: string;
  /** The project that it belongs to, and whose organization it counts against. */
  project: string;
  /** Changing it replaces the virtual cluster. Default: its name, prefixed with `vcluster-`. */
  namespace?: string;
  /** The only pools whose nodes it sees and uses. Default: all. */
  pools?: string[];
  /** As a project's, and apart from it. It covers the control plane too. */
  quota?: Quota;
  /** The admission rules that it is exempt from. Each exemption lets its members reach other projects' resources. */
  exemptFrom?: (
    "gpuRequests" | "gpuGrants" | "systemPriority" | "projectLimits" | "networkPolicies" | "inlineVolumes"
  )[];
  /** Who may connect to its workloads from outside, written as a project's. Default: nobody. */
  allowFrom?: string[];
  /** What its workloads may reach besides each other and public addresses, written likewise. */
  allowTo?: string[];
  /** Three API servers on three etcd members, in place of SQLite. Cannot be turned off again. Default: false. */
  highAvailability?: boolean;
  /** Its Kubernetes version, in full. Default: `1.35.0`. */
  version?: string;
  /** How it is reached from outside. Default: only from inside the host cluster. */
  expose?: ExposureSpec<Text>;
  /** Changes or replaces the chart. */
  chart?: VirtualChartSpec;
  /** How long to wait for it and its kubeconfig. Default: `10m`. */
  timeout?: string;
  /** Free-form tags, recorded in the component's summary. On a cluster or a pool, they also become Azure tags or Nova metadata. */
  tags?: {
    [k: string]: Text;
  };
  /** A bundle to install inside it. Needs `expose`. */
  bundle?: string;
  /** As a cluster's. */
  apps?: Apps<Text>;
}

export interface ExposureSpec<Text = string> {
  /** An ingress or a Gateway must pass TLS through. */
  by: "ingress" | "loadBalancer" | "gateway";
  /** Its DNS name. Default for a load balancer: the address that it gets. */
  host?: string;
  /** Default: the cluster's default class. */
  ingressClass?: Text;
  /** The Gateway, as `NAMESPACE/NAME`. */
  gateway?: string;
  /** For the ingress, the service or the route. */
  annotations?: {
    [k: string]: Text;
  };
}

export interface VirtualChartSpec {
  /** Default: `https://charts.loft.sh`. */
  repository?: string;
  /** Default: `vcluster`. */
  chart?: string;
  /** Required for another chart. Default: `0.36.1`. */
  version?: string;
  /** For a chart that wraps vcluster's: the key of its values. */
  valuesUnder?: string;
  /** Merged over the library's values. */
  values?: {
    [k: string]: unknown;
  };
}

export interface TargetSpec<Text = string> {
  /** The project whose work is sent. It must be on all these clusters. */
  project: string;
  /** The cluster where work is submitted. */
  from: string;
  /** The clusters where it may run. Name `from` too for it to run there. */
  to: string[];
  /** Makes all these clusters peers, each sending to all. Default: false. */
  mutual?: boolean;
  /** Admiralty sends pods, and MultiKueue whole jobs. Default: `admiralty`. */
  scheduler?: "admiralty" | "kueue";
  /** With Admiralty: lets the source act in every namespace of a target. Default: false. */
  clusterWide?: boolean;
  /** Targets whose failure is only a warning. */
  optional?: string[];
  /** By target: its API as the source's pods reach it. Default: as Pulumi does. */
  addresses?: {
    [k: string]: Text;
  };
  /** Further node labels, by the start of their key, to keep off the virtual node. */
  excludeLabels?: string[];
  /** How long the source's tokens last. An `up` in the last third renews them. Default: `365d`. */
  lifetime?: string;
  /** Change this text to issue new tokens now. */
  rotation?: string;
  /** Free-form tags, recorded in the component's summary. On a cluster or a pool, they also become Azure tags or Nova metadata. */
  tags?: {
    [k: string]: Text;
  };
}

export interface AutoscalingVmSpec<Text = string> {
  /** The project in whose namespace it runs. Its `podSecurity` must be `privileged`. */
  project: string;
  /** One of the project's clusters. */
  cluster: string;
  /** The pool to run on. It must have `kvm`. */
  pool: string;
  /** An image made by vm-builder. Changing it, or anything that the guest boots with, replaces the VM. */
  image: Text;
  /** Of the root disk. Default: the image's. */
  diskSize?: Quantity;
  /** With `memory`: the bounds of scaling. They change live. */
  cpus?: Bounds;
  /** In multiples of `memorySlot`. */
  memory?: Bounds;
  /** The bounds in the cluster's units, in place of `cpus` and `memory`. */
  computeUnits?: {
    /** The lower bound. */
    min: number;
    /** The upper bound. */
    max: number;
  };
  /** How far the bounds can ever be raised. Changing it replaces the VM. */
  ceiling?: {
    /** Default: 16. */
    cpus?: number;
    /** Default: 64 slots. */
    memory?: Quantity;
  };
  /** The step in which memory is added. Default: `1Gi`. */
  memorySlot?: Quantity;
  /** The load per CPU to aim for. Default: the agent's 0.9. */
  loadTarget?: number;
  /** The share of memory in use to aim for. Default: the agent's 0.75. */
  memoryTarget?: number;
  /** Default: the image's. */
  command?: Text[];
  /** Environment variables for the command. For secrets, use a disk. */
  env?: {
    [k: string]: Text;
  };
  /** By name: the ports that reach the guest. */
  ports?: {
    [k: string]: VmPortSpec;
  };
  /** Further disks, by name. */
  disks?: {
    [k: string]: VmDiskSpec<Text>;
  };
  /** Run on the host, in order, before the guest boots. */
  initContainers?: VmInitContainerSpec<Text>[];
  /** Lets the scheduler move it off a full node, and gives it an address that survives that. Default: false. */
  migration?: boolean;
  /** False emulates the CPU, slowly, and needs no KVM. Default: true. */
  acceleration?: boolean;
  /** Default: NeonVM's `amd64`. */
  architecture?: "amd64" | "arm64";
  /** Free-form tags, recorded in the component's summary. On a cluster or a pool, they also become Azure tags or Nova metadata. */
  tags?: {
    [k: string]: Text;
  };
}

export interface Bounds {
  /** The lower bound. */
  min: Quantity;
  /** The upper bound. */
  max: Quantity;
}

export interface VmPortSpec {
  /** Its number. */
  port: number;
  /** Default: `tcp`. */
  protocol?: "tcp" | "udp";
}

export interface VmDiskSpec<Text = string> {
  /** Where the guest sees it. */
  mountPath: string;
  /** An empty disk of this size, which ends with the VM. */
  size?: Quantity;
  /** Makes that a tmpfs. Default: false. */
  inMemory?: boolean;
  /** In place of `size`: a ConfigMap's files. */
  configMap?: Text;
  /** In place of `size`: a Secret's files. */
  fromSecret?: Text;
}

export interface VmInitContainerSpec<Text = string> {
  /** Its name. */
  name: string;
  /** Its image. */
  image: Text;
  /** Default: the image's. */
  command?: Text[];
}

export interface PartRuleSpec {
  /** What its parts hold together, written as a single part's list. */
  holds: string[];
  /** Makes this many parts, `NAME-0` and on, by a hash of each entry's first name. Changing it moves entries. */
  shards?: number;
  /** In place of `shards`: makes a part `NAME-ORGANIZATION` or `NAME-ENTRY` for each. */
  per?: "organization" | "entry";
}

export interface PoolFacts {
  /** The pool's name in its cluster. */
  name: string;
  /** How many nodes it has, or can have. */
  size: PoolSize;
  /** The nodes' names, where they are known. */
  nodes?: string[];
  /** The labels that its nodes have of their own, if it selects them. */
  selector?: {
    [k: string]: string;
  };
  /** The nodes' `kubernetes.io/arch`, where it is known. */
  architecture?: "amd64" | "arm64";
  /** The cards in each node. Default: none, a pool of CPU nodes. */
  gpu?: GpuSpec;
  /** How pods share a card. Changing MIG evicts GPU pods. Default: whole GPUs. */
  sharing?: SharingSpec;
  /** With `external`, `sharing` only describes the nodes, and the pool writes no label that configures their cards. Changing it can evict GPU pods. Default: `managed`. */
  gpuConfig?: "managed" | "external";
  /** Which of the cluster's `fabrics` its nodes are on. Default: none. */
  fabric?: string;
  /** In place of `fabric`: offers all of the nodes' Mellanox cards to pods, and sets up no network. Default: false. */
  rdma?: boolean;
  /** Says that containerd on its nodes has `LimitMEMLOCK=infinity`, as RDMA needs. Default: false; on OpenStack, where the library sets that, true. */
  unlimitedMemlock?: boolean;
  /** How many nodes share one NVLink rack: 18 for NVL72. Jobs get a rack and a ComputeDomain. Default: none. */
  nvlinkDomain?: number;
  /** The class of ProvisioningRequest by which Kueue asks the pool's autoscaler for a job's nodes, so that `topology` holds here too. Default: none. */
  provisioningClass?: string;
  /** Offers its nodes' local disks as the storage class `scratch-POOL`. Their data goes with the node. */
  scratch?: ScratchSpec;
  /** Its nodes can run VMs. Default: only on bare metal. */
  kvm?: boolean;
  /** Further node labels. */
  labels?: {
    [k: string]: string;
  };
  /** Further node taints. */
  taints?: TaintSpec[];
  /** Keeps other pods off with a taint such as `nvidia.com/gpu`. Default: true. */
  gpuTaint?: boolean;
  /** Whose pods alone may run here: a project, a list of projects, or `{ organization: NAME }`. Default: shared. */
  exclusiveTo?: ExclusiveTo;
  /** Pins the pool's NVIDIA driver. Changing it evicts GPU pods. Default: the bundle's. */
  driver?: string;
  /** How a change of `driver` reaches the nodes. */
  driverRollout?: DriverRolloutSpec;
  /** Its former name. Its nodes, their names and their label stay unchanged as long as this key is set. */
  renamedFrom?: RenamedFrom;
  /** GPU models to add to the built-in catalog, or to redefine. */
  gpuModels?: {
    [k: string]: GpuModelSpec;
  };
}

/** A value from the stack's secret config. */
export interface SecretKey {
  /** Its key. */
  secret: string;
}
