import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { loopbackCertificate } from "../../lab/certificate";
import { listen } from "../../lab/listen";
import { folderWith } from "./files";

/** An HTTPS server on loopback under a CA of its own. */
export async function serveWithPrivateCa(listener) {
  const { certificateFile: caFile, keyFile } = await loopbackCertificate(folderWith());
  const server = createServer({ key: readFileSync(keyFile), cert: readFileSync(caFile) }, listener);
  return { url: `https://${await listen(server.unref())}`, caFile };
}
