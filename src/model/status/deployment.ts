/** A stack's state, arranged by component. */
import { componentOf, ownerOf, typeOf, type RecordedComponent, type StoredResource } from "../record";

export class Deployment {
  readonly components: readonly RecordedComponent[];
  private readonly byUrn: ReadonlyMap<string, StoredResource>;
  private readonly children = new Map<string | undefined, StoredResource[]>();

  constructor(readonly resources: readonly StoredResource[]) {
    this.byUrn = new Map(resources.map((it) => [it.urn, it]));
    this.components = resources.flatMap((it) => componentOf(it) ?? []);
    for (const resource of resources) {
      const owner = this.ownerOf(resource.urn);
      if (!this.children.has(owner)) this.children.set(owner, []);
      this.children.get(owner)?.push(resource);
    }
  }

  /** Set where the stack holds one part of a split platform. */
  get part(): string | undefined {
    return this.components.find(({ kind }) => kind === "platform")?.summary.part;
  }

  childrenOf({ urn }: RecordedComponent, type: string): StoredResource[] {
    return (this.children.get(urn) ?? []).filter((it) => typeOf(it.urn) === type);
  }

  /** The URN of the component that made a resource's provider. */
  providerOwnerOf({ provider = "" }: StoredResource): string | undefined {
    return this.ownerOf(provider.slice(0, provider.lastIndexOf("::")));
  }

  private ownerOf(urn: string): string | undefined {
    return ownerOf(urn, (at) => this.byUrn.get(at)?.parent);
  }
}
