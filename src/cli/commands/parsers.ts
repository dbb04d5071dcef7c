import { InvalidArgumentError } from "commander";
import { errorMessage } from "../../base/messages";

export const parsedBy =
  <T>(parse: (text: string) => T) =>
  (text: string) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(errorMessage(error));
    }
  };

/** For an option that may be repeated, or hold a list with commas. */
export const listOf =
  <T>(parse: (item: string) => T) =>
  (value: string, earlier: T[] = []) => [
    ...earlier,
    ...value.split(",").flatMap((item) => (item.trim() ? [parsedBy(parse)(item.trim())] : [])),
  ];
