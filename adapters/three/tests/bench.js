// `npm run bench [-- BATCH]` prints what the adapter costs a game's main thread in Chromium, with a live WebSocket.

import { once } from "node:events";
import { cpus } from "node:os";
import { WebSocketServer } from "ws";
import { serve } from "../example/serve.js";
import { launchChromium, until } from "./support.js";

const JOINTS = 60;
const WARM_UP_FRAMES = 300;
const FRAMES = 1200;
const STRETCH = 12;

const listener = new WebSocketServer({ host: "127.0.0.1", port: 0 });
await once(listener, "listening");
let [lines, bytes] = [0, 0];
listener.on("connection", (socket) =>
  socket.on("message", (message) => {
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
const settings = { module: "/tests/bench-page.js", port, batch, joints: JOINTS, frames: WARM_UP_FRAMES + FRAMES };
/** @type {number[]} */
const costs = await page.evaluate(async (settings) => (await import(settings.module)).measure(settings), settings);
// A dropped frame costs nothing, so the figure counts only if all arrived.
await until(() => lines === 1 + settings.frames);

const measured = costs.slice(WARM_UP_FRAMES);
/** @type {(values: number[]) => number} */
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
// The median frame would leave out the sends, and the plain mean counts the time given to other processes.
const stretches = [];
for (let start = 0; start < FRAMES; start += STRETCH) stretches.push(mean(measured.slice(start, start + STRETCH)));
const typical = stretches.toSorted((a, b) => a - b)[stretches.length >> 1];
console.log(`Chromium ${browser.version()} on ${cpus()[0].model}: ${JOINTS} joints, ${FRAMES} frames`);
console.log(`ms a frame: mean ${mean(measured).toFixed(3)}, median ${typical.toFixed(3)} (by ${STRETCH} frames)`);
console.log(`bytes a frame: ${Math.round(bytes / lines)}`);

await browser.close();
site.close();
listener.close();
