import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { apiReports } from "../../scripts/api/reports";

// It needs no lab, but is too slow for the unit tests.
describe("the public API", () => {
  it("is what api/ reports; if the change is meant, run npm run api", () => {
    const reports = apiReports();
    assert.match(reports.get("api/index.api.md"), /^export class Platform /m);
    assert.deepEqual(
      reports.get("api/index.api.md").match(/^(interface|type|class|abstract class) \w+/gm),
      null,
      "Export these from src/index.ts.",
    );
    for (const [path, text] of reports) assert.equal(text, readFileSync(path, "utf8"), path);
  });
});
