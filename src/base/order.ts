/** Each name after those that it needs. If some need each other, `cycle` names the first such chain, and one link is ignored. */
export function dependencyOrder(
  names: readonly string[],
  needsOf: (name: string) => Iterable<string>,
): { order: string[]; cycle?: string[] } {
  const done = new Set<string>();
  let cycle: string[] | undefined;
  const visit = (name: string, chain: readonly string[]): void => {
    if (chain.includes(name)) cycle ??= [...chain.slice(chain.indexOf(name)), name];
    if (chain.includes(name) || done.has(name)) return;
    for (const need of needsOf(name)) visit(need, [...chain, name]);
    done.add(name);
  };
  for (const name of names) visit(name, []);
  return { order: [...done], cycle };
}
