import * as pulumi from "@pulumi/pulumi";
import { declaredNext } from "../../../components/kit/declared";
import { isMocked } from "../../../components/kit/mocks";
import { childName } from "../../../src/base/names";
import { resourceNameOf, typeOf } from "../../../src/state/record";
import { Children } from "./children";

const TYPE = "gpu-platform:azure:WriteOrder";

/** Registers no outputs, as Pulumi's mocks cannot look a component up once it has. */
class OrderingComponent extends pulumi.ComponentResource {
  protected override registerOutputs(): void {}
}

/** Settles with a resource's step, and unlike its outputs carries no dependency on it. */
const urnOf = (resource: pulumi.Resource) => new Promise<string>((resolve) => void resource.urn.apply(resolve));

/** The SDK expands a dependency on a component into one on each child, unless the component is marked as remote. */
const asWhole = (component: pulumi.Resource) =>
  urnOf(component).then((urn) => new pulumi.ComponentResource(typeOf(urn), resourceNameOf(urn), {}, { urn }, true));

/**
 * Serializes the writes to a cluster, since AKS refuses one while another runs. A chain of dependencies would order
 * them, but `--target-dependents` on one pool would then include every later pool. So creates and updates wait in the
 * program. For deletes, each write is followed by a guard under one shared component, and depends on that component as
 * a whole: the engine orders such a resource after the children that precede it in state, yet does not count it among
 * their dependents.
 */
export class WriteOrder {
  private last = Promise.resolve();
  private readonly guards: Children;
  /** For the `dependsOn` of a resource whose deletion is also a write to the cluster. */
  readonly whole: Promise<pulumi.Resource>;

  /** `parent` must not be a component, or a pool that depends on its cluster would depend on its own guard. */
  constructor({ owner, group }: Children, parent: pulumi.CustomResource, key: string) {
    const name = childName(owner.name, key);
    const component = new OrderingComponent(TYPE, name, {}, { parent, protect: false });
    this.guards = new Children({ ...owner, name, parent: component }, group);
    this.whole = asWhole(component);
  }

  /** For the `dependsOn` of the next write. `check` runs once all earlier writes are done. */
  turn(check?: () => Promise<void>): pulumi.Input<pulumi.Resource> {
    // Resolves to `[]`, which `dependsOn` awaits and then ignores.
    return this.last.then(check).then((): unknown => []) as Promise<pulumi.Resource>;
  }

  /** Makes the next turn wait for this write. */
  add(write: pulumi.Resource): void {
    this.last = Promise.all([this.last, urnOf(write)]).then(() => undefined);
  }

  /** Adds writes with the guard that orders their deletion. `azureName` changes when they are replaced. */
  addGuarded(key: string, writes: readonly pulumi.Input<pulumi.Resource>[], azureName?: string): void {
    this.add(this.guards.guard(writes, key, azureName));
  }

  /**
   * Adds the guard that `destroy` deletes first. It waits for everything declared in the same tick, Kubernetes objects
   * included, and depends on the whole stack. Nothing can depend on it in turn, since no component expands to it.
   */
  addLast(after: readonly pulumi.Resource[]): void {
    let declared = Promise.resolve<pulumi.Resource[]>([]);
    const last = Promise.resolve().then(async () => {
      await Promise.all((await declared).map(urnOf));
      await this.last;
      // Under mocks there is no stack to look up.
      const stack = isMocked() ? undefined : pulumi.runtime.getStackResource();
      return stack ? asWhole(stack) : this.whole;
    });
    this.guards.guard([...after, last], "cluster");
    // Start collecting only after the guard is declared, or it would wait for itself.
    declared = declaredNext();
  }
}
