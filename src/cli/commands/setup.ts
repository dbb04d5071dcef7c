/** `init` and `discover`, whose options come from the clouds. */
import { type Command, Option } from "commander";
import { DISCOVERERS } from "../../../clouds/discoverers";
import { CLOUDS, UNMANAGED_CLUSTER } from "../../../clouds/rules";
import type { Answers } from "../../model/infra/starter";
import type { DiscoverOptions } from "../discover";
import type { InitOptions } from "../init/init";
import { type CloudOption, DISCOVERY_OPTIONS, INIT_OPTIONS } from "../options";
import { listOf } from "./parsers";

function withOptions(command: Command, options: readonly CloudOption[]): Command {
  for (const { flags, description, isList } of options) {
    const option = new Option(flags, description);
    command.addOption(isList ? option.argParser(listOf(String)) : option);
  }
  return command;
}

/** As the command line gives them: the clouds' options beside the command's own. */
type Flat<Options> = Omit<Options, "answers">;

export function addTo(program: Command): void {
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
      const { init, misuseOf } = await import("../init/init.js");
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
      const { discover, misuseOfDiscovery } = await import("../discover.js");
      const options = { on, name, answers: answers as Answers };
      const misuse = misuseOfDiscovery(options);
      if (misuse) command.error(`error: ${misuse}`);
      process.exitCode = await discover(options);
    },
  );
}
