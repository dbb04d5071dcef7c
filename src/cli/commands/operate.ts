/** The commands that work on a deployed stack. */
import { type Command, Option } from "commander";
import type { AdoptOptions } from "../adopt";
import type { ForgetOptions } from "../forget/forget";
import type { KubeconfigOptions } from "../kubeconfig";
import { misuseOfReport, parseHour, type ReportOptions } from "../report/arguments";
import type { StatusOptions } from "../status/status";
import { listOf, parsedBy } from "./parsers";

export function addTo(program: Command): void {
  program
    .command("status")
    .description("check the health of a stack's clouds and clusters; exits with 3 unless all is healthy")
    .argument("[file]", "the platform file, to find what it declares and the stack lacks")
    .option(
      "-s, --stack <name>",
      "the stack, or those of all the file's parts, as in prod-{part}; default: the selected one",
    )
    .option("--json", "write the result as JSON")
    .option("--tag <key=value>", "only the components with these tags", listOf(String))
    .option("--project <name>", "only this project, and what it uses")
    .action(async (file: string | undefined, options: StatusOptions) => {
      const { status } = await import("../status/status.js");
      process.exitCode = await status(file, options);
    });

  program
    .command("report")
    .description("show capacity and cost by pool, project, organization and label; offline, unless asked for use")
    .argument("<file>", "the platform file, in YAML or JSON")
    .option("-s, --stack <name>", "also what is in use, idle, queued and broken now; with parts, as in prod-{part}")
    .option(
      "--from <day>",
      "also GPU-hours and their cost, from the start of this day or hour in UTC",
      parsedBy(parseHour),
    )
    .option("--to <day>", "until the start of this one", parsedBy(parseHour))
    .option("--prometheus <[cluster=]url>", "default: each cluster's own, through its API server", listOf(String))
    .addOption(new Option("--json", "write the result as JSON").conflicts("csv"))
    .option("--csv", "write a row for each project and pool")
    .option("--html <file>", "write one self-contained page to this file")
    .action(async (file: string, options: ReportOptions, command: Command) => {
      const misuse = misuseOfReport(options);
      if (misuse) command.error(`error: ${misuse}`);
      process.exitCode = await (await import("../report/report.js")).report(file, options);
    });

  program
    .command("kubeconfig")
    .description("write a kubeconfig for all of a project's clusters, with which members log in as themselves")
    .argument("<file>", "the platform file, in YAML or JSON")
    .argument("<project>", "the project's name")
    .option("-s, --stack <name>", "the stack that knows the clusters' addresses; default: the selected one")
    .option("-o, --output <file>", "a new file; default: standard output")
    .action(async (file: string, project: string, options: KubeconfigOptions) => {
      await (await import("../kubeconfig.js")).kubeconfig(file, project, options);
    });

  program
    .command("adopt")
    .description("run `pulumi up`, importing the cloud objects that have the platform's names but are not in its state")
    .option("-s, --stack <name>", "the stack; default: the selected one")
    .option("-y, --yes", "do not ask before changing anything")
    .action(async (options: AdoptOptions) => {
      process.exitCode = (await import("../adopt.js")).adopt(options);
    });

  program
    .command("forget")
    .description("remove a cluster that is gone for good, and its objects, from the state; changes no cluster or cloud")
    .argument("<cluster>", "its name; where two share one, cluster/NAME or virtual-cluster/NAME")
    .option("-s, --stack <name>", "the stack; default: the selected one")
    .option("-y, --yes", "do not ask before changing the state")
    .action(async (cluster: string, options: ForgetOptions) => {
      process.exitCode = await (await import("../forget/forget.js")).forget(cluster, options);
    });
}
