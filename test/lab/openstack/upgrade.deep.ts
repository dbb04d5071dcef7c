import { RELEASES } from "../../upgrade/releases";
import { replaysOf } from "../../upgrade/replays";

for (const release of RELEASES.slice(1)) describe(`a state that release ${release} recorded`, () => replaysOf(release));
