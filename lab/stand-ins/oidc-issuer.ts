/** Stands in for an identity provider: the authorization code flow with PKCE, for whoever `claims` names just now. */
import { createHash, createSign, generateKeyPairSync, randomUUID } from "node:crypto";
import type { IncomingMessage, RequestListener } from "node:http";
import { text } from "node:stream/consumers";

const encoded = (content: object) => Buffer.from(JSON.stringify(content)).toString("base64url");

export function oidcIssuer(claims: () => object): RequestListener {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const logins = new Map<string | null, URLSearchParams>();

  async function exchange(request: IncomingMessage, iss: string): Promise<object | undefined> {
    const form = new URLSearchParams(await text(request));
    const login = logins.get(form.get("code"));
    const challenge = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    if (login?.get("code_challenge") !== challenge) return undefined;
    const iat = Math.floor(Date.now() / 1000);
    const content = {
      iss,
      aud: login.get("client_id"),
      nonce: login.get("nonce"),
      sub: "someone",
      iat,
      exp: iat + 3600,
    };
    const signed = `${encoded({ alg: "RS256", kid: "lab" })}.${encoded({ ...content, ...claims() })}`;
    const signature = createSign("sha256").update(signed).sign(privateKey, "base64url");
    return { token_type: "Bearer", access_token: "unused", id_token: `${signed}.${signature}` };
  }

  function answer(request: IncomingMessage, { origin, pathname }: URL): Promise<object | undefined> | object {
    if (pathname === "/token") return exchange(request, origin);
    if (pathname === "/keys") return { keys: [{ ...publicKey.export({ format: "jwk" }), kid: "lab", alg: "RS256" }] };
    return {
      issuer: origin,
      authorization_endpoint: `${origin}/login`,
      token_endpoint: `${origin}/token`,
      jwks_uri: `${origin}/keys`,
      code_challenge_methods_supported: ["S256"],
      id_token_signing_alg_values_supported: ["RS256"],
    };
  }

  return (request, response) => {
    const url = new URL(request.url ?? "", `https://${request.headers.host}`);
    if (url.pathname === "/login") {
      const [code, { searchParams: login }] = [randomUUID(), url];
      logins.set(code, login);
      const back = new URLSearchParams({ code, state: login.get("state") ?? "" }).toString();
      return void response.writeHead(302, { location: `${login.get("redirect_uri")}?${back}` }).end();
    }
    void Promise.resolve(answer(request, url)).then((body) =>
      response.writeHead(body ? 200 : 400, { "content-type": "application/json" }).end(JSON.stringify(body ?? {})),
    );
  };
}
