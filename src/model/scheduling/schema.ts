import { defaultsOf, optIn, withDefault } from "../../schema/defaults";
import { duration, labelKey, listOf, name, named, objectName, oneOf, section, wholeNumber } from "../../schema/values";

const priorityClass = section({
  value: wholeNumber(-1e9, 1e9).describe("Higher goes first. Changing it replaces the class."),
  preempts: optIn("Its pods may evict lower ones."),
  default: optIn("Applies to pods that name no class."),
  projects: listOf(name).optional().describe("The only projects that may use it. Default: all."),
}).meta({ id: "PriorityClassSpec" });

export const scheduling = section({
  placement: withDefault(oneOf("binpack", "spread"), "binpack", "Fills nodes one by one, or evenly."),
  scheduler: withDefault(oneOf("default", "volcano", "koordinator"), "default", "Volcano gives each project a queue."),
  preemption: optIn("Lets Volcano evict for higher priorities and other queues."),
  priorityClasses: named(priorityClass, objectName).optional().describe("Priority classes by name."),
}).meta({ id: "SchedulingSpec" });

export const queueing = withDefault(
  oneOf("none", "kueue"),
  "none",
  "With `kueue`, projects get queues, and borrow idle GPUs within their organization.",
);

/** As Kueue names them. */
export const KUBERNETES_FRAMEWORKS = ["batch/job", "pod", "deployment", "statefulset"] as const;
/** Those of job operators that Kueue's chart turns on. */
export const OPERATOR_FRAMEWORKS = [
  ...(["ray.io/rayjob", "ray.io/rayservice", "ray.io/raycluster", "kubeflow.org/mpijob"] as const),
  ...(["trainer.kubeflow.org/trainjob", "workload.codeflare.dev/appwrapper", "jobset.x-k8s.io/jobset"] as const),
  "leaderworkerset.x-k8s.io/leaderworkerset",
] as const;
const TRAINING_OPERATOR_FRAMEWORKS = (["jax", "paddle", "pytorch", "tf", "xgboost"] as const).map(
  (name) => `kubeflow.org/${name}job` as const,
);

export const kueue = section({
  frameworks: listOf(oneOf(...KUBERNETES_FRAMEWORKS, ...OPERATOR_FRAMEWORKS, ...TRAINING_OPERATOR_FRAMEWORKS))
    .optional()
    .describe(
      "The kinds of job that it manages. The first four are always on. A change restarts Kueue. Default: all but those of Kubeflow's Training Operator. Those of the bundle's job operators are added.",
    ),
  fairSharing: optIn(
    "Shares idle GPUs among borrowers by their `weight`, and evicts borrowed work to that end. A platform file turns it on if a project has a weight.",
  ),
  readyTimeout: withDefault(
    duration,
    "2h",
    "Admitted work whose pods are not all ready for this long is evicted and queued again. It must cover the slowest model's loading. A change restarts Kueue.",
  ),
}).meta({ id: "KueueSpec" });

export const quotaBy = withDefault(
  oneOf("resource", "pool"),
  "resource",
  "With `pool`, Kueue has a flavor for each pool, and quotas name pools.",
  "`pool` with `topology` or `nvlinkDomain`, and in a platform file that grants `pool/NAME`",
);

export const topology = listOf(labelKey)
  .optional()
  .describe(
    "Node labels, widest first, such as those of spine and leaf. Kueue starts a job whole, in the tightest domain that fits. Default: none.",
  );

export const KUEUE_DEFAULTS = defaultsOf(kueue);

export const SCHEDULING_DEFAULTS = defaultsOf(scheduling);

export const DEFAULT_QUEUEING = queueing.defaultValue;
