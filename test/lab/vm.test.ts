import assert from "node:assert/strict";
import { removeCrds } from "../support/charts";
import { beta } from "../support/kubectl";
import { lifecycle } from "../support/lifecycle";
import { needsSharedData } from "../support/shared";
import { statusOf } from "../support/review";
import { TestStack } from "../support/stack";

const VM = {
  project: "data",
  cluster: "beta",
  pool: "vms",
  image: "registry.example.com/postgres-vm:1",
  computeUnits: { min: 1, max: 8 },
  ports: { postgres: { port: 5432 } },
  disks: {
    cache: { mountPath: "/cache", size: "1Gi", inMemory: true },
    settings: { mountPath: "/settings", configMap: "settings" },
  },
  initContainers: [{ name: "prepare", image: "registry.example.com/prepare" }],
  migration: true,
  loadTarget: 0.5,
};
const platform = (db = {}) => ({
  clusters: {
    beta: {
      existing: { context: "beta" },
      bundle: "1.0.0",
      neonvm: { watermark: 0.7, scoring: { randomize: false }, computeUnit: { cpus: "500m", memory: "2Gi" } },
      pools: { vms: { nodes: ["b1"], kvm: true, taints: [{ key: "vms" }] } },
    },
  },
  projects: { data: { podSecurity: "privileged", clusters: { beta: {} } } },
  autoscalingVms: { db: { ...VM, ...db } },
});

describe("an autoscaling VM", () => {
  needsSharedData();
  after(() => removeCrds(beta));

  lifecycle(
    () => TestStack.ofPlatform(platform()),
    (life) => {
      const vm = () => beta.get("virtualmachines db -n data");
      const stepsOnVm = async () => (await life.stack.plan()).filter((step) => step.includes(" VirtualMachine "));

      it("has its stack installed in upstream's order, with one owner for each object", async () => {
        const order = [...life.stack.log.matchAll(/Manifest platform\/beta\/(\S+) created/g)].map(([, app]) => app);
        assert.deepEqual(order, [
          "multus",
          "whereabouts",
          "neonvm-image-loader",
          "neonvm",
          "neonvm-controller",
          "neonvm-vxlan-controller",
          "autoscale-scheduler",
          "autoscaler-agent",
        ]);
        const paths = (await life.stack.resources()).flatMap(({ outputs }) => outputs?.paths ?? []);
        assert.deepEqual(paths, [...new Set(paths)]);
      });

      it("has a scheduler with the user's settings, and an agent on its tainted pool", async () => {
        const { data } = await beta.get("configmap scheduler-plugin-config -n kube-system");
        assert.deepEqual(JSON.parse(data["autoscale-enforcer-config.json"]), {
          watermark: 0.7,
          scoring: { scorePeak: 0.8, randomize: false },
        });
        assert.equal((await beta.get("daemonset autoscaler-agent -n kube-system")).status.numberReady, 2);
      });

      it("is open to NeonVM, though its project is isolated", async () =>
        assert.equal((await beta.get("networkpolicy neonvm-db -n data")).spec.ingress.length, 2));

      it("keeps what the agent gave it through a refresh and a change of bounds", async () => {
        const { uid } = (await vm()).metadata;
        await beta.run(
          `patch virtualmachines db -n data --type=merge -p ${JSON.stringify({ spec: { guest: { cpus: { use: "2500m" }, memorySlots: { use: 12 } } } })}`,
        );
        await life.stack.refresh();
        life.stack.declare(platform({ computeUnits: { min: 2, max: 16 } }));
        assert.deepEqual(await stepsOnVm(), ["update VirtualMachine platform/db"]);
        await life.stack.up();
        const { metadata, spec } = await vm();
        assert.deepEqual([metadata.uid, spec.guest.cpus.use, spec.guest.memorySlots.use], [uid, "2500m", 12]);
        assert.deepEqual(JSON.parse(metadata.annotations["autoscaling.neon.tech/bounds"]), {
          min: { cpu: "1", mem: "4Gi" },
          max: { cpu: "8", mem: "32Gi" },
        });
      });

      it("keeps it through a change of bounds without a refresh too", async () => {
        await beta.run(
          `patch virtualmachines db -n data --type=merge -p ${JSON.stringify({ spec: { guest: { cpus: { use: 4 } } } })}`,
        );
        await life.stack.declare(platform({ computeUnits: { min: 2, max: 15 } })).up();
        assert.equal((await vm()).spec.guest.cpus.use, 4);
      });

      it("shows in status by its phase", async () => {
        const { metadata } = (await beta.get("virtualmachines -A")).items[0];
        const inPhase = async (phase) => {
          const patch = `patch virtualmachines ${metadata.name} -n ${metadata.namespace} --type merge -p {"status":{"phase":"${phase}"}}`;
          // Only upstream's CRD has the subresource.
          if ((await beta.try(`${patch} --subresource status`)).code !== 0) await beta.run(patch);
          return (await statusOf(life.stack)).rows;
        };
        const row = (rows) => Object.entries(rows).find(([id]) => id.startsWith("autoscaling-vm/"))[1];
        assert.deepEqual(
          [row(await inPhase("Failed")), row(await inPhase("Running"))],
          ["error Its phase is Failed.", "healthy"],
        );
      });

      it("previews another image as a replacement", async () => {
        life.stack.declare(platform({ image: "registry.example.com/postgres-vm:2" }));
        assert.deepEqual(await stepsOnVm(), ["replace VirtualMachine platform/db"]);
      });

      it("is refused a field that the installed stack does not know", async () => {
        const path = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/targetArchitecture";
        await beta.run(
          `patch crd virtualmachines.vm.neon.tech --type=json -p ${JSON.stringify([{ op: "remove", path }])}`,
        );
        await life.stack
          .declare(platform({ architecture: "arm64" }))
          .fails("preview", /sets spec.targetArchitecture, which the installed NeonVM does not know/);
        life.stack.declare(platform({ computeUnits: { min: 2, max: 15 } }));
      });
    },
  );
});
