/** A hall of simulated nodes under the real Kueue and JobSet, and what its tenants do. */
import assert from "node:assert/strict";
import { parse, parseAllDocuments } from "yaml";
import { startJobSet, startKueue } from "../../lab/kubernetes/kueue";
import { simulatedNode } from "../../lab/kubernetes/nodes";
import { startFabricStandIns } from "../../lab/stand-ins/fabric";
import { planned } from "./bundles";
import { ownCluster } from "./own-cluster";
import { eventually } from "./process";

export const [SPINE, LEAF, POOL, RACK] = [
  "example.com/spine",
  "example.com/leaf",
  "example.com/pool",
  "nvidia.com/gpu.clique",
];

export function hallNode(name, labels) {
  const node = simulatedNode(name);
  return { ...node, metadata: { name, labels: { ...node.metadata.labels, ...labels } } };
}

const group = (pool, leaf, size, labels = {}) =>
  Array.from({ length: size }, (_, index) =>
    hallNode(`${pool}-${leaf}-${index}`, {
      [POOL]: pool,
      [LEAF]: leaf,
      [SPINE]: leaf < "c" ? "left" : "right",
      ...labels,
    }),
  );

/** Both large pools are in all four leaves, and each has one leaf with eight of its nodes. */
export const NODES = [
  ...Object.entries({ a: 4, b: 4, c: 8, d: 4 }).flatMap(([leaf, size]) => group("h100", leaf, size)),
  ...Object.entries({ a: 4, b: 8, c: 4, d: 4 }).flatMap(([leaf, size]) => group("h200", leaf, size)),
  ...group("gb200", "a", 8).map((node, index) =>
    hallNode(node.metadata.name, { ...node.metadata.labels, [RACK]: `rack-${index % 2}` }),
  ),
  ...group("notebooks", "a", 1),
  hallNode("cpu-0", {}),
];

export function trainingHall(settings) {
  const stops = {};
  let isOver = false;
  // Before the cluster's own hook, since stopping a controller takes its webhooks out.
  after(async () => {
    isOver = true;
    for (const stop of Object.values(stops)) await stop();
  });
  const cluster = ownCluster(["hall"], []);
  const hall = {
    cluster,
    /** With the configuration that the bundle gives a cluster with these settings. */
    async startKueue(kueue) {
      await stops.kueue?.();
      const { apps } = planned(
        { racks: { gpu: { model: "GB200", count: 4 }, nvlinkDomain: 4 } },
        { ...settings, kueue },
      );
      stops.kueue = await startKueue(
        cluster.folder,
        "own",
        parse(apps.kueue.chart.values.managerConfig.controllerManagerConfigYaml),
      );
    },
    async start(kueue) {
      await cluster.kubectl.create({ apiVersion: "v1", kind: "List", items: NODES });
      await startFabricStandIns(cluster.plane, () => isOver);
      stops.jobset = await startJobSet(cluster.folder, "own");
      await hall.startKueue(kueue);
    },

    /** As an editor of the project, and nothing more. */
    as: (project) => `--as member --as-group ${project} -n ${project}`,
    apply: (project, ...items) =>
      cluster.kubectl.run(`apply ${hall.as(project)} -f -`, { apiVersion: "v1", kind: "List", items }),
    async printed(stack, project, options) {
      const { code, stdout, output } = await stack.cli(
        "workload",
        "platform.yaml",
        project,
        ...options.split(" "),
        "--",
        "sleep",
        "infinity",
      ).done;
      assert.equal(code, 0, output);
      return parseAllDocuments(stdout).map((document) => document.toJS());
    },
    async pods(project, name) {
      const selector = name ? ` -l app.kubernetes.io/name=${name}` : "";
      return (await cluster.kubectl.get(`pods -n ${project}${selector}`)).items.filter(
        ({ metadata }) => !metadata.deletionTimestamp,
      );
    },
    /** What Kueue says of a project's work. */
    async conditions(project, name = "") {
      const { items } = await cluster.kubectl.get(`workloads -n ${project}`);
      const own = items.filter(({ metadata }) => metadata.ownerReferences?.[0].name.startsWith(name));
      return own
        .flatMap(({ status }) => status?.conditions ?? [])
        .map(({ type, status, reason, message }) => `${type}=${status} ${reason}: ${message}`)
        .join("\n");
    },
    /** Waits for this many running pods, and returns their nodes' labels. */
    runs: (project, name, pods) =>
      eventually(async () => {
        const running = (await hall.pods(project, name)).filter(({ status }) => status.phase === "Running");
        if (running.length !== pods)
          assert.fail(`${running.length} of ${pods} run.\n${await hall.conditions(project, name)}`);
        const { items } = await cluster.kubectl.get("nodes");
        return running.map(({ spec }) => items.find(({ metadata }) => metadata.name === spec.nodeName).metadata.labels);
      }),
    async waits(project, name, reason) {
      // A condition has only the reasons of the flavors that were tried last.
      const events = async () =>
        (await cluster.kubectl.get(`events -n ${project}`)).items.filter(({ involvedObject }) =>
          involvedObject.name.includes(`-${name}-`),
        );
      await eventually(async () =>
        assert.match(
          [await hall.conditions(project, name), ...(await events()).map(({ message }) => message)].join("\n"),
          reason,
        ),
      );
      await eventually(async () =>
        assert.deepEqual(
          (await hall.pods(project, name)).filter(({ spec }) => spec.nodeName),
          [],
        ),
      );
    },
    async clear(...projects) {
      for (const project of projects)
        await cluster.kubectl.run(
          `delete jobsets,jobs,deployments,services,computedomains,pods,events --all -n ${project}`,
        );
      for (const project of projects)
        await eventually(async () => assert.deepEqual(await cluster.kubectl.names(`workloads,pods -n ${project}`), []));
    },
  };
  return hall;
}

export const distinct = (nodes, label) => [...new Set(nodes.map((labels) => labels[label]))].sort();
