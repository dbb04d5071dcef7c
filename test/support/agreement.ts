import assert from "node:assert/strict";

const isLive = ({ effect }) => effect.startsWith("Running pods are affected");
/** A file has paths as written, and state only their last part. `parts` is in no stack's state. */
const isRecordedAlike = ({ key }) => !/^parts\b|(caFile|kubeconfig|chart|manifest)$/.test(key);

/** What a review says that needs no cluster and no provider. */
const offlinePartOf = (review) => ({
  destructive: review.destructive
    .filter(({ losses, headline }) => losses.length > 0 || headline.startsWith("Removes"))
    .filter(({ id }) => !id.startsWith("resource/"))
    .map(({ id, headline, losses, projects }) => ({ id, headline, losses, projects })),
  disruptive: review.disruptive.filter((it) => !isLive(it)),
  access: review.access.filter(isRecordedAlike),
  settings: review.settings.filter(isRecordedAlike),
  added: review.added.filter((id) => !id.startsWith("platform/")),
  gpus: review.gpus,
  gpuHeadroom: review.gpuHeadroom,
  monthlyCost: review.monthlyCost,
  versions: review.versions,
});

export function assertAgree(diff, review) {
  assert.deepEqual(offlinePartOf(diff), offlinePartOf(review));
}
