import { BUCKET_EFFECTS } from "../../../src/model/bundle/effects";
import { bucketKeys } from "../../../src/model/bundle/schema";
import { defaultsOf, withDefault } from "../../../src/schema/defaults";
import { cost, type Effects } from "../../../src/schema/effects";
import { cron, section } from "../../../src/schema/values";

export const etcdBackupKeys = {
  etcdBackup: section({
    ...bucketKeys,
    prefix: bucketKeys.prefix.describe("Default: the cluster's name, followed by `-etcd`."),
    cron: withDefault(cron, "0 */6 * * *", "When to take a snapshot, in UTC."),
  })
    .meta({ id: "EtcdBackupSpec" })
    .optional()
    .describe("Scheduled etcd snapshots, for a cluster that is built on OpenStack."),
};

export const ETCD_BACKUP_DEFAULTS = defaultsOf(etcdBackupKeys.etcdBackup);

export const ETCD_BACKUP_EFFECTS: Effects<typeof etcdBackupKeys> = { etcdBackup: { ...BUCKET_EFFECTS, cron: cost } };
