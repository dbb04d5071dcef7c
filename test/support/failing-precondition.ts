/** Prints the resources of a program whose precondition fails. It needs its own process, as the SDK never recovers. */
import { setTimeout } from "node:timers/promises";
import { Failure } from "../../src/base/failure";
import { declared } from "./mocks";
import { declareAfterCheck } from "./precondition";

void declared(
  (resources) => {
    // Keep running after the error, so that a resource that was registered anyway is printed.
    process.on("unhandledRejection", (error) => {
      console.error(error);
      process.exitCode = 1;
    });
    process.on("exit", () => console.log([...resources.keys()].join("\n")));
    declareAfterCheck(async () => {
      await setTimeout(200);
      throw new Failure("the check failed");
    });
  },
  {},
  { preview: false, isLive: true },
);
