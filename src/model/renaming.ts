/** What is renamed in a file keeps its first name wherever running work depends on that. */
import { quote, type Report } from "./problems";
import type { RenamedFrom } from "./spec";

export const formerNames = (renamedFrom: RenamedFrom = []): readonly string[] => [renamedFrom].flat();

export const firstName = (name: string, renamedFrom: RenamedFrom | undefined): string =>
  formerNames(renamedFrom)[0] ?? name;

export function checkRename(name: string, renamedFrom: RenamedFrom | undefined, report: Report): void {
  if (formerNames(renamedFrom).at(-1) === name)
    report.at("renamedFrom").error("This is the present name.", "Give the former one, or remove this.");
}

/** `report` stands at the map that holds them all. */
export function checkFormerNamesAreFree(
  all: readonly { readonly name: string; readonly renamedFrom?: RenamedFrom }[],
  report: Report,
): void {
  const holders = new Map(all.map(({ name }) => [name, name]));
  for (const { name, renamedFrom } of all) {
    for (const former of formerNames(renamedFrom)) {
      const holder = holders.get(former) ?? name;
      holders.set(former, holder);
      if (holder === name) continue;
      report
        .at(name, "renamedFrom")
        .error(`${quote(holder)} goes by the name ${quote(former)} too.`, "Only one can keep what that name holds.");
    }
  }
}
