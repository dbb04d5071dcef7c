// All that is used of the official client, so that the bundle can leave out the rest, which takes half a second to load.
export { KubeConfig } from "@kubernetes/client-node";
