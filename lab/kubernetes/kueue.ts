/** The real controllers of Kueue and JobSet, for one of the lab's clusters. */
import { KUEUE_GROUP } from "../../src/model/scheduling/kueue-objects";
import { startController } from "./controller";

/** Kueue reads its metrics' certificate from a fixed path, so it gets an /etc of its own. */
const WITH_OWN_ETC =
  'mount -t tmpfs none /etc && mkdir -p /etc/kueue/metrics && ln -s "$0" /etc/kueue/metrics/certs && exec "$@"';

const POD = { group: "", version: "v1", resource: "pod" };
const JOBSET = { group: "jobset.x-k8s.io", version: "v1alpha2", resource: "jobset" };
const JOB_KINDS = [
  POD,
  JOBSET,
  { group: "batch", version: "v1", resource: "job" },
  { group: "apps", version: "v1", resource: "deployment" },
];

/** Runs on the bundle's configuration. */
export function startKueue(lab: string, cluster: string, ours: { readonly managedJobsNamespaceSelector?: object }) {
  const selectors = { namespaceSelector: ours.managedJobsNamespaceSelector };
  return startController(lab, cluster, {
    tool: "kueue",
    hooks: [
      ...JOB_KINDS.map((kind) => ({ ...kind, selectors })),
      ...["clusterqueue", "resourceflavor", "workload"].map((resource) => ({
        group: KUEUE_GROUP,
        version: "v1beta2",
        resource,
      })),
    ],
    configuration: { ...ours, namespace: "kueue-system", featureGates: { VisibilityOnDemand: false } },
    wrapper: (folder) => ["unshare", "--map-root-user", "--mount", "sh", "-c", WITH_OWN_ETC, folder],
  });
}

/** Its webhook for pods serves only exclusive placement, which nothing here asks for. */
export const startJobSet = (lab: string, cluster: string) =>
  startController(lab, cluster, {
    tool: "jobset",
    hooks: [JOBSET],
    configuration: { apiVersion: "config.jobset.x-k8s.io/v1alpha1", kind: "Configuration" },
  });
