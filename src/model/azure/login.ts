import { parse, stringify } from "yaml";

const AKS_SERVER_ID = "6dae42f8-4368-4678-94ff-3960e28e3630";

/** Arguments for kubelogin that keep the cloud and the tenant of `given`, and nothing that says who logs in. */
export function entraLoginArgs(given: readonly string[], mode: string): string[] {
  const words = given.flatMap((arg) => (arg.startsWith("--") ? arg.split(/=(.*)/s, 2) : arg));
  const kept = ["--environment", "--tenant-id"].flatMap((flag) =>
    words.includes(flag) ? [flag, words[words.indexOf(flag) + 1] ?? ""] : [],
  );
  return ["get-token", "--login", mode, "--server-id", AKS_SERVER_ID, ...kept];
}

/** AKS's kubeconfig for Entra asks for a device code, which would hang a run that nobody watches. */
export function withLoginMode(kubeconfig: string, mode: string): string {
  const config = parse(kubeconfig) as { users: { user: { exec?: { args: string[] } } }[] };
  for (const { user } of config.users) {
    if (user.exec) Object.assign(user.exec, { args: entraLoginArgs(user.exec.args, mode), interactiveMode: "Never" });
  }
  return stringify(config, { version: "1.1", lineWidth: 0 });
}
