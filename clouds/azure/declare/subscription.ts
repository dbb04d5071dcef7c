import { getClientConfig } from "@pulumi/azure-native/authorization/getClientConfig";
import * as pulumi from "@pulumi/pulumi";
import { DynamicResource, type InputsOf } from "../../../components/kit/dynamic-resource";
import { withPlainFailure } from "../../../components/kit/failures";
import { isMocked } from "../../../components/kit/mocks";
import { transformed } from "../../../components/kit/transform";
import { Failure } from "../../../src/base/failure";
import { errorMessage, quote } from "../../../src/base/messages";
import { childName } from "../../../src/base/names";
import { forceHint } from "../../../src/providers/runtime/force";
import type { ParentComponent } from "../../builder-contract";
import {
  isSameSubscription,
  otherSubscription,
  refuseOtherSubscription,
  subscriptionGuardOf,
} from "../handlers/subscription";
import { transformsOf } from "./children";

export const subscriptionOf = (id: string): string | undefined => /^\/subscriptions\/([^/]+)/i.exec(id)?.[1];

/** Checks that a region's credentials are for the subscription that the stack deployed to. */
export class Subscription {
  /** The subscription of the current credentials, as the provider reports it. */
  readonly activeId: Promise<string | undefined>;
  readonly gate: DynamicResource<"SubscriptionGate">;
  /** For `dependsOn`: resolves once the subscription has been checked. */
  readonly checked: pulumi.Output<pulumi.Resource>;
  /** The inputs of a `SubscriptionGuard`. */
  readonly deployedTo: InputsOf<"SubscriptionGuard">;
  private readonly subject: string;

  constructor(
    owner: ParentComponent,
    private readonly region: string,
    provider: pulumi.ProviderResource,
    { isNamed, location }: { readonly isNamed: boolean; readonly location?: string },
  ) {
    this.subject = `Region ${quote(region)}`;
    this.activeId = withPlainFailure(this.subject, () =>
      isMocked()
        ? undefined
        : getClientConfig({ provider }).then(
            ({ subscriptionId }) => subscriptionId,
            (error: unknown) => {
              throw new Failure(
                `Authenticating to Azure failed (${errorMessage(error).trim()}). Run \`az login\`, or check the ARM_* variables.`,
              );
            },
          ),
    );
    const [name, , opts] = transformed(
      transformsOf(owner).dynamic,
      childName(owner.name, "subscription"),
      { kind: "SubscriptionGate" },
      { parent: owner.parent },
    );
    this.gate = new DynamicResource(
      "SubscriptionGate",
      name,
      { region, subscriptionId: this.activeId, location },
      opts,
    );
    const subscriptionId = this.gate.output("subscriptionId");
    this.deployedTo = { region, subscriptionId, isNamed };
    // `--target` skips the gate's check, but its recorded outputs are still available, so the check is repeated here.
    this.checked = subscriptionId.apply((recorded) =>
      withPlainFailure(this.subject, async () => {
        refuseOtherSubscription({ region, subscriptionId: recorded }, await this.activeId);
        return this.gate;
      }),
    );
  }

  /**
   * For `dependsOn`: compares the subscription in a resource's ID with the current one, since the gate may be newer
   * than the resource, or overridden.
   */
  confirm(resource: pulumi.CustomResource): pulumi.Output<pulumi.Resource> {
    const { region } = this;
    return resource.id.apply((id) =>
      withPlainFailure(this.subject, async () => {
        const subscriptionId = subscriptionOf(id);
        const activeSubscription = await this.activeId;
        if (isSameSubscription(subscriptionId, activeSubscription)) return resource;
        // Outside a preview, the gate has already recorded the wrong subscription, so going back needs the override.
        const again = pulumi.runtime.isDryRun() ? "" : `, and run ${forceHint(subscriptionGuardOf(region))}`;
        throw new Failure(`${otherSubscription({ region, subscriptionId }, activeSubscription)}${again}.`);
      }),
    );
  }
}
