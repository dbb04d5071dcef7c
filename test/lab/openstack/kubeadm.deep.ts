import assert from "node:assert/strict";
import { merge } from "../../../src/base/data";
import { installed } from "../../support/charts";
import { eventsDuring, kubectlOf, needsKubernetesImages, platformWith, PROGRAM } from "../../support/kubeadm";
import { pod } from "../../support/kubectl";
import { lifecycle } from "../../support/lifecycle";
import {
  admin,
  adminAuth,
  assertGuardedFirst,
  cloudNow,
  neutron,
  serverIds,
  serverName,
} from "../../support/openstack";
import { TestStack } from "../../support/stack";
import { startIssuer } from "../../support/oidc";
import { reviewOf, reviewThenUp, statusOf } from "../../support/review";

const CONTROL = [0, 1, 2].map((place) => serverName("test-train-control", place));
const WHOLE = [0, 1].map((place) => serverName("test-train-whole", place));
const SLICES = serverName("test-train-slices", 0);

describe("a cluster of three control-plane nodes and two GPU pools on OpenStack", () => {
  needsKubernetesImages();
  let issuer;
  let spec = {
    ...platformWith({
      bundle: "1.0.0",
      controlPlane: { flavor: "cpu.medium", antiAffinity: "hard" },
      etcdBackup: { bucket: "snapshots", accessKey: { secret: "s3" }, secretKey: { secret: "s3" } },
      pools: {
        whole: {
          flavor: "gpu.small",
          size: 2,
          drainTimeout: "5s",
          labels: { "node-role.kubernetes.io/gpu": "", team: "a" },
        },
        slices: { flavor: "gpu.small", size: 1, sharing: { mig: { "1g.10gb": 7 } } },
      },
    }),
    projects: {
      speech: { members: { admins: ["group:speech"] }, clusters: { train: {} } },
      vision: {
        members: { editors: ["group:vision"] },
        serviceAccounts: { ci: { role: "editor" } },
        clusters: { train: { "nvidia.com/gpu": 1, "nvidia.com/mig-1g.10gb": 1 } },
      },
    },
  };

  lifecycle(
    async () => {
      issuer = await startIssuer();
      spec = merge(spec, { clusters: { train: { oidc: issuer.oidc } } });
      const stack = await TestStack.ofPlatform(spec, PROGRAM);
      await stack.setSecret("s3", "s3-key");
      const plan = await stack.plan();
      const created = (type) =>
        plan.filter((step) => step.startsWith(`create ${type} `)).map((step) => step.split("/").at(-1));
      assert.equal(created("Instance").length, 6);
      assert.deepEqual(created("Release"), [
        "cilium",
        "gpu-operator",
        "metrics-server",
        "openstack-cinder-csi",
        "openstack-cloud-controller-manager",
      ]);
      return stack;
    },
    (life) => {
      const withCluster = (settings) => merge(spec, { clusters: { train: settings } });
      const change = (settings) => life.stack.declare((spec = withCluster(settings)));
      let kubectl, busy;
      const cloudConfig = async () =>
        atob((await kubectl.get("secret cloud-config -n kube-system")).data["cloud.conf"]);

      it("has the login checked before any object would be deleted", async () =>
        assertGuardedFirst(await life.stack.resources()));

      it("has its nodes with their pools' labels, and runs a project's pods on them", async () => {
        kubectl = await kubectlOf(life.stack);
        assert.deepEqual((await kubectl.names("nodes")).sort(), [...CONTROL, ...WHOLE, SLICES].sort());
        assert.deepEqual((await kubectl.names("nodes -l node-role.kubernetes.io/gpu,team=a")).sort(), WHOLE.toSorted());
        const inProject = (name, resource) => ({
          ...pod(name, { [resource]: 1 }),
          metadata: { name, namespace: "vision", labels: { job: name } },
        });
        assert.equal(await kubectl.place(inProject("slice", "nvidia.com/mig-1g.10gb")), SLICES);
        busy = await kubectl.place(inProject("train", "nvidia.com/gpu"));
        assert.ok(WHOLE.includes(busy));
        assert.deepEqual(
          await kubectl.names("secrets -n kube-system --field-selector type=bootstrap.kubernetes.io/token"),
          [],
        );
      });

      it("lets a person in as themselves, with their group's rights in their project and none in another", async () => {
        const { code, stdout: kubeconfig, output } = await life.stack.command("kubeconfig", "platform.yaml", "vision");
        assert.equal(code, 0, output);
        assert.doesNotMatch(kubeconfig, /client-key|client-certificate|token:|password/);
        const member = issuer.person(kubeconfig, { email: "member@example.com", groups: ["vision"] });
        assert.match(await member.run("auth whoami"), /member@example.com/);
        assert.deepEqual(await member.names("pods"), ["slice", "train"]);
        await member.run("create configmap mine");
        for (const elsewhere of ["pods -n speech", "secrets -n kube-system", "nodes"])
          await member.refuses(`get ${elsewhere}`, /Forbidden/);
        const impostor = issuer.person(kubeconfig, { email: "other@example.com", groups: ["system:masters"] });
        await impostor.refuses("get --raw /api/v1/nodes", /Unauthorized|must be logged in/);
      });

      it("is behind a load balancer that admits the allowed ranges and its own nodes", async () => {
        const [[listener], [router], [floating]] = [
          await admin().list("Octavia", "/lbaas/listeners"),
          await neutron("routers"),
          await neutron("floatingips"),
        ];
        const gateway = `${router.external_gateway_info.external_fixed_ips[0].ip_address}/32`;
        assert.deepEqual(listener.allowed_cidrs.sort(), ["10.10.0.0/24", "198.51.100.0/24", gateway]);
        assert.equal((await admin().list("Octavia", `/lbaas/pools/${listener.default_pool_id}/members`)).length, 3);
        assert.equal(
          (await installed(kubectl, "cilium", "kube-system")).values.k8sServiceHost,
          floating.floating_ip_address,
        );
      });

      it("has that load balancer checked by status", async () => {
        assert.doesNotMatch((await statusOf(life.stack)).rows["cluster/train"], /Load balancer|Octavia/);
      });

      it("gives its cloud controller a credential of its own, and keeps all keys out of state and log", async () => {
        const [, id, secret] = /credential-id = "(.*)"\n.*credential-secret = "(.*)"/.exec(await cloudConfig());
        const [user] = await admin().list("Keystone", "/users", { name: "test-train-nodes.cloud" });
        assert.ok(await admin().find("Keystone", `/users/${user.id}/application_credentials/${id}`));
        const readable = JSON.stringify(await life.stack.resources()) + life.stack.log;
        for (const text of [
          secret,
          adminAuth().password,
          "PRIVATE KEY",
          "client-key-data",
          btoa("#cloud-config\n").slice(0, 16),
        ])
          assert.ok(!readable.includes(text), text);
        assert.equal((await kubectl.get("cronjob etcd-backup -n kube-system")).spec.concurrencyPolicy, "Forbid");
      });

      it("replaces nothing for rotated credentials, edited tags and labels, and a further pool", async () => {
        const before = [await serverIds(), await cloudConfig(), (await life.stack.outputs()).kubeconfig];
        const pools = { cpu: { flavor: "cpu.medium", size: 1 }, whole: { tags: { cost: "a" }, labels: { team: "b" } } };
        change({ credentials: { rotation: "1" }, tags: { owner: "ml" }, pools, deletionProtection: true });
        assert.deepEqual(
          (await life.stack.plan()).filter((step) => /^(replace|delete)/.test(step)),
          [],
        );
        await life.stack.up();
        const { [serverName("test-train-cpu", 0)]: added, ...kept } = await serverIds();
        assert.deepEqual(kept, before[0]);
        assert.notEqual(await cloudConfig(), before[1]);
        assert.notEqual((await life.stack.outputs()).kubeconfig, before[2]);
        assert.equal((await kubectl.names("nodes -l team=b")).length, 2);
      });

      it("refuses a skipped minor, a downgrade and another pod range at preview", async () => {
        const bundles = { "1.0.0": { basedOn: "1.0.0", kubernetes: ["1.34", "1.36"] } };
        await life.stack
          .declare({ ...withCluster({ version: "1.36.0" }), bundles })
          .fails("preview", /would skip a minor. Upgrade to 1.35 first/);
        await life.stack.declare(withCluster({ version: "1.34.2" })).fails("preview", /there is no downgrade/);
        await life.stack.declare(withCluster({ podCidr: "100.80.0.0/16" })).fails("preview", /podCidr cannot change/);
      });

      it("upgrades its control plane one node at a time, and stops at a drain that a budget blocks", async () => {
        await kubectl.run("create poddisruptionbudget train -n vision --selector job=train --min-available 1");
        const before = await serverIds();
        change({
          version: "1.35.0",
          pools: { cpu: { size: 0 }, slices: { version: "1.34.3" } },
        });
        assert.ok(life.stack.deployed, "diff is compared with the review");
        const [{ ids }] = (await reviewOf(life.stack, "--fail-on", "pools")).tripped;
        assert.deepEqual(ids, ["pool/train/whole"]);
        const events = await eventsDuring(() =>
          life.stack.fails("up", new RegExp(`node ${busy} still runs vision/train \\(held by a disruption budget\\)`)),
        );
        const steps = ["cordoned", "left-etcd", "removed", "deleted", "joined"];
        assert.deepEqual(
          events.slice(0, 15),
          CONTROL.flatMap((name) => steps.map((step) => `${step} ${name}`)),
        );
        assert.equal((await serverIds())[busy], before[busy]);
        assert.ok(!(await kubectl.get(`node ${busy}`)).spec.unschedulable);
        assert.equal((await kubectl.get(`node ${CONTROL[0]}`)).status.nodeInfo.kubeletVersion, "v1.35.0");
        assert.match(
          await kubectl.run("auth can-i get nodes --subresource proxy --as kube-apiserver-kubelet-client"),
          /yes/,
        );
      });

      it("goes on with the pools once the budget allows it", async () => {
        await kubectl.run("delete poddisruptionbudget train -n vision");
        const before = await serverIds();
        const events = await eventsDuring(() => life.stack.up());
        const rolled = WHOLE.slice(WHOLE.indexOf(busy));
        assert.deepEqual(
          events.filter((event) => !event.includes("-cpu-")),
          rolled.flatMap((name) => ["cordoned", "removed", "deleted", "joined"].map((step) => `${step} ${name}`)),
        );
        assert.deepEqual(await kubectl.names("pods -n vision"), ["slice"]);
        assert.equal((await serverIds())[SLICES], before[SLICES]);
      });

      it("rebuilds exactly the node under replace, once", async () => {
        const { [WHOLE[0]]: old, ...others } = await serverIds();
        const { destructive, disruptive } = await reviewThenUp(change({ pools: { whole: { replace: [WHOLE[0]] } } }));
        assert.deepEqual(
          destructive.map(({ id }) => id),
          ["pool/train/whole"],
        );
        assert.match(disruptive[0].effect, new RegExp(`runs on ${WHOLE[0]} ends`));
        const { [WHOLE[0]]: rebuilt, ...kept } = await serverIds();
        assert.deepEqual(
          [kept, rebuilt === old, (await kubectl.names("nodes")).includes(WHOLE[0])],
          [others, false, true],
        );
        await life.stack.up("--expect-no-changes");
      });

      it("is not rebuilt again when the name goes, nor when its pool is renamed", async () => {
        const before = await serverIds();
        const { whole, ...pools } = spec.clusters.train.pools;
        pools.full = { ...whole, replace: [], renamedFrom: "whole", maintenance: [WHOLE[1]] };
        spec = { ...spec, clusters: { train: { ...spec.clusters.train, pools } } };
        assert.deepEqual(await eventsDuring(() => life.stack.declare(spec).up()), [`cordoned ${WHOLE[1]}`]);
        assert.deepEqual(await serverIds(), before);
      });

      it("keeps its servers through a destroy while it is protected", async () => {
        const before = await serverIds();
        await life.stack.fails("destroy", /protected/);
        assert.deepEqual(await serverIds(), before);
        await change({ deletionProtection: false }).up();
      });

      it("has a Service's load balancer, which destroy must clear away", async () => {
        const [[subnet], [external]] = [
          await neutron("subnets", { name: "test-core" }),
          await neutron("networks", { name: "public" }),
        ];
        const made = { name: "kube_service_test-train-nodes_vision_web", vip_subnet_id: subnet.id };
        const { loadbalancer } = await admin().request("Octavia", "POST", "/lbaas/loadbalancers", {
          loadbalancer: made,
        });
        const description = "Floating IP for Kubernetes external service vision/web from cluster test-train-nodes";
        await admin().request("Neutron", "POST", "/floatingips", {
          floatingip: { floating_network_id: external.id, port_id: loadbalancer.vip_port_id, description },
        });
        assert.equal(
          (await installed(kubectl, "openstack-cloud-controller-manager", "kube-system")).values.cluster.name,
          "test-train-nodes",
        );
      });
    },
    cloudNow,
  );
});
