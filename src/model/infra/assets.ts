/** What a plan would make that a change can destroy. Two files' assets show that without a provider's diff. */

export interface Asset {
  /** As the last part of its Pulumi type, such as `Namespace`. */
  readonly type: string;
  readonly name: string;
  /** Which asset it is among its component's, if a rename changes `name`. */
  readonly key?: string;
  readonly role?: AssetRole;
  /** By the platform file's word, the settings whose change replaces it. */
  readonly builtFrom?: Readonly<Record<string, unknown>>;
  /** Set while `replace` names it. */
  readonly isToReplace?: boolean;
  /** It is not deleted with its resource. */
  readonly isRetained?: boolean;
}

/** A cluster, a single node or server, or all the nodes of a pool in one resource. */
export type AssetRole = "cluster" | "machine" | "machineSet";
