#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { DISCOVERERS } from "../../clouds/discoverers";
import { CLOUDS, UNMANAGED_CLUSTER } from "../../clouds/rules";
import { Failure } from "../base/failure";
import { errorMessage } from "../base/messages";
import type { Answers } from "../model/infra/starter";
import { WORKLOAD_KINDS } from "../model/workload/schema";
import { platformGraph } from "../platform/graph";
import { parseGate } from "../review/gates";
import { adopt, type AdoptOptions } from "./adopt";
import { check, type CheckOptions } from "./check";
import { diff, type DiffOptions } from "./diff";
import type { DiscoverOptions } from "./discover";
import { EXIT } from "./exit-codes";
import type { ForgetOptions } from "./forget/forget";
import type { InitOptions } from "./init/init";
import type { KubeconfigOptions } from "./kubeconfig";
import { type CloudOption, DISCOVERY_OPTIONS, INIT_OPTIONS } from "./options";
import { misuseOfReport, parseHour, type ReportOptions } from "./report/arguments";
import { review, type ReviewOptions } from "./review";
import type { StatusOptions } from "./status/status";
import { validPlatform } from "./valid-platform";
import { workload, type WorkloadOptions } from "./workload";

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

const parsedBy =
  <T>(parse: (text: string) => T) =>
  (text: string) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(errorMessage(error));
    }
  };

/** For an option that may be repeated, or hold a list with commas. */
const listOf =
  <T>(parse: (item: string) => T) =>
  (value: string, earlier: T[] = []) => [
    ...earlier,
    ...value.split(",").flatMap((item) => (item.trim() ? [parsedBy(parse)(item.trim())] : [])),
  ];

const program = new Command("gpu-platform")
  .description("Creates, checks and inspects GPU platforms that are deployed with Pulumi.")
  .showHelpAfterError()
  .exitOverride();

function withOptions(command: Command, options: readonly CloudOption[]): Command {
  for (const { flags, description, isList } of options) {
    const option = new Option(flags, description);
    command.addOption(isList ? option.argParser(listOf(String)) : option);
  }
  return command;
}

/** As the command line gives them: the clouds' options beside the command's own. */
type Flat<Options> = Omit<Options, "answers">;

const initCommand = program
  .command("init")
  .description("write a new Pulumi project with one cluster, one GPU pool and one team; never overwrites a file")
  .argument("[folder]", "where to write it", ".")
  .addOption(
    new Option("--on <where>", `where the cluster is; default: ${UNMANAGED_CLUSTER.cloud}`).choices(
      CLOUDS.map(({ id }) => id),
    ),
  )
  .option("--name <name>", "the platform's name; default: the folder's")
  .option("-s, --stack <name>", "the first stack, which names its platform file", "dev")
  .option("--discover", "write what `discover` finds, in place of the example");
withOptions(initCommand, INIT_OPTIONS).action(
  async (folder: string, { on, name, stack, discover, ...answers }: Flat<InitOptions>, command: Command) => {
    const { init, misuseOf } = await import("./init/init.js");
    const options = { on, name, stack, discover, answers: answers as Answers };
    const misuse = misuseOf(options);
    if (misuse) command.error(`error: ${misuse}`);
    process.exitCode = await init(folder, options);
  },
);

const discoverCommand = program
  .command("discover")
  .description("print the platform file of a running cluster, or of a cloud's regions; only reads")
  .addOption(
    new Option("--on <where>", "what to read; default: what the other options are for").choices(
      Object.keys(DISCOVERERS),
    ),
  )
  .option("--name <name>", "the platform's name; default: the cluster's or the cloud's");
withOptions(discoverCommand, DISCOVERY_OPTIONS).action(
  async ({ on, name, ...answers }: Flat<DiscoverOptions>, command: Command) => {
    const { discover, misuseOfDiscovery } = await import("./discover.js");
    const options = { on, name, answers: answers as Answers };
    const misuse = misuseOfDiscovery(options);
    if (misuse) command.error(`error: ${misuse}`);
    process.exitCode = await discover(options);
  },
);

program
  .command("check")
  .description("check a platform file for errors and warnings, offline")
  .argument("<file>", "the platform file, in YAML or JSON")
  .option("--json", "write the result as JSON")
  .option("--print", "also write the platform with its overlays merged")
  .action((file: string, options: CheckOptions) => {
    process.exitCode = check(file, options);
  });

program
  .command("adopt")
  .description("run `pulumi up`, importing the cloud objects that have the platform's names but are not in its state")
  .option("-s, --stack <name>", "the stack; default: the selected one")
  .option("-y, --yes", "do not ask before changing anything")
  .action((options: AdoptOptions) => {
    process.exitCode = adopt(options);
  });

program
  .command("forget")
  .description("remove a cluster that is gone for good, and its objects, from the state; changes no cluster or cloud")
  .argument("<cluster>", "its name; where two share one, cluster/NAME or virtual-cluster/NAME")
  .option("-s, --stack <name>", "the stack; default: the selected one")
  .option("-y, --yes", "do not ask before changing the state")
  .action(async (cluster: string, options: ForgetOptions) => {
    process.exitCode = await (await import("./forget/forget.js")).forget(cluster, options);
  });

