// `npm run bench:smoother -- CURES.json` prints what the smoother costs a frame, for the mannequin with 60 joints.

import { readFileSync } from "node:fs";
import * as THREE from "three";
import { Smoother } from "../fadescope-smoother.js";
import { SPEEDS, mannequin } from "./game.js";

const JOINTS = 60;
const FRAMES = 6000;
const cures = JSON.parse(readFileSync(process.argv[2], "utf8"));

/** Every joint has a track for its rotation, its position and its scale. */
async function sixtyJoints() {
  const { character, mixer, bones, actions } = await mannequin();
  while (bones.length < JOINTS)
    bones.push(
      bones
        .at(-1)
        .add(Object.assign(new THREE.Bone(), { name: `extra${bones.length}` }))
        .children.at(-1),
    );
  const filled = ["Idle", "Walk"].map((name) => {
    const clip = actions[name].getClip().clone();
    const turning = clip.tracks.find((track) => track.name === "upper_armL.quaternion");
    for (const bone of bones) {
      const still = ["position", "scale"].map(
        (path) => new THREE.VectorKeyframeTrack(`${bone.name}.${path}`, [0], bone[path].toArray()),
      );
      const turns = /extra/.test(bone.name)
        ? [Object.assign(turning.clone(), { name: `${bone.name}.quaternion` })]
        : [];
      clip.tracks.push(...[...still, ...turns].filter((track) => clip.tracks.every((own) => own.name !== track.name)));
    }
    return mixer.clipAction(clip);
  });
  return { character, mixer, actions: filled };
}

/** The median microseconds of a frame. All that the smoother does within the mixer's update counts too. */
async function cost(framesBetweenCuts) {
  const games = [await sixtyJoints(), await sixtyJoints()];
  const smoother = new Smoother(games[0].character, games[0].mixer, cures);
  const costs = Array.from({ length: FRAMES }, (_, frame) => {
    const clip = 1 - (Math.floor(frame / framesBetweenCuts) % 2);
    const [smoothed, plain] = games.map(({ character, mixer, actions }, index) => {
      actions[1 - clip].stop();
      actions[clip].play();
      character.position.z += (clip * SPEEDS.Walk) / 60;
      const start = performance.now();
      mixer.update(1 / 60);
      if (index === 0) smoother.update(1 / 60);
      return performance.now() - start;
    });
    return 1000 * (smoothed - plain);
  });
  return costs.sort((a, b) => a - b)[FRAMES / 2].toFixed(1);
}

console.log(`steady play: ${await cost(Infinity)} µs`);
console.log(`always hiding a pop and holding feet: ${await cost(14)} µs`);
