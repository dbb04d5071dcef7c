import type { Secret } from "../spec";

/** A Kubernetes object. A Secret's text is a list of parts, so that it can embed secret values. */
export interface KubeObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly labels?: Record<string, string>;
    readonly annotations?: Record<string, string>;
  };
  readonly spec?: unknown;
  /** For kinds that have their fields at the top. */
  readonly body?: Record<string, unknown>;
  /** Paths that cannot change, so that an edit there replaces the object. */
  readonly immutable?: string[];
  /** Set where the preview of its replacement fails under server-side apply, whose dry run meets the old object. */
  readonly isAppliedClientSide?: boolean;
  /** The names of the same app's objects that come before it. */
  readonly after?: readonly string[];
  /** Its kind's CRD, where a controller installs that only after seeing those objects. */
  readonly lateCrd?: string;
  /** Set for a kind that Kueue's finalizer holds while a queue uses it. `levels` are those of a flavor's topology. */
  readonly heldByKueue?: { readonly levels: readonly string[] };
  /** Set for one that must come after the cluster's pools. */
  readonly afterPools?: {
    /** Its webhook refuses it until the nodes with `selector` all have the label `reportedLabel`. */
    readonly nodes?: { readonly selector: Readonly<Record<string, string>>; readonly reportedLabel: string };
  };
  readonly data?: Record<string, string>;
  readonly textParts?: Record<string, readonly (string | Secret)[]>;
  /** The content of a pull secret. */
  readonly logins?: readonly RegistryCredentials[];
}

export interface RegistryCredentials<Password = Secret> {
  readonly host: string;
  readonly username: string;
  readonly password: Password;
}
