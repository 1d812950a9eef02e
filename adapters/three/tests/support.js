import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const scratchFolder = mkdtempSync(join(tmpdir(), "fadescope-three-"));
process.on("exit", () => rmSync(scratchFolder, { recursive: true, force: true }));

/** @param {string} name */
export const scratch = (name) => join(scratchFolder, name);

/**
 * @param {string} text
 * @returns {any[]}
 */
export function parseLines(text) {
  return text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** @param {() => unknown} isDone */
export async function until(isDone) {
  const deadline = performance.now() + 60_000;
  while (!(await isDone())) {
    if (performance.now() > deadline) throw new Error(`gave up waiting for ${isDone}`);
    await sleep(5);
  }
}

export function launchChromium() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("put chromium on PATH, or its path in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-quic", "--enable-unsafe-swiftshader"] });
}

function binary() {
  if (!process.env.FADESCOPE) throw new Error("FADESCOPE must hold the path of a fadescope binary");
  return process.env.FADESCOPE;
}

/**
 * Starts `fadescope record --listen`, which ends with its first connection.
 * @param {import("node:test").TestContext} test
 * @param {string} file
 */
export async function record(test, file, port = 0) {
  const child = spawn(binary(), ["record", "--listen", String(port), "-o", file], { stdio: "pipe" });
  test.after(() => child.kill());
  let messages = "";
  child.stderr.on("data", (text) => (messages += text));
  const closed = once(child, "close");
  const [firstLine] = await Promise.race([once(createInterface(child.stderr), "line"), closed]);
  const listening = /^Listening on 127\.0\.0\.1:(\d+)$/.exec(firstLine);
  if (!listening) throw new Error(`fadescope did not listen: ${messages}`);
  return {
    port: Number(listening[1]),
    async finished() {
      const [status] = await closed;
      if (status !== 0) throw new Error(`fadescope ended with ${status}: ${messages}`);
    },
  };
}

/**
 * What a command prints, whether it finds faults or not.
 * @param {string[]} args
 */
export function fadescope(...args) {
  const FAULTS_FOUND = 1;
  try {
    return execFileSync(binary(), args, { encoding: "utf8", stdio: "pipe" });
  } catch (/** @type {any} */ error) {
    if (error.status !== FAULTS_FOUND) throw error;
    return error.stdout;
  }
}

/** @param {string[]} files */
export const check = (...files) => JSON.parse(fadescope("check", ...files, "--json"));

/**
 * A capture's lines by kind, with each clip and mesh joined and decoded.
 * @param {string} text
 */
export function parseCapture(text) {
  const [header, ...lines] = parseLines(text);
  /** @type {(text: string | undefined, List?: any) => number[]} */
  const numbers = (text = "", List = Float32Array) => [...new List(new Uint8Array(Buffer.from(text, "base64")).buffer)];
  /** @type {Record<string, any>} */
  const clips = {};
  /** @type {any[]} */
  const meshes = [];
  for (const { clip, mesh } of lines) {
    if (clip) {
      const earlier = clips[clip.name]?.more ? clips[clip.name].tracks : [];
      const tracks = clip.tracks.map((track) => ({
        ...track,
        times: numbers(track.times),
        values: numbers(track.values),
      }));
      clips[clip.name] = { ...clip, tracks: [...earlier, ...tracks] };
    } else if (mesh) {
      const earlier = meshes[mesh.id]?.more ? meshes[mesh.id] : {};
      meshes[mesh.id] = { ...earlier, ...mesh, more: mesh.more };
      for (const list of ["binds", "positions", "normals", "uvs", "weights", "influences", "indices"]) {
        const List = list === "influences" || list === "indices" ? Uint32Array : Float32Array;
        meshes[mesh.id][list] = (earlier[list] ?? []).concat(numbers(mesh[list], List));
      }
    }
  }
  const frames = lines.filter((line) => "time" in line);
  return { header, lines, frames, clips, meshes, tree: lines.findLast((line) => line.tree)?.tree };
}

/** @type {(actual: number[], expected: number[], tolerance?: number) => void} */
export function assertNear(actual, expected, tolerance = 2e-6) {
  assert.equal(actual.length, expected.length);
  const wrong = actual.findIndex((value, index) => !(Math.abs(value - expected[index]) < tolerance));
  assert.equal(wrong, -1, `at ${wrong}, ${actual[wrong]} is not ${expected[wrong]}`);
}
