/** Each has a folder of golden records and one of states. `npm run record` fills the last. */
export const RELEASES = ["1", "2"];
export const LATEST = RELEASES.at(-1);
