/** What a printed workload runs, unless the tenant says. */
import type { ManifestRequest } from "./request";

/** It has torchrun and JupyterLab, for amd64 and arm64. */
export const DEFAULT_IMAGE = "nvcr.io/nvidia/pytorch:25.08-py3";

/** Through torch.distributed, since nccl-tests needs MPI, and so a root sshd in each pod. */
const ALL_REDUCE = `import os, time, torch, torch.distributed as dist
torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
dist.init_process_group("nccl")
ranks, rounds = dist.get_world_size(), 20
for mebibytes in (1, 16, 256, 4096):
    data = torch.ones(mebibytes * 2**18, device="cuda")
    dist.all_reduce(data)
    assert bool((data == ranks).all()), "all_reduce gave a wrong sum"
    data.zero_()
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(rounds):
        dist.all_reduce(data)
    torch.cuda.synchronize()
    rate = mebibytes * 2**20 * rounds / (time.perf_counter() - start)
    if dist.get_rank() == 0:
        print(f"{mebibytes} MiB: busbw {rate * 2 * (ranks - 1) / ranks / 1e9:.1f} GB/s", flush=True)
dist.destroy_process_group()
`;

/** On loopback, it is reached only through `kubectl port-forward`. */
const JUPYTER = ["jupyter", "lab", "--ip=127.0.0.1", "--port=8888", "--no-browser", "--allow-root"];

export function commandOf({ kind, image, command = [] }: ManifestRequest): readonly string[] | undefined {
  if (command.length > 0) return command;
  if (kind === "nccl-test") return ["torchrun", "--no-python", "python", "-c", ALL_REDUCE];
  if (kind === "notebook") return JUPYTER;
  if (image !== undefined) return undefined;
  return kind === "deployment" ? ["sleep", "infinity"] : ["nvidia-smi"];
}
