// The pages of `check --html`, opened from a file in Chromium.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
const folder = mkdtempSync(join(tmpdir(), "fadescope-page-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--enable-unsafe-swiftshader"] });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

function fadescope(status, line) {
  const run = spawnSync(process.env.FADESCOPE, line.split(" "), { cwd: folder, encoding: "utf8" });
  assert.equal(run.status, status, run.stderr);
}

writeFileSync(join(folder, "pop.keys"), "1 T\n1.1 -\n2 end\n");
fadescope(1, "check pop.keys --html mesh.html");
fadescope(1, "check pop.keys --html sticks.html --no-mesh");

/** A page that stands still on its fault. An error, or a request for anything else, fails the test. */
async function open(t, name, options = {}, prepare = "") {
  const page = await browser.newPage({ reducedMotion: "reduce", offline: true, ...options });
  const [url, surprises] = [pathToFileURL(join(folder, name)).href, []];
  page.on("pageerror", (error) => surprises.push(error));
  page.on("console", (message) => message.type() === "error" && surprises.push(message.text()));
  page.on("request", (request) => request.url() === url || surprises.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(surprises, []);
  });
  await page.addInitScript(prepare);
  await page.goto(url);
  return page;
}

/** Of a canvas: how many pixels are of the figure and of the mark, the box around the figure, and a checksum. */
function look(page, index = 0) {
  const canvas = page.locator("canvas").nth(index);
  return canvas.evaluate(async (canvas) => {
    for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const seen = { figure: 0, mark: 0, sum: 0, box: [Infinity, Infinity, 0, 0] };
    for (let at = 0; at < data.length; at += 4) {
      const [x, y, [left, top, right, bottom]] = [(at / 4) % width, Math.floor(at / 4 / width), seen.box];
      seen.sum = (seen.sum * 31 + data[at] + data[at + 3]) >>> 0;
      if (data[at + 3] < 250) continue;
      const isMark = data[at] > 180 && data[at + 1] < 90;
      seen[isMark ? "mark" : "figure"]++;
      if (!isMark) seen.box = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
    }
    return seen;
  });
}

const shownTime = async (page) => parseFloat(await page.locator("output").first().textContent());

test("the fault is marked before its cure and not after, on a mesh that stands where the joints do", async (t) => {
  const [mesh, sticks] = [await open(t, "mesh.html"), await open(t, "sticks.html")];
  const [before, cured, joints] = [await look(mesh), await look(mesh, 1), await look(sticks)];
  assert.equal(await shownTime(mesh), 1.1);
  assert.ok(before.mark > 20 && cured.mark === 0 && joints.mark > 20);
  assert.ok(joints.figure > 200 && before.figure > 3 * joints.figure && cured.figure > 3 * joints.figure);
  const height = before.box[3] - before.box[1];
  before.box.forEach((edge, side) => assert.ok(Math.abs(edge - joints.box[side]) < 0.16 * height, `side ${side}`));
});

test("it plays, and is scrubbed, stepped and orbited", async (t) => {
  const page = await open(t, "mesh.html");
  const atTheFault = await look(page);
  await page.getByRole("slider").first().press("ArrowLeft");
  const aFrameBefore = await look(page);
  assert.ok(aFrameBefore.mark === 0 && aFrameBefore.sum !== atTheFault.sum);
  assert.equal(await shownTime(page), 1.083);

  const plot = await page.locator("svg").first().boundingBox();
  await page.mouse.click(plot.x + 0.75 * plot.width, plot.y + 10);
  const later = await look(page, 1);
  assert.ok(Math.abs((await shownTime(page)) - 1.3) < 0.01);
  const playhead = await page.locator(".playhead").first().boundingBox();
  assert.ok(Math.abs(playhead.x + playhead.width / 2 - plot.x - 0.75 * plot.width) < 3);

  const canvas = page.locator("canvas").first();
  await canvas.dragTo(canvas, { sourcePosition: { x: 50, y: 50 }, targetPosition: { x: 200, y: 50 } });
  assert.notEqual((await look(page, 1)).sum, later.sum, "both views turn");
  await page.getByRole("button", { name: "Play" }).first().click();
  await page.waitForFunction(() => parseFloat(document.querySelector("output").value) < 1);
});

test("on a phone, long and hostile names are text that fits, and a finger orbits", async (t) => {
  const name = `</script><img src=x onerror=alert(1)>"'&lt;${"W".repeat(70)}`;
  fadescope(0, "record --input pop.keys -o named.capture");
  const capture = readFileSync(join(folder, "named.capture"), "utf8");
  const renamed = capture.replaceAll(/"(Walk|mannequin\.glb|foot\.R)"/g, (_, own) => JSON.stringify(name + own));
  writeFileSync(join(folder, "named.capture"), renamed);
  fadescope(1, "check named.capture --html named.html");
  const page = await open(t, "named.html", PHONE);
  await page.locator("summary").click();
  assert.equal(await page.locator("img").count(), 0);
  for (const place of ["h3", "td", ".legend span"]) {
    assert.ok((await page.locator(place).allTextContents()).some((text) => text.includes(name)), place);
  }
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);

  await page.locator("canvas").first().scrollIntoViewIfNeeded();
  const [before, box] = [await look(page), await page.locator("canvas").first().boundingBox()];
  const touch = await page.context().newCDPSession(page);
  for (const [type, x] of [["touchStart", 20], ["touchMove", 60], ["touchMove", 110], ["touchEnd"]]) {
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints: x ? [{ x: box.x + x, y: box.y + 80 }] : [] });
  }
  assert.ok(before.figure > 100 && (await look(page)).sum !== before.sum);
});

test("with no WebGL it shows sticks, and with no script its words and plots", async (t) => {
  const noWebGl = `const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind) { return kind === "2d" ? getContext.call(this, kind) : null; };`;
  const [fallback, sticks] = [await look(await open(t, "mesh.html", {}, noWebGl)), await look(await open(t, "sticks.html"))];
  assert.deepEqual(fallback.box, sticks.box);

  const page = await open(t, "mesh.html", { javaScriptEnabled: false });
  assert.ok(await page.getByText("was interrupted at weight").first().isVisible());
  assert.ok((await page.locator("svg").first().boundingBox()).height > 50);
  assert.ok(!(await page.locator("canvas").first().isVisible()));
});
