// `npm run bench [-- BATCH]` prints what the adapter costs a game's main thread in Chromium, with a live WebSocket.

import { once } from "node:events";
import { cpus } from "node:os";
import { WebSocketServer } from "ws";
import { serve } from "../example/serve.js";
import { launchChromium, until } from "./support.js";

const JOINTS = 60;
/** The mesh and all clips are sent within these. */
const SENDING_FRAMES = 360;
const FRAMES = 1200;
const STRETCH = 12;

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
const { start, costs } = await page.evaluate(async (settings) => (await import(settings.module)).measure(settings), settings);
// A dropped frame costs nothing, so the figure counts only if all arrived.
await until(() => lines === settings.frames);

const measured = costs.slice(SENDING_FRAMES);
/** @type {(values: number[]) => number} */
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
// The median frame would leave out the sends, and the plain mean counts the time given to other processes.
const stretches = [];
for (let start = 0; start < FRAMES; start += STRETCH) stretches.push(mean(measured.slice(start, start + STRETCH)));
const typical = stretches.toSorted((a, b) => a - b)[stretches.length >> 1];
console.log(`Chromium ${browser.version()} on ${cpus()[0].model}: ${JOINTS} joints, ${FRAMES} frames`);
console.log(`ms a frame: mean ${mean(measured).toFixed(3)}, median ${typical.toFixed(3)} (by ${STRETCH} frames)`);
for (const [name, part] of [["sending", costs.slice(0, SENDING_FRAMES)], ["afterwards", measured]]) {
  const [worst, over] = [Math.max(...part).toFixed(2), part.filter((cost) => cost > 2).length];
  console.log(`${name}: mean ${mean(part).toFixed(3)} ms, worst ${worst} ms, ${over} of ${part.length} frames over 2 ms`);
}
console.log(`the constructor: ${start.toFixed(1)} ms`);
console.log(`bytes a frame: ${Math.round(bytes / lines)}`);

await browser.close();
site.close();
listener.close();
