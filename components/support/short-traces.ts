/** The frames at the top of a resource's trace, which the SDK drops itself. */
const SDK_FRAMES = 5;

/**
 * The SDK maps the whole call stack of every resource to its sources, and stores it in state. For a project that is a
 * fifth of both time and size, and all but one frame are ours or Node's. While `declare` runs, only that frame, the
 * program's own, is kept. The traces of errors stay whole.
 * @internal
 */
export function withShortTraces<T>(declare: () => T): T {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- It is put back as it was.
  const format = Error.prepareStackTrace as typeof Error.prepareStackTrace | undefined;
  if (!format) return declare();
  Error.prepareStackTrace = (error, frames): unknown => {
    if (frames[0]?.getFunctionName() !== "callsites") return format(error, frames);
    const caller = frames.findLastIndex((frame) => frame.getFileName() === __filename) + 1;
    return format(error, [...frames.slice(0, SDK_FRAMES), ...frames.slice(caller, caller + 1)]);
  };
  try {
    return declare();
  } finally {
    Error.prepareStackTrace = format;
  }
}
