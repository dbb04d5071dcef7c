/** Runs a real controller beside one of the lab's clusters, with its CRDs and its webhooks. */
import getPort from "get-port";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { loopbackCertificate } from "../certificate";
import { Daemons } from "../daemons";
import { run } from "../shell";
import { condaTool } from "../tools/conda";
import { goTool, type GoTool } from "../tools/go";

const HOST = "127.0.0.1";

export interface Hook {
  readonly group: string;
  readonly version: string;
  /** In the singular. */
  readonly resource: string;
  readonly selectors?: object;
}

interface Controller {
  readonly tool: GoTool;
  readonly hooks: readonly Hook[];
  /** Its configuration file, but for where it listens. */
  readonly configuration: object;
  /** What comes before its own command line. */
  readonly wrapper?: (folder: string) => string[];
}

function webhooks(name: string, hooks: readonly Hook[], port: number, caBundle: string): object {
  const configuration = (kind: string, verb: string, operations: string[]) => ({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind,
    metadata: { name: `lab-${name}` },
    webhooks: hooks.map(({ group, version, resource, selectors }) => ({
      name: `${resource}.${name}.x-k8s.io`,
      clientConfig: {
        url: `https://${HOST}:${port}/${verb}-${group.replaceAll(".", "-")}-${version}-${resource}`,
        caBundle,
      },
      rules: [{ apiGroups: [group], apiVersions: [version], operations, resources: [`${resource}s`] }],
      ...selectors,
      admissionReviewVersions: ["v1"],
      sideEffects: "None",
    })),
  });
  const items = [
    configuration("MutatingWebhookConfiguration", "mutate", ["CREATE"]),
    configuration("ValidatingWebhookConfiguration", "validate", ["CREATE", "UPDATE"]),
  ];
  return { apiVersion: "v1", kind: "List", items };
}

/** Returns what stops it. Its CRDs stay. */
export async function startController(
  lab: string,
  cluster: string,
  { tool, hooks, configuration, wrapper }: Controller,
): Promise<() => Promise<void>> {
  const [program, kubectlPath] = [await goTool(tool), await condaTool("kubectl")];
  const [folder, kubeconfig] = [join(lab, "clusters", cluster, tool), join(lab, "clusters", cluster, "kubeconfig")];
  const kubectl = (...args: string[]) => run(kubectlPath, ["--kubeconfig", kubeconfig, "--cache-dir", folder, ...args]);
  const file = (name: string, content: object) => (
    writeFileSync(join(folder, name), JSON.stringify(content)),
    join(folder, name)
  );
  mkdirSync(folder, { recursive: true });
  const { certificateFile } = await loopbackCertificate(folder);
  const [port, health] = [await getPort({ host: HOST }), `${HOST}:${await getPort({ host: HOST })}`];
  const config = file("config.json", {
    ...configuration,
    health: { healthProbeBindAddress: health },
    metrics: { bindAddress: "0" },
    webhook: { host: HOST, port, certDir: folder },
    leaderElection: { leaderElect: false },
    internalCertManagement: { enable: false },
  });
  await kubectl("apply", "--server-side", "--force-conflicts", "-f", join(dirname(program), "crds.yaml"));
  const daemons = new Daemons(join(lab, "logs"));
  // kubectl fails on a CRD that has no conditions yet.
  await daemons.until(`The CRDs of ${tool}`, async () =>
    Boolean(await kubectl("wait", "--for=condition=Established", "customresourcedefinitions", "--all")),
  );
  daemons.start(`${cluster}-${tool}`, [
    ...(wrapper?.(folder) ?? []),
    program,
    `--config=${config}`,
    `--kubeconfig=${kubeconfig}`,
  ]);
  await daemons.until(`${tool} on ${cluster}`, async () => (await fetch(`http://${health}/readyz`)).ok);
  const registration = file("webhooks.json", webhooks(tool, hooks, port, readFileSync(certificateFile, "base64")));
  await kubectl("apply", "-f", registration);
  return async () => {
    await kubectl("delete", "-f", registration);
    await daemons.stop();
  };
}
