/** How kubectl logs a person in to a cluster. Nothing here is a credential. */
import { entraLoginArgs } from "./azure/login";
import type { OidcSpec } from "./spec";

export interface LoginCommand {
  readonly command: string;
  readonly args?: readonly string[];
}

const execOf = (command: string, args: readonly string[], installHint: string) => ({
  exec: {
    apiVersion: "client.authentication.k8s.io/v1beta1",
    command,
    args,
    installHint,
    interactiveMode: "IfAvailable",
  },
});

function oidcLogin({ issuer, clientId, scopes = ["email"], ca }: OidcSpec): object {
  const args = [
    ...["get-token", `--oidc-issuer-url=${issuer}`, `--oidc-client-id=${clientId}`],
    ...scopes.filter((scope) => scope !== "openid").map((scope) => `--oidc-extra-scope=${scope}`),
    ...(ca === undefined ? [] : [`--certificate-authority-data=${Buffer.from(ca).toString("base64")}`]),
  ];
  return execOf("kubectl", ["oidc-login", ...args], "Install the plugin: kubectl krew install oidc-login");
}

/** `admins` is the command by which the stack itself logs in, which shows a cluster to be Entra's. */
export function personalLogin(oidc: OidcSpec | undefined, admins: LoginCommand | undefined): object | undefined {
  if (oidc) return oidcLogin(oidc);
  const args = admins?.args ?? [];
  if (!/kubelogin(\.exe)?$/.test(admins?.command ?? "") || !args.some((arg) => arg.startsWith("--server-id")))
    return undefined;
  return execOf("kubelogin", entraLoginArgs(args, "azurecli"), "Run: az aks install-cli, and az login");
}
