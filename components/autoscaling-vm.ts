import type * as pulumi from "@pulumi/pulumi";
import { getOwn, sortedUnique } from "../src/base/data";
import { Failure } from "../src/base/failure";
import { list, quote, suggest } from "../src/base/messages";
import { ProblemReport } from "../src/base/problems";
import { requireApp } from "../src/model/bundle/plan";
import { unknownFields } from "../src/model/vm/known-fields";
import { VM_CRD, VM_NAME_LABEL } from "../src/model/vm/neonvm";
import { policyFor } from "../src/model/vm/network-policy";
import { planVm, SCALED_PATHS } from "../src/model/vm/plan";
import { vmKeys } from "../src/model/vm/schema";
import { vmSummary } from "../src/platform/summaries";
import { name as nameSchema, section } from "../src/schema/values";
import type { AutoscalingVmSpec } from "../src/spec";
import { CONNECTION_TRANSFORMS, type ConnectionTransforms } from "./connection/connection";
import { type Named, nameOf, parseArguments } from "./kit/arguments";
import { Component, throwIfErrors } from "./kit/component";
import { checkTransforms } from "./kit/transform";
import { declareObject, type ObjectTransform } from "./objects/objects";
import type { Project } from "./project/project";
import { type ProjectFacts, resolveProject } from "./project/reference";

export interface AutoscalingVmArgs<Text = pulumi.Input<string>>
  extends Named, Omit<AutoscalingVmSpec<Text>, "project"> {
  /** The project in whose namespace it runs. The cluster's bundle needs `neonvm`. */
  readonly project: Project | ProjectFacts;
  readonly transform?: ConnectionTransforms & {
    readonly virtualMachine?: ObjectTransform;
    /** Admits NeonVM to the VM in an isolated project. */
    readonly networkPolicy?: ObjectTransform;
  };
}

const schema = section({ cluster: nameSchema, ...vmKeys });

/** A virtual machine whose CPUs and memory follow its load. It has no GPU, and its disks are deleted with it. */
export class AutoscalingVm extends Component {
  readonly name: string;
  /** Its pod's labels, for the selector of a Service. */
  readonly selector: Readonly<Record<string, string>>;

  constructor(resourceName: string, args: AutoscalingVmArgs, opts?: pulumi.ComponentResourceOptions) {
    const { name: _, project, transform, ...data } = args;
    const report = new ProblemReport();
    checkTransforms(transform, [...CONNECTION_TRANSFORMS, "virtualMachine", "networkPolicy"], report.at("transform"));
    const name = nameOf(resourceName, args, report);
    const { namespace, projectNamespaces } = resolveProject(project, opts, report.at("project"));
    const spec = parseArguments(schema, data, report);
    const found =
      spec &&
      (getOwn(projectNamespaces, spec.cluster) ??
        report
          .at("cluster")
          .error(
            `The project is not on cluster ${quote(spec.cluster)}.`,
            suggest(spec.cluster, Object.keys(projectNamespaces)),
          ));
    if (found) requireApp("neonvm", spec.cluster, found.bundle?.apps, report.at("cluster"));
    const planned =
      found &&
      planVm(name, spec, { namespace, pools: found.pools, neonvm: found.neonvm, project: found.project }, report);
    const { plan, projectNamespace } = throwIfErrors(
      "AutoscalingVm",
      resourceName,
      report.problems,
      planned && { plan: planned, projectNamespace: found },
    );
    super(
      "AutoscalingVm",
      resourceName,
      {
        summary: vmSummary(name, plan, spec ?? { pool: args.pool }),
        settings: { ...spec, project: projectNamespace.project?.name },
        problems: report.problems,
        transform,
      },
      opts,
    );

    const { object } = plan;
    const connection = projectNamespace.connect(resourceName, this, transform);
    const isKnown = connection.precondition(async (cluster) => {
      const installed = (await cluster.schemaOf(VM_CRD))?.properties?.spec;
      const newer = sortedUnique(installed ? unknownFields(object.spec, installed, "spec") : []);
      if (newer.length === 0) return;
      throw new Failure(
        `VM ${quote(name)} sets ${list(newer)}, which the installed NeonVM does not know. Upgrade that first, in a run of its own.`,
      );
    });
    // The CRD types CPUs as integers, so server-side apply fails on the `250m` that the agent writes.
    const options = {
      parent: this,
      deletedWith: connection.deletedWith,
      provider: connection.clientSideProvider,
      dependsOn: [...projectNamespace.after, isKnown],
      ignoreChanges: SCALED_PATHS,
    };
    const machine = declareObject(resourceName, object, options, transform?.virtualMachine);
    const policyOptions = { parent: this, ...connection.objectOptions, dependsOn: [...projectNamespace.after] };
    const policies = projectNamespace.project?.isIsolated
      ? [declareObject(resourceName, policyFor(object), policyOptions, transform?.networkPolicy)]
      : [];
    connection.guardRemoval(resourceName, [machine, ...policies], { parent: this });

    this.name = name;
    this.selector = { [VM_NAME_LABEL]: object.metadata.name };
    this.registerOutputs();
  }
}
