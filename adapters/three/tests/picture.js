// Plays the example into a viewer that is listening, and pictures the frame that pops: node picture.js PORT OUT.png
// The game stays connected until a line comes on standard input.

import { once } from "node:events";
import { serve } from "../example/serve.js";
import { launchChromium, until } from "./support.js";

const [port, path] = process.argv.slice(2);
const site = await serve(0);
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 400, height: 720 } });
await page.addInitScript("now = 0; requestAnimationFrame = (callback) => { globalThis.nextFrame = callback; }");
await page.goto(`${site.url}?port=${port}`);
await until(() => page.evaluate("'nextFrame' in globalThis"));

/** @param {number} frames */
const play = (frames) => page.evaluate(`for (let n = 0; n < ${frames}; n++) nextFrame((now += 1000 / 60))`);

await play(50);
await page.keyboard.down("w");
await play(7);
await page.keyboard.up("w");
await play(1);
await page.screenshot({ path });
await play(70);
console.log("played");
await once(process.stdin, "data");
process.stdin.destroy();
await browser.close();
site.close();
