import { passThrough } from "../../schema/pass-through";
import { dnsName, listOf, matching, name, oneOf, quantity, section, tags, text } from "../../schema/values";
import { csiDriver, mountOptions, parameters } from "../storage/schema";

export const datasetKeys = {
  size: quantity.describe("What its claims show as their capacity. It limits nothing, and counts in no quota."),
  nfs: section({
    server: passThrough(dnsName).describe("The server's name or IPv4 address, as the nodes reach it."),
    path: passThrough(
      matching(/^(\/|(\/(?!\.\.?(\/|$))[^\s/]+)+\/?)$/, "an absolute path such as /exports/imagenet"),
    ).describe("The export, or a folder in it."),
    mountOptions: mountOptions.optional().describe("Such as `nfsvers=4.1` or `nconnect=8`."),
  })
    .meta({ id: "NfsSpec" })
    .optional()
    .describe("Where the data is, on NFS. Changing it replaces the projects' claims."),
  csi: section({
    driver: csiDriver.describe("The CSI driver, which you install."),
    volumeHandle: passThrough(text).describe("The driver's ID of the file system or folder."),
    volumeAttributes: parameters.optional().describe("The driver's own."),
    secretRef: passThrough(matching(/^[a-z0-9-]+\/[a-z0-9.-]+$/, "a Secret, as NAMESPACE/NAME"))
      .optional()
      .describe("The Secret with which nodes mount it, as `NAMESPACE/NAME`. Keep it out of projects' namespaces."),
    mountOptions: mountOptions.optional().describe("Such as `flock`."),
  })
    .meta({ id: "CsiSpec" })
    .optional()
    .describe(
      "In place of `nfs`: a volume of any CSI driver, such as Lustre's or Weka's. Changing it replaces the claims.",
    ),
  tags: tags.optional(),
};

export const dataset = section({
  clusters: listOf(name).describe("The clusters whose nodes reach it."),
  ...datasetKeys,
}).meta({ id: "DatasetSpec" });

export const datasetAccess = oneOf("readOnly", "readWrite").meta({ id: "DatasetAccess" });
