import * as pulumi from "@pulumi/pulumi";

/**
 * Whether the program runs under `pulumi.runtime.setMocks`, where it must ask no cluster or cloud, and has no hooks.
 * An engine is reached through a gRPC client, and the mocks are none. @internal
 */
export const isMocked = (): boolean => !("getChannel" in (pulumi.runtime.getMonitor() ?? {}));

/** Under mocks, for what only a cloud could tell. @internal */
export const unknownOutput = <T>(): pulumi.Output<T> => pulumi.output(pulumi.unknown) as pulumi.Output<never>;
