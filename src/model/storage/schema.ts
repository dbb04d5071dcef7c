import { defaultsOf, optIn, withDefault } from "../../schema/defaults";
import { passThrough } from "../../schema/pass-through";
import { anyKey, anyText, listOf, matching, named, objectName, oneOf, section } from "../../schema/values";

export const csiDriver = matching(/^[a-zA-Z0-9]([\w./-]{0,61}[a-zA-Z0-9])?$/, "a driver's name, such as csi.weka.io");
export const mountOptions = listOf(
  matching(/^(?!r[ow]$)[\w.:=-]+$/, "one option such as nfsvers=4.1, but not ro or rw"),
);
export const parameters = named(passThrough(anyText("some text")), anyKey);

const storageClass = section({
  provisioner: csiDriver.describe("The CSI driver, which you install. Changing it replaces the class."),
  parameters: parameters.optional().describe("The driver's own. Changing them replaces the class; its volumes stay."),
  reclaimPolicy: withDefault(oneOf("Delete", "Retain"), "Delete", "What happens to a new volume when its claim goes."),
  volumeBindingMode: withDefault(oneOf("WaitForFirstConsumer", "Immediate"), "WaitForFirstConsumer"),
  allowVolumeExpansion: optIn("Lets claims grow."),
  mountOptions: mountOptions.optional().describe("For new volumes."),
  default: optIn("Applies to claims that name no class."),
}).meta({ id: "StorageClassSpec" });

const snapshotClass = section({
  driver: csiDriver.describe("The CSI driver."),
  parameters: parameters.optional().describe("The driver's own."),
  deletionPolicy: withDefault(
    oneOf("Delete", "Retain"),
    "Delete",
    "What happens to a new snapshot's data when it goes.",
  ),
  default: optIn("Applies to the driver's snapshots that name no class."),
}).meta({ id: "SnapshotClassSpec" });

export const storageClasses = named(storageClass, objectName).describe("StorageClasses by name.");
export const snapshotClasses = named(snapshotClass, objectName).describe(
  "VolumeSnapshotClasses by name. They bring the snapshot controller.",
);

export const STORAGE_CLASS_DEFAULTS = defaultsOf(storageClass);
export const SNAPSHOT_CLASS_DEFAULTS = defaultsOf(snapshotClass);
