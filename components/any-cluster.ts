import type { Cluster } from "./cluster";
import type { ClusterConnection } from "./connection/user-provider";
import type { VirtualCluster } from "./virtual-cluster";

export type AnyCluster = Cluster | VirtualCluster | ClusterConnection;
