import * as z from "zod";
import { passThrough } from "../../schema/pass-through";
import { listOf, name, named, secret, section, text } from "../../schema/values";

const registry = section({
  username: passThrough(text).describe("The user name."),
  password: secret.describe("The password or token."),
  projects: listOf(name).optional().describe("The projects that get these credentials, and can read it. Default: all."),
}).meta({ id: "RegistrySpec" });

export const registries = named(
  registry,
  z.string().regex(/^[a-z0-9][a-z0-9.-]*(:\d+)?$/, "a registry's host, such as registry.example.com:5000"),
).describe("Credentials for image registries, by host, for projects and for the apps that pull from them.");