const withReviewOptions = (command: Command) =>
  command
    .option("--json", "write the result as JSON")
    .option(
      "--fail-on <gates>",
      "exit with 3 on any of: data, clusters, pools, access, disruption, changes, gpu-loss=N, cost-rise=N",
      listOf(parseGate),
    )
    .option("--allow <ids>", "exempt these components from --fail-on, such as pool/train/h100", listOf(String));

const diffCommand = program
  .command("diff")
  .description("review a change from two platform files, as Markdown for a pull request; offline")
  .usage("[options] <old> <new> | --base <revision> <file>")
  .argument("<old>", "the platform file before the change; with --base, the file as it is now")
  .argument("[new]", "the platform file after the change")
  .option("--base <revision>", "compare the file with itself in this git revision, such as origin/main");
withReviewOptions(diffCommand).action(
  (first: string, second: string | undefined, options: DiffOptions, command: Command) => {
    if ((second === undefined) === (options.base === undefined))
      command.error("error: give two files, or --base and one");
    process.exitCode = diff(first, second ?? first, options);
  },
);

const reviewCommand = program
  .command("review")
  .description("summarize a preview's effect on GPUs, tenants and cost, as Markdown for a pull request")
  .argument("[preview]", "the output of `pulumi preview --json --show-sames`; default: standard input")
  .option("-s, --stack <name>", "run the preview of this stack")
  .option("--refresh", "with --stack: compare with the live resources, not only with the state");
withReviewOptions(reviewCommand).action(async (file: string | undefined, options: ReviewOptions, command: Command) => {
  if (file !== undefined && options.stack !== undefined) command.error("error: give a preview or --stack, not both");
  if (options.refresh && options.stack === undefined) command.error("error: --refresh needs --stack");
  if (file === undefined && options.stack === undefined && process.stdin.isTTY)
    command.error("error: give a preview, or --stack");
  process.exitCode = await review(file, options);
});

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
    // The other commands start faster without the API clients.
    const { status } = await import("./status/status.js");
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
    process.exitCode = await (await import("./report/report.js")).report(file, options);
  });

program
  .command("kubeconfig")
  .description("write a kubeconfig for all of a project's clusters, with which members log in as themselves")
  .argument("<file>", "the platform file, in YAML or JSON")
  .argument("<project>", "the project's name")
  .option("-s, --stack <name>", "the stack that knows the clusters' addresses; default: the selected one")
  .option("-o, --output <file>", "a new file; default: standard output")
  .action(async (file: string, project: string, options: KubeconfigOptions) => {
    await (await import("./kubeconfig.js")).kubeconfig(file, project, options);
  });

program
  .command("workload")
  .description("print a manifest that a project's quota, queue and policies admit, or say why none would; offline")
  .argument("<file>", "the platform file, in YAML or JSON")
  .argument("<project>", "the project's name")
  .argument("[command...]", "after --: what the container runs; default: the image's own")
  .option("--cluster <name>", "default: the project's only one")
  .option("--pool <name>", "default: the only one that fits")
  .addOption(new Option("--kind <kind>", "what to print").choices(WORKLOAD_KINDS).default("job"))
  .option("--name <name>", "default: the kind")
  .option("--nodes <number>", "a job's pods, or a Deployment's replicas; default: 1, and 2 for nccl-test")
  .option("--gpus <number>", "cards, slices or shares for each pod; default: 1, and a whole node for a job on several")
  .option("--image <image>", "default: NVIDIA's PyTorch image")
  .option("--cpu <quantity>", "CPUs for each pod")
  .option("--memory <quantity>", "memory for each pod, such as 512Gi")
  .option("--slice <profile>", "a MIG profile, such as 1g.10gb")
  .option("--gpu-memory <quantity>", "on a HAMi pool: memory on each card")
  .option("--gpu-cores <percent>", "on a HAMi pool: cores of each card")
  .option("--priority-class <name>", "one of the cluster's")
  .option("--within <label>", "wait until one domain of this topology level has room; default: the tightest that has")
  .option("--racks <number>", "divide a job into this many equal parts, each within one NVLink rack")
  .option("--rdma", "use the pool's fabric; default: only for a job on several nodes")
  .option("--no-rdma", "do without it")
  .option("--json", "write a List as JSON")
  .action((file: string, project: string, command: string[], options: WorkloadOptions) => {
    process.exitCode = workload(file, project, command, options);
  });

program
  .command("graph")
  .description("draw a platform file as a Mermaid flowchart")
  .argument("<file>", "the platform file, in YAML or JSON")
  .action((file: string) => void process.stdout.write(platformGraph(validPlatform(file))));

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.fine : EXIT.usage;
  else if (error instanceof Failure) {
    console.error(error.message);
    process.exitCode = EXIT.problems;
  } else throw error;
});
