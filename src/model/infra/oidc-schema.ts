import { defaultsOf, withDefault } from "../../schema/defaults";
import { passThrough } from "../../schema/pass-through";
import { listOf, matching, section, text, url } from "../../schema/values";

export const oidc = section({
  issuer: passThrough(url("https")).describe("The issuer's URL, exactly as its tokens give it."),
  clientId: passThrough(text).describe("A public client, whose ID is the tokens' audience."),
  usernameClaim: withDefault(text, "email", "The claim that `user:` members name."),
  groupsClaim: withDefault(text, "groups", "The claim that `group:` members name."),
  scopes: withDefault(
    listOf(matching(/^[^\s,"]+$/, "a scope such as groups")),
    ["email"],
    "The scopes to request, besides `openid`.",
  ),
  ca: matching(
    /^\s*(-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----\s*)+$/,
    "a certificate in PEM form",
  )
    .optional()
    .describe("The certificate of the issuer's private CA."),
}).meta({ id: "OidcSpec" });

export const OIDC_DEFAULTS = defaultsOf(oidc);
