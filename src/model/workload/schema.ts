import {
  anyText,
  dnsName,
  flag,
  image,
  labelKey,
  listOf,
  matching,
  name,
  oneOf,
  quantity,
  section,
  text,
  wholeNumber,
} from "../../schema/values";

export const WORKLOAD_KINDS = ["job", "jobset", "deployment", "notebook", "nccl-test"] as const;

const requestKeys = {
  pool: name.optional(),
  model: text.optional(),
  slice: text.optional(),
  shared: flag.optional(),
  count: wholeNumber(1).optional(),
  memory: quantity.optional(),
  cores: wholeNumber(1, 100).optional(),
  rdma: flag.optional(),
  priorityClass: dnsName.optional(),
};

export const workloadRequest = section(requestKeys);

export const manifestRequest = section({
  ...requestKeys,
  kind: oneOf(...WORKLOAD_KINDS),
  // JobSet adds to it for its pods' host names, and a Service's must start with a letter.
  name: matching(
    /^[a-z]([a-z0-9-]{0,38}[a-z0-9])?$/,
    "up to 40 lower-case letters, digits and inner dashes, from a letter on",
  ).optional(),
  nodes: wholeNumber(1, 5000).optional(),
  racks: wholeNumber(1, 5000).optional(),
  within: labelKey.optional(),
  image: image.optional(),
  command: listOf(anyText("a word of the command")).optional(),
  requests: section({ cpu: quantity.optional(), memory: quantity.optional() }).optional(),
});
