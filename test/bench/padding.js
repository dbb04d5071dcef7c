// Added to the flat program: as many further resources as the library declares for each project, which do nothing.
/* global require */
/* eslint-disable @typescript-eslint/no-require-imports -- Pulumi runs this file as it is. */
const { ComponentResource, CustomResource } = require("@pulumi/pulumi");

// As text, like the library's: a serialized provider would cost more.
const __provider = "exports.handler = () => ({ create: async (outs) => ({ id: 'id', outs }) });";

for (const name of require("./projects.json")) {
  const parent = new ComponentResource("bench:index:Project", name);
  for (const guard of ["gate", "owner", "guard"])
    new CustomResource("pulumi-nodejs:dynamic:Resource", `${name}-${guard}`, { __provider }, { parent });
}
