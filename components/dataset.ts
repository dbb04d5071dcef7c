import * as pulumi from "@pulumi/pulumi";
import { mapValues, sortedEntries } from "../src/base/data";
import { childName } from "../src/base/names";
import { ProblemReport } from "../src/base/problems";
import { renamableCluster } from "../src/kubernetes/ownership";
import { datasetKeys } from "../src/model/tenancy/dataset-schema";
import { checkDataset, datasetExclusion } from "../src/model/tenancy/datasets";
import { datasetSummary } from "../src/platform/summaries";
import { section } from "../src/schema/values";
import type { DatasetSpec, NfsSpec } from "../src/spec";
import type { AnyCluster } from "./any-cluster";
import { CONNECTION_TRANSFORMS, type ConnectionTransforms } from "./connection/connection";
import { type Named, nameOf, parseArguments } from "./kit/arguments";
import { Component, throwIfErrors } from "./kit/component";
import { withInputs } from "./kit/inputs";
import { checkTransforms } from "./kit/transform";
import { EXCLUSION_TRANSFORMS, type ExclusionTransforms } from "./objects/admission-policy";
import { declareExclusion } from "./objects/exclusion";
import { resolveCluster, stableKey } from "./references/cluster";

export interface DatasetArgs<Text = pulumi.Input<string>> extends Named, Omit<DatasetSpec<Text>, "clusters"> {
  /** The clusters whose nodes can reach it, keyed by the names that projects use for them. */
  readonly clusters: Readonly<Record<string, AnyCluster>>;
  readonly transform?: ConnectionTransforms & ExclusionTransforms;
}

/** Plain if the arguments were, and with `nfs` if they had it. */
export type DatasetFacts<
  Args,
  Text = Args extends DatasetArgs<string> ? string : pulumi.Input<string>,
> = DatasetSpec<Text> & (Args extends { readonly nfs: object } ? { nfs: NfsSpec<Text> } : unknown);

const schema = section(datasetKeys);

/**
 * Shared data on an NFS export or a CSI volume, which a project can mount only if it is granted access. Removing it deletes no data.
 */
export class Dataset<Args extends DatasetArgs = DatasetArgs<string>> extends Component {
  readonly name: string;
  /** The dataset as plain data, for a `Project` in another stack. */
  readonly facts: DatasetFacts<Args>;

  constructor(resourceName: string, args: Args & DatasetArgs, opts?: pulumi.ComponentResourceOptions) {
    const { name: _, clusters: given, transform, ...data } = args;
    const report = new ProblemReport();
    checkTransforms(transform, [...CONNECTION_TRANSFORMS, ...EXCLUSION_TRANSFORMS], report.at("transform"));
    const name = nameOf(resourceName, args, report);
    const clusters = mapValues(given, (cluster, key) => resolveCluster(cluster, key, opts, report.at("clusters", key)));
    const parsed = parseArguments(schema, data, report);
    const spec = parsed && { ...parsed, clusters: Object.keys(clusters) };
    if (spec) checkDataset(spec, report);
    const facts = throwIfErrors("Dataset", resourceName, report.problems, spec);
    super(
      "Dataset",
      resourceName,
      { summary: datasetSummary(name, facts), settings: facts, problems: report.problems, transform },
      opts,
    );

    for (const [key, cluster] of sortedEntries(clusters)) {
      const child = childName(resourceName, stableKey(key, cluster));
      const connection = cluster.connect(child, this, transform);
      const ownership = { names: [child], renamable: [renamableCluster(key, -1)] } as const;
      const policy = declareExclusion(
        ownership,
        datasetExclusion(name, facts),
        connection,
        { parent: this },
        transform,
      );
      connection.guardRemoval(child, policy, { parent: this });
      pulumi
        .output(withInputs(facts))
        .apply((known) => connection.warnOfImpact(this, (impact) => impact.ofDataset(name, known)));
    }
    this.name = name;
    this.facts = withInputs(facts) as typeof this.facts;
    this.registerOutputs();
  }
}
