// `npm run bench` prints what the adapter costs a game's main thread in Chromium, with a live WebSocket.

import { once } from "node:events";
import { cpus } from "node:os";
import { WebSocketServer } from "ws";
import { serve } from "../example/serve.js";
import { launchChromium, until } from "./support.js";

const JOINTS = 60;
const WARM_UP_FRAMES = 300;
const FRAMES = 1200;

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
const settings = { module: "/tests/bench-page.js", port, joints: JOINTS, frames: WARM_UP_FRAMES + FRAMES };
/** @type {{ call: number, mixer: number }[]} */
const costs = await page.evaluate(async (settings) => (await import(settings.module)).measure(settings), settings);
// A dropped frame costs nothing, so the figure counts only if all arrived.
await until(() => lines === 1 + settings.frames);

const measured = costs.slice(WARM_UP_FRAMES);
/** @type {(values: number[], share: number) => string} */
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * values.length)].toFixed(3);
const totals = measured.map(({ call, mixer }) => call + mixer);
console.log(`Chromium ${browser.version()} on ${cpus()[0].model}: ${JOINTS} joints, ${FRAMES} frames`);
console.log(`ms a frame: median ${quantile(totals, 0.5)}, 90th percentile ${quantile(totals, 0.9)}`);
console.log(`bytes a frame: ${Math.round(bytes / lines)}`);

await browser.close();
site.close();
listener.close();
