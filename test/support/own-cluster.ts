import { join } from "node:path";
import { Daemons } from "../../lab/daemons";
import { startCluster } from "../../lab/kubernetes/cluster";
import { kubeconfigOf } from "../../lab/kubernetes/control-plane";
import { kubernetesTools } from "../../lab/kubernetes/tools";
import { fileWith, folderWith } from "./files";
import { Kubectl } from "./kubectl";

/** A cluster for one suite alone, with the names of nodes and contexts that a document or a recording gives. */
export function ownCluster(contexts, nodes) {
  let daemons;
  const cluster = {
    kubeconfig: "",
    env: {},
    kubectl: undefined,
    plane: undefined,
    folder: "",
    /** After `stop`, this makes another cluster, with a new address and new credentials. */
    async start() {
      const folder = folderWith();
      daemons = new Daemons(join(folder, "logs"));
      const { plane } = await startCluster("own", nodes, folder, await kubernetesTools(), daemons);
      cluster.kubeconfig = kubeconfigOf(contexts.map((name) => ({ ...plane, name })));
      cluster.env = { KUBECONFIG: fileWith(cluster.kubeconfig, "kubeconfig") };
      cluster.plane = plane;
      cluster.folder = folder;
      cluster.kubectl = Kubectl.with(cluster.kubeconfig);
    },
    stop: () => daemons?.stop(),
  };
  before(() => cluster.start());
  after(() => cluster.stop());
  return cluster;
}
