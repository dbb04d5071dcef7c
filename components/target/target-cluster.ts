import { ServiceAccount } from "@pulumi/kubernetes/core/v1/serviceAccount";
import * as pulumi from "@pulumi/pulumi";
import { Failure } from "../../src/base/failure";
import { quote } from "../../src/base/messages";
import { childName } from "../../src/base/names";
import { withClusterSettings } from "../../src/kubernetes/kubeconfig";
import type { KubeObject } from "../../src/kubernetes/object";
import { ClusterLookups } from "../../src/lookups/cluster";
import { accessObjects } from "../../src/model/targets/access";
import type { Edge, TargetPlan } from "../../src/model/targets/dispatcher";
import type { Connection } from "../connection/connection";
import { DynamicResource } from "../kit/dynamic-resource";
import { withPlainFailure } from "../kit/failures";
import { withInputs } from "../kit/inputs";
import { isMocked } from "../kit/mocks";
import { transformed } from "../kit/transform";
import { declareObject } from "../objects/objects";
import type { ProjectNamespace } from "../project/reference";
import type { TargetTransforms } from "./transforms";

/** Connects with the kubeconfig, and says what is wrong if its account cannot create the dispatcher's objects. */
async function accessProblemOf(kubeconfig: string, { dispatcher, namespace }: TargetPlan): Promise<string | undefined> {
  try {
    const cluster = await ClusterLookups.connect({ text: kubeconfig });
    return (await cluster.may({ namespace, verb: "create", ...dispatcher.creates }))
      ? undefined
      : `its account may not create ${dispatcher.creates.resource} in ${namespace}.`;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return error.message;
  }
}

/**
 * A target's objects in one cluster.
 * @internal
 */
export class TargetCluster {
  readonly connection: Connection;
  /** The objects that the Kubernetes provider deletes, as opposed to our handlers. */
  readonly objects: pulumi.Resource[] = [];

  constructor(
    readonly name: string,
    readonly projectNamespace: ProjectNamespace,
    private readonly plan: TargetPlan,
    readonly parent: pulumi.Resource,
    readonly transform: TargetTransforms = {},
  ) {
    this.connection = projectNamespace.connect(name, parent, transform);
  }

  options(after: pulumi.Resource[]): pulumi.CustomResourceOptions {
    return {
      parent: this.parent,
      ...this.connection.objectOptions,
      dependsOn: [...this.projectNamespace.after, ...after],
    };
  }

  /** For one of our dynamic resources. */
  handlerOptions(after: pulumi.Resource[]): pulumi.CustomResourceOptions {
    return { ...this.options(after), provider: undefined, transformations: undefined };
  }

  /** Call it once all the objects are declared. */
  guardRemoval(): void {
    this.connection.guardRemoval(this.name, this.objects, this.handlerOptions([]));
  }

  /** Each object depends on the previous one, so they are deleted in reverse. */
  declareInOrder(key: string, objects: readonly KubeObject[], after: pulumi.Resource[]): pulumi.Resource[] {
    const name = childName(this.name, key);
    return objects.reduce((earlier, object) => {
      const declared = [declareObject(name, object, this.options(earlier), this.transform.object)];
      this.objects.push(...declared);
      if (object.kind !== "ClusterQueue") return declared;
      const inputs = { access: this.connection.access, queue: object.metadata.name };
      return [new DynamicResource("QueueGuard", name, inputs, this.handlerOptions(declared))];
    }, after);
  }

  /** Creates a service account here for a source cluster, and returns its kubeconfig after testing it. */
  grantAccess(edge: Edge, further: readonly KubeObject[]): pulumi.Output<string> {
    const { plan } = this;
    const key = childName("from", edge.fromKey);
    const name = childName(this.name, key);
    const namespace = plan.dispatcher.credentialsNamespace(plan);
    const account = edge.targetName;
    const serviceAccount = new ServiceAccount(
      ...transformed(this.transform.serviceAccount, name, { metadata: { name: account, namespace } }, this.options([])),
    );
    this.objects.push(serviceAccount);
    const rights = this.declareInOrder(key, [...accessObjects(plan, edge), ...further], [serviceAccount]);
    const inputs = {
      cluster: edge.to,
      access: this.connection.access,
      namespace,
      account,
      accountUid: serviceAccount.metadata.uid,
      policy: plan.token,
    };
    const token = new DynamicResource(
      "ServiceAccountToken",
      name,
      inputs,
      { ...this.handlerOptions(rights), additionalSecretOutputs: ["kubeconfig"] },
      ["kubeconfig"],
    );
    return pulumi.all([token.output("kubeconfig"), withInputs(edge.address)]).apply(async ([kubeconfig, server]) => {
      if (!isMocked()) await this.verify(edge, kubeconfig);
      return server === undefined || kubeconfig === undefined
        ? kubeconfig
        : withClusterSettings(kubeconfig, { server });
    });
  }

  private verify({ from, to, isOptional }: Edge, kubeconfig: string): Promise<void> {
    const subject = `Target ${quote(this.plan.name)}`;
    return withPlainFailure(subject, async () => {
      const problem = await accessProblemOf(kubeconfig, this.plan);
      if (problem === undefined) return;
      const text = `cluster ${quote(to)} does not work for ${quote(from)}: ${problem} If the cluster is healthy, run \`pulumi refresh\` and \`pulumi up\`.`;
      // In a preview, the rights that this run would restore are still missing.
      if (!isOptional && !pulumi.runtime.isDryRun()) throw new Failure(text);
      await pulumi.log.warn(`${subject}: ${text}`, this.parent);
    });
  }
}
