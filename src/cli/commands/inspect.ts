/** The commands that read one platform file, offline. */
import { type Command, Option } from "commander";
import { WORKLOAD_KINDS } from "../../model/workload/schema";
import { platformGraph } from "../../platform/graph";
import { check, type CheckOptions } from "../check";
import { validPlatform } from "../valid-platform";
import type { WorkloadOptions } from "../workload";

export function addTo(program: Command): void {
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
    .option(
      "--gpus <number>",
      "cards, slices or shares for each pod; default: 1, and a whole node for a job on several",
    )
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
    .action(async (file: string, project: string, command: string[], options: WorkloadOptions) => {
      process.exitCode = (await import("../workload.js")).workload(file, project, command, options);
    });

  program
    .command("graph")
    .description("draw a platform file as a Mermaid flowchart")
    .argument("<file>", "the platform file, in YAML or JSON")
    .action((file: string) => void process.stdout.write(platformGraph(validPlatform(file))));
}
