// Declares platforms with the package of a built checkout, under Pulumi's mocks, and writes down all that the engine
// would be told. `declareAll` starts it, since it takes over the process's clock and its connections.
import { readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { createRequire } from "node:module";
import net from "node:net";
import { join } from "node:path";
import { mock } from "node:test";
import tls from "node:tls";
import { listen } from "../../../lab/listen";
import { aliasesOf, kindOf, labelOf, shortUrn, urnUnder } from "../urns";
import { answer, INVOKES, kubeconfigOf, NOW, OUTPUTS, SUBSCRIPTION } from "./world";

// The SDK takes a stack trace for each promise.
process.setSourceMapsEnabled(false);
Error.stackTraceLimit = 2;

const { checkout, platforms, recordedUrns, result } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const load = createRequire(join(checkout, "package.json"));
const pulumi = load("@pulumi/pulumi");
const { getMonitor, waitForRPCs } = load("@pulumi/pulumi/runtime/settings");
const { Platform } = load("pulumi-gpu-platform");
const { run } = load("pulumi-gpu-platform/handlers");

const [SIGNATURE, SECRET] = ["4dabf18193072939515e22adb298388d", "1b47061264138c4ac30d75fd1eb44270"];
const mapSecrets = (value, change) =>
  JSON.parse(JSON.stringify(value), (_, it) => (it?.[SIGNATURE] === SECRET ? change(it.value) : it));

const optionsOf = (request) => ({
  protect: request.getProtect(),
  retainOnDelete: request.getRetainondelete(),
  deletedWith: shortUrn(request.getDeletedwith()),
  deleteBeforeReplace: request.getDeletebeforereplacedefined() ? String(request.getDeletebeforereplace()) : "",
  replaceOnChanges: request.getReplaceonchangesList(),
  replaceWith: request.getReplaceWithList().map(shortUrn),
  replacementTrigger: request.getReplacementTrigger()?.toJavaScript(),
  ignoreChanges: request.getIgnorechangesList(),
  additionalSecretOutputs: request.getAdditionalsecretoutputsList(),
  import: request.getImportid(),
  customTimeouts: Object.entries(request.getCustomtimeouts()?.toObject() ?? {}).filter(([, time]) => time),
  hooks: Object.values(request.getHooks()?.toObject() ?? {}).flat(),
});

/** The mocks of one stack. */
class Recorder {
  declared = new Map();

  constructor(recordedUrns) {
    this.recorded = new Set(recordedUrns);
  }

  /** Mocks are shown no options or aliases, and a transformation no dependency that an input implies. A monitor is. */
  listenTo(monitor) {
    const [register, read] = [monitor.registerResource.bind(monitor), monitor.readResource.bind(monitor)];
    const accept = (_, callback) => callback(null, {});
    Object.assign(monitor, {
      // Its own would keep only the last of the parents' types.
      newUrn: (parent, type, name) => `urn:pulumi:golden::golden::${urnUnder(shortUrn(parent), type, name)}`,
      registerResource: (request, callback) => {
        const aliases = request.getAliasesList().map((it) => it.toObject());
        this.note(request, request.getObject(), aliases, optionsOf(request));
        return register(request, callback);
      },
      readResource: (request, callback) => {
        this.note(request, request.getProperties(), [], { read: request.getId() });
        return read(request, callback);
      },
      // The library asks no cluster unless the monitor looks like an engine's.
      getChannel: () => undefined,
      registerErrorHook: accept,
      registerResourceHook: accept,
    });
  }

  call({ token, inputs }) {
    const invoke = INVOKES[token.split(":").at(-1)];
    if (!invoke) throw new Error(`Add ${token} to INVOKES in world.ts.`);
    return invoke(inputs);
  }

  note(request, inputs, aliases, options) {
    const parent = shortUrn(request.getParent());
    const urn = urnUnder(parent, request.getType(), request.getName());
    if (this.declared.has(urn)) throw new Error(`${urn} is declared twice.`);
    this.latest = {
      urn,
      parent,
      aliases: aliasesOf(urn, aliases, parent, this.declared.get(parent)?.aliases ?? []),
      provider: shortUrn(request.getProvider()).replace(/::[^:]*$/, ""),
      options,
      dependencies: request.getDependenciesList().map(shortUrn),
      inputs: mapSecrets(inputs.toJavaScript(), (value) => ({ "<<secret>>": value })),
    };
    this.declared.set(urn, this.latest);
  }

  /** The monitor calls this before it first waits, so it is about the latest resource. */
  async newResource({ inputs }) {
    const { urn, aliases, options } = this.latest;
    // As in state, a resource keeps its ID under an alias.
    const first = [urn, ...aliases].find((it) => this.recorded.has(it)) ?? urn;
    const id = (urn.includes("azure-native:") ? `${SUBSCRIPTION}/` : "") + labelOf(first).replace(" ", "/");
    const plain = mapSecrets(inputs, (value) => value);
    const outputs = { ...OUTPUTS[kindOf(urn)]?.(plain, id) };
    if (kindOf(urn) === "ClusterIdentity") outputs.uid = (await run("check", {}, plain)).inputs.uid;
    for (const key of options.additionalSecretOutputs ?? [])
      if (key in outputs) outputs[key] = pulumi.secret(outputs[key]);
    return { id, state: { ...inputs, ...outputs } };
  }
}

/** `asOutputs` are the paths of the texts to pass as outputs. */
function sourceOf(file, asOutputs) {
  if (!asOutputs) return { file };
  const { spec } = load(join(checkout, "dist/src/file/load")).loadPlatform(file);
  for (const path of asOutputs) {
    const parent = path.slice(0, -1).reduce((it, key) => it[key], spec);
    parent[path.at(-1)] = pulumi.output(parent[path.at(-1)]);
  }
  return { spec };
}

const resolved = (value) => new Promise((resolve) => pulumi.output(value).apply(resolve));

async function declare({ name, file, part, secrets, asOutputs }, outputsOf) {
  const recorder = new Recorder(recordedUrns[name]);
  // As a preview, in which an output that the world lacks shows as unknown.
  await pulumi.runtime.setMocks(recorder, "golden", "golden", true);
  recorder.listenTo(getMonitor());
  const valueOf = (key) => (key.endsWith("Kubeconfig") ? kubeconfigOf(key.replace("Kubeconfig", "")) : `the ${key}`);
  const config = Object.fromEntries(secrets.map((key) => [`golden:${key}`, valueOf(key)]));
  pulumi.runtime.setAllConfig(config, Object.keys(config));
  const { partOutputs, bundles } = new Platform("platform", { ...sourceOf(file, asOutputs), part, outputsOf });
  await waitForRPCs();
  const upgradeSlots = Object.fromEntries(Object.entries(bundles).map(([key, it]) => [key, it.upgradeSlot]));
  return { outputs: await resolved({ partOutputs, upgradeSlots }), resources: [...recorder.declared.values()] };
}

async function main() {
  const [host, port] = (await listen(http.createServer(answer).unref())).split(":");
  // Whatever its address, a request goes to the world. So no input holds this run's port, and nothing leaves loopback.
  const toWorld = () => net.createConnection(Number(port), host);
  // The SDK connects to its own server for hooks, which is on loopback too.
  net.connect = (to, ...rest) => (to.host === host ? net.createConnection(to, ...rest) : toWorld());
  tls.connect = () => {
    const socket = toWorld();
    return socket.once("connect", () => socket.emit("secureConnect"));
  };
  // Earlier releases, from which records are made, connect through Node's agents.
  for (const { Agent } of [http, https]) Agent.prototype.createConnection = toWorld;
  mock.timers.enable({ apis: ["Date"], now: NOW });
  const stacks = {};
  for (const parts of platforms) {
    const outputs = {};
    for (const stack of parts) {
      stacks[stack.name] = await declare(stack, (part) => outputs[part]);
      outputs[stack.part] = stacks[stack.name].outputs.partOutputs;
    }
  }
  writeFileSync(result, JSON.stringify(stacks));
  // The server for hooks would keep the process alive.
  process.exit();
}

void main();
