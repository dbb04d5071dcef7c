import { RELEASES } from "../../upgrade/releases";
import { replaysOf } from "../../upgrade/replays";

// upgrade.deep.ts has the later ones.
describe("a state that the first release recorded", () => replaysOf(RELEASES[0]));
