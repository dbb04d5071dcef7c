/** A program's own Kubernetes provider, and the credentials for our handlers and look-ups that go with it. */
import { Namespace } from "@pulumi/kubernetes/core/v1/namespace";
import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { Failure } from "../../src/base/failure";
import { childName } from "../../src/base/names";
import type { ProblemReport } from "../../src/base/problems";
import type { KubeAccess } from "../../src/lookups/cluster";
import type { ClusterAccess } from "../../src/spec";
import { withPlainFailure } from "../kit/failures";
import { ifKnown } from "../kit/inputs";
import { isMocked } from "../kit/mocks";

/** How to reach a cluster that exists. If it is empty, the Kubernetes provider in the component's options applies. */
export interface ClusterConnection extends ClusterAccess {
  /**
   * Your own provider, for all the Kubernetes objects. The guards call the API themselves, with its `kubeconfig` and
   * `context`, unless you give those here too.
   */
  readonly provider?: Provider;
}

type Options = pulumi.ComponentResourceOptions | undefined;

const isProvider = (it: unknown): it is Provider => Provider.isInstance(it);

/** The one that was passed to the component itself, and not inherited. */
const providerIn = (opts: Options) => [opts?.provider, ...Object.values(opts?.providers ?? {})].find(isProvider);

/** Pulumi's own components would use it, so ignoring it without a word would mislead. @internal */
export function warnOfUnusedProvider(
  opts: Options,
  used: Provider | undefined,
  remedy: string,
  report: ProblemReport,
): void {
  const passed = providerIn(opts);
  if (passed && passed !== used)
    report.warn(
      "The Kubernetes provider in the options is not used, since the cluster has credentials of its own.",
      remedy,
    );
}

/** Separates the provider from the keys that a platform file has too. @internal */
export function splitProvider(given: ClusterConnection | undefined, opts: Options, report: ProblemReport) {
  if (isProvider(given)) {
    report.error("This is a provider.", "Write { provider }.");
    return { provider: given, access: {} };
  }
  // Anything but an object is left for the schema to refuse.
  if (typeof (given ?? {}) !== "object" || pulumi.Output.isInstance(given)) return { access: given };
  const { provider, ...access } = given ?? {};
  if (provider !== undefined && !isProvider(provider))
    report.at("provider").error("This is not a Kubernetes provider.", "Pass one of @pulumi/kubernetes.");
  if (provider === undefined && Object.values(access).every((it) => it === undefined)) {
    const inherited = opts?.parent?.getProvider("kubernetes:core/v1:Namespace");
    return { provider: [providerIn(opts), inherited].find(isProvider), access };
  }
  warnOfUnusedProvider(opts, provider, "To use it, leave out kubeconfig and context, or add it as provider.", report);
  return { provider, access };
}

/** A provider has an output for each of its arguments, though its class declares none. */
type Setting = "kubeconfig" | "context" | "clusterIdentifier" | "renderYamlToDirectory";

/** As the provider reads it: the content, or a path. Its SDK defaults to KUBECONFIG, which must not reach our state. */
function sourceOf(kubeconfig: string | undefined) {
  if (!kubeconfig || kubeconfig === process.env.KUBECONFIG) return {};
  return /\n|^\s*\{/.test(kubeconfig) ? { text: pulumi.secret(kubeconfig) } : { path: kubeconfig };
}

/** @internal */
export class UserProvider {
  /** Of the cluster that the provider reaches. Unknown until the provider's own settings are known. */
  readonly uid: pulumi.Output<string | undefined>;

  constructor(
    private readonly provider: Provider,
    name: string,
    subject: string,
    parent: pulumi.Resource,
  ) {
    const isUsable = withPlainFailure(subject, async () => {
      if (await this.setting("renderYamlToDirectory"))
        throw new Failure(
          "its provider only renders YAML, and the guards need a cluster. Use a provider without renderYamlToDirectory.",
        );
      return "kube-system";
    });
    const { metadata } = Namespace.get(childName(name, "kube-system"), isUsable, { parent, provider });
    this.uid = metadata.apply((it) => it?.uid);
    this.uid.apply(async () => {
      if (isMocked() || (await this.setting("clusterIdentifier"))) return;
      await pulumi.log.warn(
        `${subject}: its provider has no clusterIdentifier, so another address in the kubeconfig would replace every object. Give it one.`,
        parent,
      );
    });
  }

  /** A preview shows an unset argument as unknown. Once the provider has answered, none can really be unknown. */
  credentials(): pulumi.Output<KubeAccess> {
    return this.uid.apply(async () =>
      pulumi.output({ ...sourceOf(await this.setting("kubeconfig")), context: await this.setting("context") }),
    ) as pulumi.Output<unknown> as pulumi.Output<KubeAccess>;
  }

  private setting(key: Setting): Promise<string | undefined> {
    return ifKnown(pulumi.output((this.provider as Partial<Record<Setting, pulumi.Output<string>>>)[key]));
  }
}
