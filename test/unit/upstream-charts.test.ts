import Ajv from "ajv";
import assert from "node:assert/strict";
import { parse, parseAllDocuments } from "yaml";
import { referenceCrds, referenceFile } from "../../lab/upstream";
import { isMap, mapValues, merge, valueAt } from "../../src/base/data";
import { DRA_DRIVER } from "../../src/model/bundle/apps/dra-driver";
import { JOB_OPERATORS } from "../../src/model/bundle/apps/job-operators";
import { everyApp } from "../support/bundles";
import { needsSharedData } from "../support/shared";

const NFD = "node-feature-discovery";
const MIRROR = "mirror.example.com/cache";
const yamlOf = (app, path) => parse(referenceFile(app, path), { uniqueKeys: false });
const withoutUndefined = (values) => JSON.parse(JSON.stringify(values));

/** Keys that upstream's values file shows only in a comment. */
const COMMENTED = {
  "openstack-cinder-csi": { secret: { name: "" } },
  admiralty: { imagePullSecretName: "" },
  "local-path-provisioner": { storageClass: { provisionerName: "" } },
};
/** Keys that only upstream's templates show. */
const UNLISTED = {
  "gpu-operator": { dcgm: { imagePullSecrets: [] }, dcgmExporter: { imagePullSecrets: [] } },
  metallb: { speaker: { updateStrategy: { rollingUpdate: {} } } },
  cilium: { affinity: { nodeAffinity: {} } },
};

/** Values that packaging changes. */
const PUBLISHED = {
  kueue: { controllerManager: { manager: { image: { repository: "registry.k8s.io/kueue/kueue" } } } },
  jobset: { image: { repository: "registry.k8s.io/jobset/jobset" } },
};
/** Those whose data is only in `upstream-added`, which may be missing. */
const ADDED = [
  "keda",
  "kueue",
  "metallb",
  "network-operator",
  "snapshot-controller",
  "nvsentinel",
  "local-path-provisioner",
  "ascend-mindcluster",
  "trivy-operator",
  "vpa",
  ...JOB_OPERATORS,
  DRA_DRIVER,
];
const hasValues = (app) => referenceFile(app, "values.yaml") !== undefined;

function defaultsOf(app) {
  const values = merge(yamlOf(app, "values.yaml"), COMMENTED[app] ?? UNLISTED[app] ?? PUBLISHED[app]);
  if (app === "nvsentinel")
    for (const part of [
      "labeler",
      "gpu-health-monitor",
      "syslog-health-monitor",
      "metadata-collector",
      "fault-quarantine",
    ])
      values[part] = yamlOf(app, `charts/${part}/values.yaml`);
  if (!values[NFD]) return values;
  const subchart = `charts/${NFD}/values.yaml`;
  return {
    ...values,
    [NFD]: merge(yamlOf(referenceFile(app, subchart) ? app : "gpu-operator", subchart), values[NFD]),
  };
}

/** An empty or null default leaves the keys below it to the user. */
function unknownKeys(values, defaults, path = []) {
  // Upstream's data lacks this subchart's own values.
  if (path[0] === "local-csi-driver") return [];
  if (!isMap(values) || defaults === null || (isMap(defaults) && Object.keys(defaults).length === 0)) return [];
  return Object.entries(values).flatMap(([key, value]) =>
    isMap(defaults) && key in defaults ? unknownKeys(value, defaults[key], [...path, key]) : [[...path, key].join(".")],
  );
}

function leaves(data, path = []) {
  return typeof data === "object" && data
    ? Object.entries(data).flatMap(([key, value]) => leaves(value, [...path, key]))
    : [[path.join("."), data]];
}

function specSchemaOf(app, apiVersion, kind) {
  const crds = referenceCrds(app)
    .filter((text) => text.includes(` kind: ${kind}\n`))
    .flatMap((text) => parseAllDocuments(text).map((it) => it.toJS()));
  const { spec } = crds.find((it) => it?.spec.names.kind === kind) ?? {};
  return spec?.versions.find(({ name }) => `${spec.group}/${name}` === apiVersion).schema.openAPIV3Schema.properties
    .spec;
}

/** The API server refuses a field that a schema does not list. */
function closed(schema) {
  const { properties, items } = schema;
  if (items) return { ...schema, items: closed(items) };
  return properties ? { ...schema, properties: mapValues(properties, closed), additionalProperties: false } : schema;
}

