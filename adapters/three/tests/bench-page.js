// Runs in the browser, for bench.js.

import * as THREE from "three";
import { Fadescope } from "../fadescope.js";

const FADE_EVERY = 60;

/**
 * Marks in the browser's trace what is timed: the adapter's own call, its timer, and a mixer with it and without.
 * @param {{ port: number, batch?: number, joints: number, frames: number }} settings
 */
export async function play({ port, batch, joints, frames }) {
  const [plain, watched] = [crossfadingCharacter(joints), crossfadingCharacter(joints)];
  const timed = (name, work) => {
    console.timeStamp("start");
    const result = work();
    console.timeStamp(name);
    return result;
  };
  const scope = timed("constructor", () => new Fadescope(watched.character, watched.mixer, { port, batch }));
  const keys = new Set(["KeyW", "ShiftLeft"]);
  const delta = 1 / 60;
  const { setTimeout } = window;
  window.setTimeout = (work, wait) => setTimeout(() => timed("timer", work), wait);
  for (let frame = 0; frame < frames; frame++) {
    // One call a frame meets cold caches, as in a game. A tight loop would flatter it.
    await new Promise(requestAnimationFrame);
    for (const { actions } of frame % FADE_EVERY === 0 ? [plain, watched] : []) {
      const [from, to] = [0, 1].map((step) => actions[(frame / FADE_EVERY + step) % actions.length]);
      from.crossFadeTo(to.reset().play(), 0.9, false);
    }
    watched.character.translateZ(delta).rotateY(0.01);
    // The second mixer finds the code warm, so they take turns.
    for (const one of frame % 2 ? [plain, watched] : [watched, plain]) {
      timed(one === plain ? "plain" : "watched", () => one.mixer.update(delta));
    }
    watched.character.updateMatrixWorld();
    timed("frame", () => scope.frame(delta, { state: "Run", keys, params: { speed: frame * delta } }));
  }
  await scope.close();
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
  const geometry = new THREE.SphereGeometry(0.5, 141, 141);
  const vertices = geometry.attributes.position.count;
  const influences = Uint16Array.from({ length: 4 * vertices }, (_, index) => index % count);
  geometry.setAttribute("skinIndex", new THREE.BufferAttribute(influences, 4));
  geometry.setAttribute("skinWeight", new THREE.BufferAttribute(new Float32Array(4 * vertices).fill(0.25), 4));
  const skin = new THREE.SkinnedMesh(geometry);
  character.add(skin).updateMatrixWorld();
  skin.bind(new THREE.Skeleton(bones));

  const mixer = new THREE.AnimationMixer(character);
  const times = Array.from({ length: 61 }, (_, key) => key / 30);
  const actions = ["Idle", "Walk", "Run", "Jump", "Fall", "Land"].map((name) => {
    const tracks = bones.flatMap((bone) => [
      new THREE.VectorKeyframeTrack(
        `${bone.name}.position`,
        times,
        times.flatMap(() => bone.position.toArray()),
      ),
      new THREE.QuaternionKeyframeTrack(
        `${bone.name}.quaternion`,
        times,
        times.flatMap(() => new THREE.Quaternion().random().toArray()),
      ),
    ]);
    return mixer.clipAction(new THREE.AnimationClip(name, 2, tracks));
  });
  actions[0].play();
  return { character, mixer, actions };
}
