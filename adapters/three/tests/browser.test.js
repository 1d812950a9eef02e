// The example and the link, in Chromium.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { WebSocketServer } from "ws";
import { serve } from "../example/serve.js";
import { assertRemixWithin } from "./scene.js";
import { check, launchChromium, parseCapture, parseLines, record, scratch, until } from "./support.js";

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
  let sent = "";
  page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => (sent += payload)));
  await page.addInitScript("now = 0; requestAnimationFrame = (callback) => { globalThis.nextFrame = callback; }");
  await page.goto(`${site.url}?port=${listener.port}`);
  await until(() => page.evaluate("'nextFrame' in globalThis"));
  /** @param {number} frames */
  const play = (frames) => page.evaluate(`for (let n = 0; n < ${frames}; n++) nextFrame((now += 1000 / 60))`);
  await play(1);
  await until(() => sent);
  await play(39);
  await page.keyboard.down("w");
  await play(heldFrames);
  await page.keyboard.up("w");
  await play(30);
  await until(() => sent.match(/^{"time"/gm)?.length === 40 + heldFrames + 30);
  await page.goto("about:blank");
  await listener.finished();
  const { header, frames, meshes } = parseCapture(readFileSync(file, "utf8"));
  assert.deepEqual(
    meshes.map(({ more }) => more),
    [undefined, undefined, undefined],
  );
  assertRemixWithin({ file }, 0.1);
  const pops = check(file).findings.filter((/** @type {any} */ finding) => finding.kind === "pop");
  return { header, frames, pops };
}

test("fadescope finds the example's interrupted fade", async (t) => {
  const { header, frames, pops } = await tapW(t, 5);
  assert.equal(header.character, "mannequin.glb");
  assert.ok(header.joints.some((/** @type {any} */ joint) => joint.name === "toe.R"));
  assert.equal(frames.length, 75);
  assert.deepEqual([frames[42].keys, frames[42].layers[0].state], ["W", "Walk"]);
  assert.deepEqual(
    pops.map((/** @type {any} */ pop) => [pop.tick, pop.cause]),
    [[45, "interrupt"]],
  );
});

test("fadescope finds no pop when the example's fades finish", async (t) => {
  const { frames, pops } = await tapW(t, 40);
  assert.equal(frames.length, 110);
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

test("it connects again, and sends the header, tree, clip and mesh again", async (t) => {
  const { port, links } = await fakeListener(t);
  const page = await bareCapture(t, {});
  await page.evaluate(`(async () => {
    const [THREE, { Fadescope }] = [await import("three"), await import("/fadescope.js")];
    const box = new THREE.Mesh(new THREE.BoxGeometry());
    const character = new THREE.Group().add(box);
    const mixer = new THREE.AnimationMixer(box);
    const track = new THREE.VectorKeyframeTrack(".position", [0, 1], [0, 0, 0, 0, 1, 0]);
    mixer.clipAction(new THREE.AnimationClip("Rise", 1, [track])).play();
    const scope = new Fadescope(character, mixer, { port: ${port} });
    setInterval(() => {
      mixer.update(0.05);
      scope.frame(0.05);
    }, 50);
  })()`);
  const hasAll = (/** @type {number} */ link) => links[link]?.lines.some(({ mesh }) => mesh);
  await until(() => hasAll(0) && links[0].lines.some(({ time }) => time));
  links[0].socket.terminate();
  await until(() => hasAll(1));
  const [first, second] = links.map(({ lines }) => lines.filter((line) => !("time" in line)));
  assert.deepEqual(
    first.map((line) => Object.keys(line)[0]),
    ["format", "tree", "clip", "mesh"],
  );
  assert.deepEqual(second, first);
  const frame = links[1].lines[1];
  assert.ok(frame.time > links[0].lines.findLast(({ time }) => time).time + 1);
  assert.equal(frame.dropped, undefined, "what came before is no part of this take");
});

test("a stalled listener costs whole frames, and each gap is counted", async (t) => {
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
  assert.ok(frames.some(({ dropped }) => dropped));
  const missing = frames.map((frame, index) => frame.time - (frames[index - 1]?.time ?? -1) - 1);
  assert.deepEqual(
    frames.map(({ dropped = 0 }) => dropped),
    missing,
  );
  assert.ok(!frames.some(({ teleport }) => teleport));
});

test("a browser downloads the file", async (t) => {
  const page = await bareCapture(t, { file: "run.capture" });
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.evaluate("for (let n = 0; n < 40; n++) scope.frame(0.5); scope.close()"),
  ]);
  assert.equal(download.suggestedFilename(), "run.capture");
  const lines = parseLines(readFileSync(await download.path(), "utf8"));
  assert.deepEqual([lines.length, lines[0].joints.length, lines[40].time], [41, 501, 19.5]);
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
