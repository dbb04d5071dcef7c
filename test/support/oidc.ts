import { chmodSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { oidcIssuer } from "../../lab/stand-ins/oidc-issuer";
import { goTool } from "../../lab/tools/go";
import { folderWith } from "./files";
import { Kubectl } from "./kubectl";
import { lab } from "./lab";
import { serveWithPrivateCa } from "./tls";

/** An issuer on loopback: a cluster's `oidc`, and people who log in there with the real kubectl plugin. */
export async function startIssuer() {
  let claims;
  const { url, caFile } = await serveWithPrivateCa(oidcIssuer(() => claims));
  const plugins = dirname(await goTool("kubectl-oidc_login"));
  return {
    oidc: { issuer: url, clientId: "kubernetes", ca: readFileSync(caFile, "utf8") },
    /** The next to log in, in a home of their own, with a browser that only follows the redirects. */
    person(kubeconfig, theirs) {
      claims = theirs;
      const HOME = folderWith({ "xdg-open": `#!/bin/sh\nexec "${process.execPath}" -e 'fetch(process.argv[1])' "$1"` });
      const BROWSER = join(HOME, "xdg-open");
      chmodSync(BROWSER, 0o755);
      const PATH = [HOME, plugins, lab.env.PATH].join(delimiter);
      return Kubectl.with(kubeconfig, { HOME, KUBECACHEDIR: HOME, PATH, BROWSER, NODE_EXTRA_CA_CERTS: caFile });
    },
  };
}
