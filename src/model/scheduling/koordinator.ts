import type { Scheduler } from "./scheduler";
import { SCHEDULING_DEFAULTS } from "./schema";

const GANG = "gang.scheduling.koordinator.sh";

export const koordinatorScheduler: Scheduler = {
  app: "koordinator",
  schedulerName: "koord-scheduler",
  handlesPlacement: false,
  lendsQuota: false,
  isChosen: ({ scheduling }) => (scheduling?.scheduler ?? SCHEDULING_DEFAULTS.scheduler) === "koordinator",
  planGang: ({ name, pods }) => ({
    annotations: { [`${GANG}/name`]: name, [`${GANG}/min-available`]: String(pods) },
    objects: [],
  }),
};
