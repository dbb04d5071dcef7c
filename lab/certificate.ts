import { join } from "node:path";
import { run } from "./shell";

/** A certificate for 127.0.0.1 that is its own CA, as tls.crt and tls.key in a folder. */
export async function loopbackCertificate(folder: string): Promise<{ certificateFile: string; keyFile: string }> {
  const [certificateFile, keyFile] = [join(folder, "tls.crt"), join(folder, "tls.key")];
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=lab -addext subjectAltName=IP:127.0.0.1".split(" ");
  await run("openssl", [...request, "-keyout", keyFile, "-out", certificateFile]);
  return { certificateFile, keyFile };
}