/** Go's patterns may carry a flag inside. */
const goPattern = (pattern, flags) =>
  new RegExp(pattern.replace("(?i)", ""), pattern.includes("(?i)") ? `${flags}i` : flags);

function checkedCharts(platform) {
  const apps = everyApp(platform).flatMap(({ declared, clusterGpus }) =>
    declared.apps.map((app) => ({ ...app, clusterGpus })),
  );
  return apps
    .filter(({ name, chart }) => chart && hasValues(name))
    .map(({ name, chart, clusterGpus }) => ({
      name,
      chart,
      clusterGpus,
      values: withoutUndefined(chart.values),
      defaults: defaultsOf(name),
    }));
}

describe("the shipped bundles against upstream's charts", () => {
  needsSharedData();
  let plain, mirrored;
  const registries = { "mirror.example.com": { username: "robot", password: { secret: "registry" } } };
  before(() => ([plain, mirrored] = [checkedCharts(), checkedCharts({ mirror: `https://${MIRROR}`, registries })]));

  it("names the repository, chart and version that upstream publishes", () => {
    assert.equal(new Set(plain.map(({ name }) => name)).size, 15 + ADDED.filter(hasValues).length);
    for (const { name, chart } of plain) {
      const source = referenceFile(name, "SOURCE.txt");
      if (name !== "ascend-mindcluster")
        assert.equal(/(?:Chart repository: |Chart: +(?=oci:))(\S+?)(\/|\/\w+,)?\s/.exec(source)[1], chart.repository);
      assert.equal(yamlOf(name, "Chart.yaml").name, chart.chart);
      assert.ok(new RegExp(`^Chart.* ${chart.version}(\\s|$)`, "m").test(source), name);
    }
  });

  it("passes only keys that the values files have", () => {
    for (const { name, values, defaults } of [...plain, ...mirrored])
      assert.deepEqual(unknownKeys(values, defaults), [], name);
  });

  it("would notice a misspelt key", () => {
    assert.deepEqual(unknownKeys({ mig: { stratgy: "mixed" } }, defaultsOf("gpu-operator")), ["mig.stratgy"]);
  });

  it("is valid under every values schema", () => {
    const validators = new Map();
    const check = (app, path, values) => {
      const schema = referenceFile(app, path);
      if (!schema) return;
      if (!validators.has(schema))
        validators.set(
          schema,
          new Ajv({ strict: false, validateFormats: false }).compile({ ...JSON.parse(schema), $schema: undefined }),
        );
      assert.ok(validators.get(schema)(values), `${app}: ${JSON.stringify(validators.get(schema).errors)}`);
    };
    for (const { name, values, defaults } of [...plain, ...mirrored]) {
      const all = merge(defaults, values);
      check(name, "values.schema.json", all);
      check(name, `charts/${NFD}/values.schema.json`, all[NFD]);
    }
    assert.ok(validators.size >= 5);
  });

  it("declares objects that their apps' CRDs accept, with no unknown field", () => {
    const checked = new Set();
    for (const { name, objects } of everyApp().flatMap(({ declared }) => declared.apps)) {
      for (const { apiVersion, kind, spec } of objects) {
        const schema = specSchemaOf(name, apiVersion, kind);
        if (!schema || !spec) continue;
        const validate = new Ajv({ strict: false, validateFormats: false, code: { regExp: goPattern } }).compile(
          closed(schema),
        );
        assert.ok(validate(withoutUndefined(spec)), `${kind}: ${JSON.stringify(validate.errors)}`);
        checked.add(kind);
      }
    }
    const kinds = {
      velero: "Schedule",
      metallb: "IPAddressPool",
      "network-operator": "NicNodePolicy",
      kueue: "Topology",
      "kubeflow-trainer": "ClusterTrainingRuntime",
    };
    for (const [app, kind] of Object.entries(kinds)) assert.ok(checked.has(kind) || !hasValues(app), kind);
  });

  it("gives Kueue its chart's own configuration, but for three settings", function () {
    if (!hasValues("kueue")) this.skip();
    const { values, defaults } = plain.find(({ name }) => name === "kueue");
    const [ours, theirs] = [values, defaults].map((it) => parse(it.managerConfig.controllerManagerConfigYaml));
    for (const { integrations } of [ours, theirs]) integrations.frameworks.sort();
    const { managedJobsNamespaceSelector, waitForPodsReady, resources } = ours;
    assert.deepEqual(ours, { ...theirs, managedJobsNamespaceSelector, waitForPodsReady, resources });
  });

  it("lets every DaemonSet that serves pool nodes tolerate all their taints", () => {
    const amd = [
      "devicePlugin.devicePluginTolerations",
      "devicePlugin.nodeLabellerTolerations",
      "metricsExporter.tolerations",
    ];
    const daemonSets = {
      "gpu-operator": ["daemonsets.tolerations", `${NFD}.worker.tolerations`],
      "amd-gpu-operator": [`${NFD}.worker.tolerations`, ...amd.map((path) => `deviceConfig.spec.${path}`)],
      hami: ["devicePlugin.tolerations"],
      metallb: ["speaker.tolerations"],
      "local-path-provisioner": ["configmap.helperPod.tolerations"],
      [DRA_DRIVER]: ["kubeletPlugin.tolerations"],
      "network-operator": [`${NFD}.worker.tolerations`],
      velero: ["nodeAgent.tolerations"],
      cilium: ["tolerations", "envoy.tolerations"],
      "openstack-cinder-csi": ["csi.plugin.nodePlugin.tolerations"],
    };
    const tolerates = (taint) => (it) =>
      (it.effect ?? taint.effect) === taint.effect &&
      (it.key ?? taint.key) === taint.key &&
      (it.operator === "Exists" || it.value === taint.value);
    for (const [app, paths] of Object.entries(daemonSets).filter(([app]) => hasValues(app))) {
      const { values, defaults, clusterGpus } = plain.find(({ name }) => name === app);
      for (const taint of clusterGpus.pools.flatMap(({ taints }) => taints)) {
        for (const path of paths)
          assert.ok(
            valueAt(merge(defaults, values), path.split(".")).some(tolerates(taint)),
            `${app} ${path} ${taint.key}`,
          );
      }
    }
  });

  it("takes every chart, manifest and image from the mirror", () => {
    for (const { chart, manifest } of everyApp({ mirror: `https://${MIRROR}` }).flatMap(
      ({ declared }) => declared.apps,
    )) {
      if (chart ?? manifest)
        assert.ok((chart?.repository ?? manifest.url).replace("oci:", "https:").startsWith(`https://${MIRROR}/`));
    }
    // Parts that the bundle leaves off, and the user's own driver image.
    const unused =
      /^(remediation|deviceConfig.spec.driver|mockDevicePlugin|encryption|nodeinit|preflight|clustermesh|authentication|speaker.frr|kueueViz|runtimes|dataCache|sriov-network-operator|maintenance-operator-chart|nodeConditionCleanup|clusterd|noded|ascend-operator|ascend-for-volcano|infer-operator|k8s-rdma-shared-dev-plugin)\./;
    // KEDA's global registry wins over each image's own.
    const isOverridden = (app, path) => app === "keda" && /^image\.\w+\.registry$/.test(path);
    const publicImage = /^([a-z0-9-]+\.)+(io|com)(\/[\w./:@-]*)?$|^(rocm\/|busybox)/;
    for (const { name, values, defaults } of mirrored) {
      const images = leaves(merge(defaults, values)).filter(
        ([path, value]) => /(image|repository|registry)\w*$/i.test(path) && publicImage.test(value),
      );
      assert.ok(images.length > 0, name);
      const elsewhere = images.filter(
        ([path, value]) =>
          !value.startsWith(MIRROR) &&
          !isOverridden(name, path) &&
          !unused.test(path) &&
          !value.startsWith("registry.example.com"),
      );
      assert.deepEqual(elsewhere, [], name);
    }
  });

  it("gives the mirror's login to every chart, wherever its values take one", () => {
    for (const { name, values } of mirrored.filter(({ name }) => name !== "ascend-mindcluster"))
      assert.ok(
        leaves(values).some(([path, value]) => /pull_?secret/i.test(path) && value === `${name}-registries`),
        name,
      );
  });

  it("moves each image to the mirror under the name that upstream gives it", () => {
    for (const { name, values, defaults } of mirrored) {
      for (const [path, value] of leaves(values).filter(([, value]) => String(value).startsWith(MIRROR))) {
        const original = valueAt(defaults, path.split("."));
        // These default to registries in China, and the bundle names upstream's main ones.
        if (!original || original.includes("aliyuncs")) continue;
        assert.ok(value.endsWith(`/${original}`), `${name} ${path}: ${value} is not ${original}`);
      }
    }
  });
});
