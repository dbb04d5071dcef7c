import * as pulumi from "@pulumi/pulumi";
import { Platform } from "pulumi-gpu-platform";

// Each stack bears the name of its part. Deploy regions, then clusters, then the tenants in any order.
const stackOf = (part: string) =>
  new pulumi.StackReference(`${pulumi.getOrganization()}/${pulumi.getProject()}/${part}`);

const platform = new Platform("platform", {
  file: "platform.yaml",
  part: pulumi.getStack(),
  outputsOf: (part) => stackOf(part).getOutput("partOutputs"),
  mirror: new pulumi.Config().get("mirror"),
});

export const { partOutputs } = platform;
