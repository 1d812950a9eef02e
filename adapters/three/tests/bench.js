// `npm run bench [-- BATCH]` prints what the adapter costs a game's main thread in Chromium, with a live WebSocket.

import { once } from "node:events";
import { cpus } from "node:os";
import { WebSocketServer } from "ws";
import { serve } from "../example/serve.js";
import { launchChromium, until } from "./support.js";

const JOINTS = 60;
/** The mesh and all clips are sent within these. */
const SENDING_FRAMES = 420;
const FRAMES = 1200;

const listener = new WebSocketServer({ host: "127.0.0.1", port: 0 });
await once(listener, "listening");
let [lines, bytes] = [0, 0];
listener.on("connection", (socket) =>
  socket.on("message", (message) => {
    if (!String(message).startsWith('{"time"')) return;
    lines += String(message).split("\n").length - 1;
    bytes += String(message).length;
  }),
);

const site = await serve(0);
const browser = await launchChromium();
const page = await browser.newPage();
await page.route("**/game.js", (route) => route.fulfill({ contentType: "text/javascript", body: "" }));
await page.goto(site.url);
const { port } = /** @type {import("node:net").AddressInfo} */ (listener.address());
const batch = process.argv[2] === undefined ? undefined : Number(process.argv[2]);
const settings = { module: "/tests/bench-page.js", port, batch, joints: JOINTS, frames: SENDING_FRAMES + FRAMES };
await browser.startTracing(page, { categories: ["devtools.timeline"] });
await page.evaluate(async (settings) => (await import(settings.module)).play(settings), settings);
const { traceEvents } = JSON.parse(String(await browser.stopTracing()));
// A dropped frame costs nothing, so the figures count only if all arrived.
await until(() => lines === settings.frames);

const marks = traceEvents.filter(({ name }) => name === "TimeStamp").sort((a, b) => a.ts - b.ts);
console.log(
  `Chromium ${browser.version()} on ${cpus()[0].model}: ${JOINTS} joints, ${Math.round(bytes / lines)} bytes a frame`,
);
// The clock also counts the time that is given to other processes.
for (const [label, field] of [
  ["the thread's CPU time", "tts"],
  ["the clock", "ts"],
]) {
  const costs = [];
  let [construction, cost] = [0, 0];
  for (let index = 1; index < marks.length; index += 2) {
    const name = marks[index].args.data.message;
    const milliseconds = (marks[index][field] - marks[index - 1][field]) / 1000;
    if (name === "constructor") construction = milliseconds;
    else cost += name === "plain" ? -milliseconds : milliseconds;
    if (name !== "frame") continue;
    costs.push(cost);
    cost = 0;
  }
  console.log(`By ${label}, in ms: the constructor takes ${construction.toFixed(1)}`);
  for (const [name, part] of [
    ["while sending", costs.slice(0, SENDING_FRAMES)],
    ["afterwards", costs.slice(SENDING_FRAMES)],
  ]) {
    const mean = part.reduce((sum, value) => sum + value) / part.length;
    const over = part.filter((value) => value > 2).length;
    console.log(
      `  ${name}: mean ${mean.toFixed(3)}, worst ${Math.max(...part).toFixed(2)}, over 2 in ${over} of ${part.length} frames`,
    );
  }
}

await browser.close();
site.close();
listener.close();
