// Runs in the browser, for bench.js.

import * as THREE from "three";
import { Fadescope } from "../fadescope.js";

/**
 * The milliseconds that the adapter adds to each frame, in its own call, in its timer and in the mixer's update.
 * @param {{ port: number, batch?: number, joints: number, frames: number }} settings
 */
export async function measure({ port, batch, joints, frames }) {
  const [plain, watched] = [crossfadingCharacter(joints), crossfadingCharacter(joints)];
  const scope = new Fadescope(watched.character, watched.mixer, { port, batch });
  const keys = new Set(["KeyW", "ShiftLeft"]);
  const delta = 1 / 60;
  /** @param {() => void} work */
  const timed = (work) => {
    const start = performance.now();
    work();
    return performance.now() - start;
  };
  let timers = 0;
  const { setTimeout } = window;
  /** @type {(work: () => void, wait: number) => number} */
  const timedTimeout = (work, wait) => setTimeout(() => (timers += timed(work)), wait);
  Object.assign(window, { setTimeout: timedTimeout });
  const costs = [];
  for (let frame = 0; frame < frames; frame++) {
    // One call a frame meets cold caches, as in a game. A tight loop would flatter it.
    await new Promise(requestAnimationFrame);
    watched.character.translateZ(delta).rotateY(0.01);
    // The second mixer finds the code warm, so they take turns.
    const [first, second] = (frame % 2 ? [plain, watched] : [watched, plain]).map(({ mixer }) =>
      timed(() => mixer.update(delta)),
    );
    watched.character.updateMatrixWorld();
    const call = timed(() => scope.frame(delta, { state: "Run", keys, params: { speed: frame * delta } }));
    costs.push(call + timers + (frame % 2 ? second - first : first - second));
    timers = 0;
  }
  await scope.close();
  return costs;
}

/** @param {number} count */
function crossfadingCharacter(count) {
  const character = new THREE.Group();
  /** @type {THREE.Bone[]} */
  const bones = [];
  for (let index = 0; index < count; index++) {
    const bone = new THREE.Bone();
    bone.name = `bone${index}`;
    bone.position.set(0.013, 0.11, 0.007);
    (index % 6 === 0 ? (bones[0] ?? character) : bones[index - 1]).add(bone);
    bones.push(bone);
  }
  const mixer = new THREE.AnimationMixer(character);
  for (const name of ["Walk", "Run"]) {
    const turns = () => [0, 1].flatMap(() => new THREE.Quaternion().random().toArray());
    const tracks = bones.map((bone) => new THREE.QuaternionKeyframeTrack(`${bone.name}.quaternion`, [0, 1], turns()));
    mixer.clipAction(new THREE.AnimationClip(name, 1, tracks)).setEffectiveWeight(0.5).play();
  }
  return { character, mixer };
}
