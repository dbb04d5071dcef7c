import * as pulumi from "@pulumi/pulumi";

/**
 * Whether the program runs under `pulumi.runtime.setMocks`, where it must ask no cluster or cloud, and has no hooks.
 * An engine is reached through a gRPC client, and the mocks are none. @internal
 */
export const isMocked = (): boolean => !("getChannel" in (pulumi.runtime.getMonitor() ?? {}));

/** As a preview has for what is not known yet. @internal */
export const unknownOutput = <T>(): pulumi.Output<T> => pulumi.output(pulumi.unknown) as pulumi.Output<never>;

/** For an output that the program computes with: a mock that only repeats its inputs leaves it undefined. @internal */
export const orUnknown = <T>(output: pulumi.Output<T>): pulumi.Output<T> =>
  isMocked()
    ? output.apply((value) => (value === undefined ? unknownOutput<T>() : pulumi.output(value)) as pulumi.Output<T>)
    : output;
