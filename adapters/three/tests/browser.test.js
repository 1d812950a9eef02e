// The example and the link, in Chromium.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { WebSocketServer } from "ws";
import { serve } from "../example/serve.js";
import { check, launchChromium, parseLines, record, scratch, until } from "./support.js";

const MANNEQUIN = fileURLToPath(new URL("../../../assets/mannequin.glb", import.meta.url));

const site = await serve(0);
const browser = await launchChromium();
after(async () => {
  await browser.close();
  site.close();
});

/**
 * A page whose uncaught errors fail the test.
 * @param {import("node:test").TestContext} t
 */
async function newPage(t) {
  const page = await browser.newPage({ viewport: { width: 130, height: 180 } });
  /** @type {Error[]} */
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  t.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  return page;
}

/**
 * Plays the example at exactly 60 Hz, however slowly it draws, into the real listener.
 * @param {import("node:test").TestContext} t
 * @param {number} heldFrames How long W is down.
 */
async function tapW(t, heldFrames) {
  const file = scratch(`tap-${heldFrames}.capture`);
  const listener = await record(t, file);
  const page = await newPage(t);
  let sent = 0;
  page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => (sent += parseLines(`${payload}`).length)));
  await page.addInitScript("now = 0; requestAnimationFrame = (callback) => { globalThis.nextFrame = callback; }");
  await page.goto(`${site.url}?port=${listener.port}`);
  await until(() => page.evaluate("'nextFrame' in globalThis"));
  /** @param {number} frames */
  const play = (frames) => page.evaluate(`for (let n = 0; n < ${frames}; n++) nextFrame((now += 1000 / 60))`);
  await play(20);
  await page.keyboard.down("w");
  await play(heldFrames);
  await page.keyboard.up("w");
  await play(30);
  await until(() => sent === 1 + 20 + heldFrames + 30);
  await page.goto("about:blank");
  await listener.finished();
  const [header, ...frames] = parseLines(readFileSync(file, "utf8"));
  const pops = check(file, MANNEQUIN).findings.filter((/** @type {any} */ finding) => finding.kind === "pop");
  return { header, frames, pops };
}

test("fadescope finds the example's interrupted fade", async (t) => {
  const { header, frames, pops } = await tapW(t, 5);
  assert.equal(header.character, "mannequin.glb");
  assert.ok(header.joints.some((/** @type {any} */ joint) => joint.name === "toe.R"));
  assert.equal(frames.length, 55);
  assert.deepEqual([frames[22].keys, frames[22].layers[0].state], ["W", "Walk"]);
  assert.deepEqual(pops.map((/** @type {any} */ pop) => [pop.tick, pop.cause]), [[25, "interrupt"]]);
});

test("fadescope finds no pop when the example's fades finish", async (t) => {
  const { frames, pops } = await tapW(t, 40);
  assert.equal(frames.length, 90);
  assert.deepEqual(pops, []);
});

/**
 * A page with no game, and a capture of 500 joints as `scope`.
 * @param {import("node:test").TestContext} t
 * @param {import("../fadescope.js").Options} options
 */
async function bareCapture(t, options, url = site.url) {
  const page = await newPage(t);
  await page.route("**/*", async (route) => {
    const path = new URL(route.request().url()).pathname.slice(1);
    if (path === "example/game.js") return route.fulfill({ contentType: "text/javascript", body: "" });
    // Chromium takes a page that a test supplies for a public one, and keeps it from local ports.
    if (url === site.url) return route.continue();
    return route.fulfill({ response: await page.request.get(site.url + path) });
  });
  await page.goto(url);
  await page.evaluate(`(async () => {
    const [{ Group, Bone }, { Fadescope }] = [await import("three"), await import("/fadescope.js")];
    const character = new Group().add(...Array.from({ length: 500 }, () => new Bone()));
    globalThis.scope = new Fadescope(character, null, ${JSON.stringify(options)});
  })()`);
  return page;
}

/**
 * A listener that a test can stall or hang up.
 * @param {import("node:test").TestContext} t
 */
async function fakeListener(t) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  t.after(() => server.close());
  /** @type {{ socket: import("ws").WebSocket, lines: any[] }[]} */
  const links = [];
  server.on("connection", (socket) => {
    /** @type {any[]} */
    const lines = [];
    socket.on("message", (message) => lines.push(...parseLines(`${message}`).map((line) => ({ ...line, pose: 0 }))));
    links.push({ socket, lines });
    t.after(() => socket.terminate());
  });
  return { port: /** @type {import("node:net").AddressInfo} */ (server.address()).port, links };
}

test("it connects again, and starts with the header", async (t) => {
  const { port, links } = await fakeListener(t);
  const page = await bareCapture(t, { port });
  await page.evaluate("setInterval(() => scope.frame(0.05), 50)");
  await until(() => links[0]?.lines.length > 2);
  links[0].socket.terminate();
  await until(() => links[1]?.lines.length > 2);
  assert.equal(links[1].lines[0].format, "fadescope capture");
  assert.deepEqual(links[1].lines[0], links[0].lines[0]);
  assert.ok(links[1].lines[1].time > links[0].lines.at(-1).time);
});

test("a stalled listener costs whole frames, and each gap is marked", async (t) => {
  const { port, links } = await fakeListener(t);
  const page = await bareCapture(t, { port });
  let full = false;
  page.on("console", (message) => (full ||= message.text().includes("not keeping up")));
  await page.evaluate("scope.frame(1)");
  await until(() => links[0]?.lines.length === 2);
  const [{ socket, lines }] = links;
  socket.pause();
  await until(() => page.evaluate("for (let n = 0; n < 32; n++) scope.frame(1)").then(() => full));
  socket.resume();
  await until(() => page.evaluate("scope.frame(1, { yaw: 1 })").then(() => lines.at(-1).yaw));
  const frames = lines.slice(1);
  const afterGaps = frames.filter((frame, index) => index > 0 && frame.time > frames[index - 1].time + 1);
  assert.ok(afterGaps.length > 0);
  assert.deepEqual(frames.filter((frame) => frame.teleport), afterGaps);
});

test("a browser downloads the file", async (t) => {
  const page = await bareCapture(t, { file: "run.capture" });
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.evaluate("for (let n = 0; n < 40; n++) scope.frame(0.5); scope.close()"),
  ]);
  assert.equal(download.suggestedFilename(), "run.capture");
  const lines = parseLines(readFileSync(await download.path(), "utf8"));
  assert.deepEqual([lines.length, lines[0].joints.length, lines[40].time], [41, 500, 19.5]);
});

test("a released page captures only when asked", async (t) => {
  const { port } = await fakeListener(t);
  const socketsOpened = `(() => {
    let count = 0;
    globalThis.WebSocket = class { constructor() { count++; } };
    for (let n = 0; n < 40; n++) scope.frame(0.1);
    return count;
  })()`;
  // The test answers these requests itself.
  const url = "https://game.test/";
  assert.equal(await (await bareCapture(t, { port }, url)).evaluate(socketsOpened), 0);
  assert.equal(await (await bareCapture(t, { port, enabled: true }, url)).evaluate(socketsOpened), 1);
});
