import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium as browserType } from "playwright-core";
import { chromium, obstacleTo } from "../../lab/tools/debian";
import { reportPage } from "../../src/report/page/page";
import { reportOf } from "../../src/report/report";
import { fleet } from "../bench/fleet";
import { exampleReport } from "../support/example-report";
import { fileWith } from "../support/files";
import { fleetOf } from "../support/fleet";
import { unlessHindered } from "../support/shared";

const HOSTILE = `</text></style><img src="x.png" onerror="document.title='taken'"><script>document.title='taken'</script>&amp;`;
const [DESKTOP, PHONE] = [
  { width: 1100, height: 900 },
  { width: 375, height: 800 },
];
const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

describe("the report's page, in Chromium", () => {
  unlessHindered(() => obstacleTo("chromium"));
  let browser;
  before(async () => (browser = await browserType.launch({ executablePath: await chromium(), args: QUIET })));
  after(() => browser?.close());

  /** Fails if the page asks for anything. Set SCREENSHOTS to a folder to keep a picture of it. */
  async function open(report, name, options) {
    const url = pathToFileURL(fileWith(await reportPage(report, new Date("2026-07-01T08:00Z")), "report.html")).href;
    const page = await browser.newPage({ viewport: DESKTOP, offline: true, ...options });
    const others = [];
    page.on("request", (request) => request.url() !== url && others.push(request.url()));
    page.on("console", (message) => others.push(message.text()));
    await page.goto(url);
    if (name === "print") await page.emulateMedia({ media: "print" });
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
    assert.deepEqual(others, []);
    return page;
  }
  const overflowOf = (page) => page.evaluate("document.documentElement.scrollWidth - innerWidth");
  const styleOf = (page, property) => page.evaluate(`getComputedStyle(document.body).${property}`);

  it("shows the figures, a failing node by a sign and by name, the slices and both charts", async () => {
    const page = await open(exampleReport(), "desktop");
    assert.match(await page.locator(".figures").first().innerText(), /^392\s+GPUs/);
    assert.equal(await page.locator('[title^="h100-07: failing"]').innerText(), "✕");
    assert.match(await page.locator(".caveats.alarm").innerText(), /h100-07 in hall\/h100 is failing. GpuMemWatch/);
    assert.deepEqual(await page.locator(".card").last().locator("span").allInnerTexts(), [
      "2g.20gb",
      "3g.40gb",
      "unused",
    ]);
    assert.equal(await page.locator("svg:visible").count(), 2);
    const band = await page.locator('.wide [aria-description="Gaps in the data"] rect').first().boundingBox();
    assert.ok(band.width > 5 && band.height > 30, JSON.stringify(band));
    assert.match(await page.locator(".caveats").first().innerText(), /No use was recorded on hall for 360 minutes/);
  });

  it("fits a phone, is dark where the screen is, and prints dark on white", async () => {
    const [phone, dark] = [
      await open(exampleReport(), "phone", { viewport: PHONE }),
      await open(exampleReport(), "dark", { colorScheme: "dark" }),
    ];
    const printed = await open(exampleReport(), "print", { colorScheme: "dark" });
    assert.deepEqual([await overflowOf(phone), await phone.locator("svg:visible").count()], [0, 2]);
    assert.deepEqual(
      [await styleOf(dark, "backgroundColor"), await styleOf(printed, "backgroundColor")],
      ["rgb(18, 22, 28)", "rgb(255, 255, 255)"],
    );
  });

  it("keeps a hostile name as text wherever it stands", async () => {
    const hostile = JSON.stringify(HOSTILE).slice(1, -1);
    const report = JSON.parse(
      JSON.stringify(exampleReport()).replace(/pretrain|h100-07|leaf-1|acme|research/g, () => hostile),
    );
    const page = await open(report, "hostile", { viewport: PHONE });
    assert.deepEqual(
      [await page.locator("img, script").count(), await page.title(), await overflowOf(page)],
      [0, `GPUs of ${HOSTILE}`, 0],
    );
    assert.ok((await page.locator("td").allInnerTexts()).includes(HOSTILE));
  });

  it("stays short at 1,000 clusters, and still has every project", async () => {
    const page = await open(reportOf(fleetOf(fleet(1000, 5000))), "large");
    assert.ok((await page.evaluate("document.body.scrollHeight")) < 8000);
    assert.equal(await page.locator("td:first-child", { hasText: /^p\d+$/ }).count(), 5000);
  });
});
