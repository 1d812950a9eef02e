// The adapter with the newest three.js as it is, and with old ones through the bundlers of their day.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { rollup } from "rollup";
import webpack from "webpack";
import * as newest from "./exports.js";
import { scratch } from "./support.js";

const require = createRequire(import.meta.url);
const ENTRY = join(import.meta.dirname, "exports.js");
const moduleOf = (release) => require.resolve(`three-${release}/build/three.module.js`);

async function throughWebpack(release) {
  const file = scratch(`${release}.cjs`);
  const stats = await promisify(webpack)({
    mode: "none",
    entry: ENTRY,
    resolve: { alias: { three: moduleOf(release) } },
    output: { path: dirname(file), filename: basename(file), libraryTarget: "commonjs2" },
  });
  const { errors, warnings } = stats.toJson();
  assert.deepEqual([...errors, ...warnings], []);
  return require(file);
}

async function throughRollup(release) {
  const file = scratch(`${release}.cjs`);
  const bundle = await rollup({
    input: ENTRY,
    plugins: [{ resolveId: (name) => (name === "three" ? moduleOf(release) : null) }],
    onwarn: ({ message }) => assert.fail(message),
  });
  await bundle.write({ file, format: "cjs" });
  return require(file);
}

export const r113 = await throughWebpack("r113");
export const r122 = await throughRollup("r122");
export { newest };

assert.deepEqual([r113.THREE.REVISION, r122.THREE.REVISION], ["113", "122"]);
