import assert from "node:assert/strict";
import { fileWith } from "./files";
import { lab } from "./lab";
import { eventually, execute } from "./process";

/** What controllers write by themselves, and CRDs, which outlive their apps by design. */
const CHATTER =
  /^(events|leases|componentstatuses|endpoints|endpointslices|ipaddresses|customresourcedefinitions|apiservices)(\.|$)/;

export class Kubectl {
  constructor(
    private readonly flags,
    private readonly env = {},
  ) {}

  static admin = (context) => new Kubectl(["--context", context]);
  static with = (kubeconfig, env) => new Kubectl(["--kubeconfig", fileWith(kubeconfig, "kubeconfig")], env);

  try(args, object) {
    const words = typeof args === "string" ? args.split(" ") : args;
    return execute("kubectl", [...this.flags, ...words], {
      env: { ...lab.env, ...this.env },
      input: object && JSON.stringify(object),
    });
  }

  async run(args, object) {
    const { code, stdout, output } = await this.try(args, object);
    assert.equal(code, 0, output);
    return stdout.trim();
  }

  async refuses(args, reason, object) {
    const { code, output } = await this.try(args, object);
    assert.notEqual(code, 0, `${args} was allowed`);
    assert.match(output, reason);
  }

  get = async (what) => JSON.parse(await this.run(`get ${what} -o json`));
  names = async (what) => (await this.get(what)).items.map(({ metadata }) => metadata.name);
  create = (object) => this.run("create -f -", object);
  refusesToCreate = (object, reason) => this.refuses("create -f -", reason, object);

  /** Creates a pod, and returns the node that the scheduler binds it to. */
  async place(pod) {
    await this.create(pod);
    const namespace = pod.metadata.namespace ? ` -n ${pod.metadata.namespace}` : "";
    return eventually(async () => {
      const { spec, status } = await this.get(`pod ${pod.metadata.name}${namespace}`);
      assert.ok(spec.nodeName, JSON.stringify(status.conditions));
      return spec.nodeName;
    });
  }

  /** Every object's name, and what each node carries. */
  async snapshot() {
    const kinds = (await this.run("api-resources --verbs=list -o name"))
      .split("\n")
      .filter((kind) => !CHATTER.test(kind));
    const { items } = await this.get(`${kinds.join(",")} --all-namespaces`);
    const describe = ({ kind, metadata: { namespace = "", name, labels, annotations }, spec }) =>
      `${kind} ${namespace}/${name}${kind === "Node" ? JSON.stringify([labels, annotations, spec.taints]) : ""}`;
    return items.map(describe).sort();
  }
}

export const alpha = Kubectl.admin("alpha");
export const gamma = Kubectl.admin("gamma");
export const beta = Kubectl.admin("beta");

export function pod(name, limits = {}, spec = {}) {
  const tolerations = [{ key: "nvidia.com/gpu", operator: "Exists" }];
  const containers = [{ name: "main", image: "registry.example.com/job", resources: { limits } }];
  return { apiVersion: "v1", kind: "Pod", metadata: { name }, spec: { containers, tolerations, ...spec } };
}

export function volumeClaim(name, spec = {}) {
  const size = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  return { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name }, spec: { ...size, ...spec } };
}
