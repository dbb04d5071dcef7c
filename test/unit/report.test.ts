import assert from "node:assert/strict";
import { join } from "node:path";
import { stringify } from "yaml";
import { SHARED } from "../../lab/upstream";
import { merge } from "../../src/base/data";
import { rounded, sum } from "../../src/base/numbers";
import { reportCsv } from "../../src/report/csv";
import { reportOf } from "../../src/report/report";
import { exampleReport } from "../support/example-report";
import { fileWith } from "../support/files";
import { fleetOf, HALL } from "../support/fleet";
import { CLI, execute } from "../support/process";
import { needsSharedData } from "../support/shared";

const command = (...args) => execute(process.execPath, [CLI, ...args]);
const linesOf = (data, pool) =>
  reportOf(fleetOf(data))
    .lines.filter((it) => it.pool === pool)
    .map((it) => [it.project ?? it.holder, rounded(it.gpus), rounded(it.monthlyCost)]);
const withPools = (pools, more = {}) => merge(HALL, merge({ clusters: { hall: { pools } } }, more));

describe("a report", () => {
  it("divides a pool's cost between its projects and what nobody was granted, with slices as parts of a card", () => {
    assert.deepEqual(linesOf(HALL, "h100"), [
      ["vision", 12, 17_520],
      ["ungranted", 4, 5840],
    ]);
    assert.deepEqual(linesOf(HALL, "slices"), [
      ["speech", 1, 2555],
      ["ungranted", 1, 2555],
    ]);
    const { organizations, labels } = reportOf(fleetOf(HALL));
    assert.deepEqual([organizations[0].headroom, rounded(labels[0].gpus), labels[0].value], [6.5, 13.5, "cc-1"]);
  });

  it("puts a grant of a resource on the project's own pool first, and spreads the rest by size", () => {
    const pool = (node, more) => ({ nodes: [node], gpu: { model: "H200", count: 8 }, ...more });
    const data = withPools(
      { own: pool("o1", { exclusiveTo: "vision" }), more: pool("x1") },
      { projects: { vision: { clusters: { hall: { "nvidia.com/gpu": 14 } } } } },
    );
    assert.deepEqual(
      ["own", "h100", "more"].map((name) => linesOf(data, name)[0][1]),
      [8, 4, 2],
    );
  });

  it("charges no more than an overcommitted pool costs", () => {
    const data = merge(HALL, {
      clusters: { hall: { overcommit: 2 } },
      projects: { more: { clusters: { hall: { "nvidia.com/gpu": 12 } } } },
    });
    assert.deepEqual(linesOf(data, "h100"), [
      ["more", 12, 11_680],
      ["vision", 12, 11_680],
      ["ungranted", 0, 0],
    ]);
  });

  it("counts each card of a live cluster in one state, and waiting work once", () => {
    assert.deepEqual(exampleReport().totals.now, { inUse: 222, idle: 154, cordoned: 8, broken: 8, queued: 96 });
  });

  it("keeps a formula as text in its CSV", () => {
    const csv = reportCsv(
      reportOf(fleetOf(merge(HALL, { projects: { vision: { tags: { owner: '=HYPERLINK("a","b")' } } } }))),
    );
    assert.match(
      csv,
      /^"project","vision","research","hall","h100",12,17520,,,,,,"cc-1","'=HYPERLINK\(""a"",""b""\)"$/m,
    );
  });

  it("says what is wrong with its options, and overwrites no platform file", async function () {
    this.timeout(60_000);
    const file = fileWith(stringify(HALL));
    const period = ["--from", "2026-01-01", "--to", "2026-02-01"];
    for (const [args, code, message] of [
      [["--from", "2026-02-30"], 2, /Give a day or a whole hour/],
      [["--from", "2026-01-01"], 2, /give both --from and --to/],
      [period, 2, /needs --stack or --prometheus/],
      [[...period, "--prometheus", "hal=http://127.0.0.1:1"], 1, /Did you mean "hall"/],
      [["--stack", "prod-{part}"], 1, /Give a file that has parts/],
      [["--html", file], 1, /must end in .html/],
    ]) {
      const result = await command("report", file, ...args);
      assert.deepEqual([result.code, message.test(result.output)], [code, true], result.output);
    }
  });

  describe("of the samples", () => {
    needsSharedData();
    for (const sample of ["training.yaml", "company.yaml"])
      it(`adds up to the review's totals for ${sample}`, async () => {
        const file = join(SHARED, "samples", sample);
        const [report, review] = (
          await Promise.all([command("report", "--json", file), command("diff", "--json", file, file)])
        ).map(({ stdout, output }) => JSON.parse(stdout || assert.fail(output)));
        const { grantedCost, ungrantedCost, sharedCost } = report.totals;
        const total = (rows, key) => rounded(sum(rows.map((it) => it[key] ?? 0)));
        assert.ok(review.monthlyCost.after > 0);
        assert.deepEqual(
          [total(report.lines, "monthlyCost"), rounded(grantedCost + ungrantedCost + sharedCost)],
          [review.monthlyCost.after, review.monthlyCost.after],
        );
        assert.equal(total(report.projects, "monthlyCost"), rounded(grantedCost));
        for (const { model, after } of review.gpus)
          assert.equal(
            total(
              report.pools.filter((it) => it.model === model),
              "offered",
            ),
            after,
          );
        for (const { organization, after } of review.gpuHeadroom)
          assert.equal(rounded(report.organizations.find((it) => it.organization === organization).headroom), after);
      });
  });
});
