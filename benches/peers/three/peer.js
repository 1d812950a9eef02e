// `peer.js pose MODEL WALK RUN` prints the microseconds of a tick, and a checksum of the pose.
// `peer.js load MODEL` prints the milliseconds of a load, of glTF or of FBX.

import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { AnimationMixer, Bone, Loader, LoadingManager, Texture, Vector3 } from "three";
import { FBXLoader } from "three/addons/loaders/FBXLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// As in src/bench/pose.rs.
const WEIGHT = 0.5;
const TICK = 1 / 60;
const CHECKED_TICK = 10;

const TICKS_A_RUN = 40;
// Twice what the others get, so that the JIT has warmed up.
const BUDGET_MS = 2000;

/**
 * Node has no image decoder, so textures stay blank. fadescope's figure has no decoding either.
 * @param {string} path
 */
function load(path) {
  const loader = new GLTFLoader().register((parser) => {
    const loadOwnBuffer = parser.loadBuffer.bind(parser);
    parser.loadBuffer = async (index) => {
      /** @type {string | undefined} */
      const uri = parser.json.buffers[index].uri;
      return uri === undefined ? loadOwnBuffer(index) : read(resolve(dirname(path), decodeURIComponent(uri)));
    };
    return { name: "files_in_node", loadTexture: async () => new Texture() };
  });
  return loader.parseAsync(read(path), "");
}

class BlankTextures extends Loader {
  /** @override */
  load() {
    return new Texture();
  }
}

/** @param {string} path */
function loadFbx(path) {
  return new FBXLoader(new LoadingManager().addHandler(/./, new BlankTextures())).parse(read(path), "");
}

/**
 * @param {string} path
 * @returns {ArrayBuffer}
 */
function read(path) {
  const { buffer, byteOffset, length } = readFileSync(path);
  return buffer.byteLength === length ? buffer : buffer.slice(byteOffset, byteOffset + length);
}

/**
 * The milliseconds of the fastest run.
 * @param {() => unknown} work
 */
async function best(work) {
  let least = Infinity;
  for (const end = performance.now() + BUDGET_MS; performance.now() < end; ) {
    const start = performance.now();
    await work();
    least = Math.min(least, performance.now() - start);
  }
  return least;
}

/**
 * @param {string} path
 * @param {string[]} clipNames
 */
async function timePose(path, clipNames) {
  const { scene, animations } = await load(path);
  const mixer = new AnimationMixer(scene);
  clipNames.forEach((name, index) => {
    const clip = animations.find((animation) => animation.name === name);
    if (clip === undefined) throw new Error(`there is no clip named ${name}`);
    mixer.clipAction(clip).setEffectiveWeight(index === 0 ? 1 - WEIGHT : WEIGHT).play();
  });
  /** @param {number} ticks */
  const run = (ticks) => {
    for (let tick = 0; tick < ticks; tick++) {
      mixer.update(TICK);
      scene.updateMatrixWorld();
    }
  };

  run(CHECKED_TICK);
  let checksum = 0;
  scene.traverse((node) => {
    if (node instanceof Bone) checksum += new Vector3().setFromMatrixPosition(node.matrixWorld).length();
  });
  const microseconds = ((await best(() => run(TICKS_A_RUN))) * 1000) / TICKS_A_RUN;
  return `${microseconds.toFixed(3)} ${checksum.toFixed(4)}`;
}

const [work, path, ...clipNames] = process.argv.slice(2);
if (work === "pose" && clipNames.length === 2) {
  console.log(await timePose(path, clipNames));
} else if (work === "load" && path !== undefined) {
  console.log((await best(() => (/\.fbx$/i.test(path) ? loadFbx(path) : load(path)))).toFixed(2));
} else {
  console.error("usage: peer.js pose MODEL WALK RUN | peer.js load MODEL");
  process.exitCode = 2;
}
