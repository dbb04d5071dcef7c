import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { apiReports } from "../../scripts/api/reports";

// It needs no lab, but is too slow for the unit tests.
describe("the public API", () => {
  it("is what api/ reports; if the change is meant, run npm run api", () => {
    const reports = apiReports();
    assert.match(reports.get("api/index.api.md"), /^export class Platform /m);
    const index = reports.get("api/index.api.md");
    const unexported = [...index.matchAll(/^(?:interface|type|class|abstract class) (\w+)/gm)]
      .map(([, name]) => name)
      .filter((name) => !index.includes(`export { ${name} as `));
    assert.deepEqual(unexported, [], `Export ${unexported} from src/index.ts.`);
    for (const [path, text] of reports) assert.equal(text, readFileSync(path, "utf8"), path);
  });
});
