/** Delays an object until its operator has installed the CRD, which no chart ships. */
import { CRDS } from "../../clients/kubernetes/objects";
import { until } from "../../clients/retry";
import type { KubeAccess } from "../../clients/kubernetes/kubeconfig";
import type { Conditioned } from "../../status/findings";
import { connect } from "../cluster/connect";
import { type Handler, stateOnly } from "../runtime/handler";

export interface Inputs {
  readonly access: KubeAccess;
  readonly crd: string;
  readonly app: string;
  readonly seconds: number;
}

export const crdWait: Handler<Inputs> = {
  ...stateOnly,
  inputs: { access: "update", crd: "replace", app: "update", seconds: "update" },
  async create({ access, crd, app, seconds }) {
    const api = await connect(access);
    await until(seconds, async () => {
      const found = await api.find<Conditioned>(`${CRDS}/${crd}`);
      if (found?.status?.conditions?.some(({ type, status }) => type === "Established" && status === "True"))
        return undefined;
      return `${app} has not installed the CRD ${crd}. See its log, or raise the app's timeout, and run again.`;
    });
    return {};
  },
};
