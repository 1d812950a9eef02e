// The bundled mannequin as a game has it, and measures of its motion that owe nothing to fadescope.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export const MANNEQUIN = join(import.meta.dirname, "../../../assets/mannequin.glb");
/** In metres a second, as each clip steps. */
export const SPEEDS = { Idle: 0, Walk: 1.2, Run: 3.6, Jump: 0, Wave: 0 };

export const loadModel = (file) => new GLTFLoader().parseAsync(new Uint8Array(readFileSync(file)).buffer, "");

/** Its clips play in place, and the game moves `character`. */
export async function mannequin(file = MANNEQUIN) {
  const { scene, animations } = await loadModel(file);
  const [character, mixer, bones] = [new THREE.Group().add(scene), new THREE.AnimationMixer(scene), []];
  scene.traverse((node) => node.isBone && bones.push(node));
  for (const clip of animations) clip.tracks = clip.tracks.filter(({ name }) => !name.startsWith("root."));
  const actions = Object.fromEntries(animations.map((clip) => [clip.name, mixer.clipAction(clip)]));
  return { character, mixer, bones, actions };
}

/** Each bone's place in the character's space and in the world, by name. */
export function snapshot({ character, bones }) {
  const all = Array.isArray(bones) ? bones : Object.values(bones);
  const world = Object.fromEntries(all.map((bone) => [bone.name, bone.getWorldPosition(new THREE.Vector3())]));
  return { world, own: Object.values(world).map((place) => character.worldToLocal(place.clone())) };
}

/** How far apart two snapshots are at worst. */
export const apart = (a, b) => Math.max(...a.own.map((place, bone) => place.distanceTo(b.own[bone])));

/** The furthest that a bone's step on one frame is from every blend of its steps before and after. */
export function worstPop(frames) {
  const step = (frame, bone) => frames[frame].own[bone].clone().sub(frames[frame - 1].own[bone]);
  let worst = 0;
  for (let frame = 2; frame + 1 < frames.length; frame++) {
    frames[frame].own.forEach((_, bone) => {
      const [before, now, after] = [-1, 0, 1].map((by) => step(frame + by, bone));
      const usual = before.equals(after)
        ? before
        : new THREE.Line3(before, after).closestPointToPoint(now, true, now.clone());
      worst = Math.max(worst, now.distanceTo(usual));
    });
  }
  return worst;
}

/** How far the mannequin's feet go in all while they are down. The first frame stands, and `floor(frame)` carries it. */
export function skating(frames, floor = () => new THREE.Vector3()) {
  const place = (frame, bone) => frames[frame].world[bone].clone().sub(floor(frame));
  let total = 0;
  for (let frame = 1; frame < frames.length; frame++) {
    for (const side of "LR") {
      const isDown = (bone) => [frame - 1, frame].every((at) => place(at, bone).y < place(0, bone).y + 0.02);
      const slip = (bone) =>
        place(frame, bone)
          .sub(place(frame - 1, bone))
          .setY(0)
          .length();
      const slips = [`foot${side}`, `toe${side}`].filter(isDown).map(slip);
      if (slips.length > 0) total += Math.min(...slips);
    }
  }
  return total;
}
