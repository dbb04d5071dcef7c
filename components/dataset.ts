import type * as pulumi from "@pulumi/pulumi";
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
import type { ConnectionTransforms } from "./connection/connection";
import { type Named, nameOf, parseArguments } from "./kit/arguments";
import { Component, throwIfErrors } from "./kit/component";
import type { ExclusionTransforms } from "./objects/admission-policy";
import { declareExclusion } from "./objects/exclusion";
import { resolveCluster, stableKey } from "./references/cluster";

export interface DatasetArgs extends Named, Omit<DatasetSpec, "clusters"> {
  /** The clusters whose nodes can reach it, keyed by the names that projects use for them. */
  readonly clusters: Readonly<Record<string, AnyCluster>>;
  readonly transform?: ConnectionTransforms & ExclusionTransforms;
}

const schema = section(datasetKeys);

/**
 * Shared data on an NFS export or a CSI volume, which a project can mount only if it is granted access. Removing it deletes no data.
 */
export class Dataset<Args extends DatasetArgs = DatasetArgs> extends Component {
  readonly name: string;
  /** The dataset as plain data, for a `Project` in another stack. */
  readonly facts: DatasetSpec & (Args extends { readonly nfs: NfsSpec } ? { nfs: NfsSpec } : unknown);

  constructor(resourceName: string, args: Args & DatasetArgs, opts?: pulumi.ComponentResourceOptions) {
    const { name: _, clusters: given, transform, ...data } = args;
    const report = new ProblemReport();
    const name = nameOf(resourceName, args, report);
    const clusters = mapValues(given, (cluster, key) => resolveCluster(cluster, key, report.at("clusters", key)));
    const parsed = parseArguments(schema, data, report);
    const spec = parsed && { ...parsed, clusters: Object.keys(clusters) };
    if (spec) checkDataset(spec, report);
    const facts = throwIfErrors("Dataset", resourceName, report.problems, spec);
    super(
      "Dataset",
      resourceName,
      { summary: datasetSummary(name, facts), settings: facts, problems: report.problems },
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
      connection.warnOfImpact(this, (impact) => impact.ofDataset(name, facts));
    }
    this.name = name;
    this.facts = facts as typeof this.facts;
    this.registerOutputs();
  }
}
