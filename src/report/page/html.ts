/** Markup in which every interpolated text is escaped, unless it is markup itself. */

export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | undefined | false | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (typeof content === "object") return content.map(markupOf).join("");
  return content === undefined || content === false
    ? ""
    : String(content).replace(/[&<>"']/g, (it) => `&#${it.charCodeAt(0)};`);
}

export const markup = (parts: TemplateStringsArray, ...contents: readonly Content[]): Html =>
  new Html(parts.map((part, index) => part + markupOf(contents[index])).join(""));
