import * as pulumi from "@pulumi/pulumi";
import { Platform } from "pulumi-gpu-platform";

const platform = new Platform("platform", { file: "platform.yaml", mirror: new pulumi.Config().get("mirror") });

/** For the team's pipeline. A secret: `pulumi stack output --show-secrets kubeconfig`. */
export const kubeconfig = platform.projects.vision?.kubeconfig("ci", "train");
