// A small skinned figure for any release of three.js, and a way to play it into a capture.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fadescope, parseCapture, scratch } from "./support.js";

export const STEP = 1 / 60;
export const LOWER_BODY = [
  "hips",
  "leftUpperLeg",
  "leftLowerLeg",
  "leftFoot",
  "rightUpperLeg",
  "rightLowerLeg",
  "rightFoot",
];
export const UPPER_BODY = [
  "spine",
  "head",
  ...["left", "right"].flatMap((side) => ["UpperArm", "LowerArm", "Hand"].map((part) => side + part)),
];

/** Each bone's name, parent and place in the world. */
const BONES = [
  ["hips", undefined, [0, 1, 0]],
  ["spine", "hips", [0, 1.2, 0]],
  ["head", "spine", [0, 1.7, 0]],
  ...[
    ["left", 1],
    ["right", -1],
  ].flatMap(([side, x]) => [
    [`${side}UpperArm`, "spine", [0.2 * x, 1.5, 0]],
    [`${side}LowerArm`, `${side}UpperArm`, [0.5 * x, 1.5, 0]],
    [`${side}Hand`, `${side}LowerArm`, [0.8 * x, 1.5, 0]],
    [`${side}UpperLeg`, "hips", [0.1 * x, 0.95, 0]],
    [`${side}LowerLeg`, `${side}UpperLeg`, [0.1 * x, 0.5, 0]],
    [`${side}Foot`, `${side}LowerLeg`, [0.1 * x, 0.1, 0]],
  ]),
];

/** 1.8 m tall, with a box on each bone. No two bones have the same axes. */
export function figure(release) {
  const { THREE } = release;
  const [character, model] = [new THREE.Group(), new THREE.Group()];
  model.name = "model";
  character.add(model);
  const bones = {};
  const [positions, skinIndices, skinWeights] = [[], [], []];
  const box = new (THREE.BoxBufferGeometry ?? THREE.BoxGeometry)(0.2, 0.2, 0.2);
  const indices = BONES.flatMap(([name, parent, place], index) => {
    const bone = (bones[name] = Object.assign(new THREE.Bone(), { name }));
    bone.position.fromArray(place);
    bone.rotation.set(0.3 * index, 1 - 0.2 * index, 0.5);
    (bones[parent] ?? model).attach(bone);
    const parentIndex = Math.max(
      0,
      BONES.findIndex(([other]) => other === parent),
    );
    const first = positions.length / 3;
    box.attributes.position.array.forEach((value, at) => positions.push(value + place[at % 3]));
    for (let vertex = first; vertex < positions.length / 3; vertex++) {
      skinIndices.push(index, parentIndex, 0, 0);
      skinWeights.push(204, 51, 0, 0);
    }
    return Array.from(box.index.array, (vertex) => first + vertex);
  });
  const geometry = new THREE.BufferGeometry();
  geometry.setIndex(indices);
  geometry.setAttribute("position", new THREE.Float32BufferAttribute(positions, 3));
  geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(skinIndices, 4));
  geometry.setAttribute("skinWeight", new THREE.Uint8BufferAttribute(skinWeights, 4, true));
  const skin = new THREE.SkinnedMesh(geometry, new THREE.MeshBasicMaterial({ name: "suit", color: 0xff0000 }));
  model.add(skin).updateMatrixWorld(true);
  skin.bind(new THREE.Skeleton(Object.values(bones)));
  const mixer = new THREE.AnimationMixer(model);

  let clips = 0;
  /** A loop of one second, unlike any other, that swings the nodes and bobs the first. */
  function clip(name, nodes = Object.keys(bones)) {
    const phase = 2 * clips++;
    const times = [0, 0.25, 0.5, 0.75, 1];
    const swing = (time, index) => 0.4 * Math.sin(2 * Math.PI * time + phase + index) + 0.2 * Math.cos(phase);
    const tracks = nodes.flatMap((nodeName, index) => {
      const node = model.getObjectByName(nodeName);
      const turn = (time) => new THREE.Quaternion().setFromEuler(new THREE.Euler(swing(time, index), 0.1 * phase, 0));
      const turns = times.flatMap((time) => node.quaternion.clone().multiply(turn(time)).toArray());
      const places = times.flatMap((time) =>
        node.position
          .clone()
          .addScalar(0.1 * swing(time, 0))
          .toArray(),
      );
      const turning = new THREE.QuaternionKeyframeTrack(`${nodeName}.quaternion`, times, turns);
      return /hips/.test(nodeName)
        ? [turning, new THREE.VectorKeyframeTrack(`${nodeName}.position`, times, places)]
        : [turning];
    });
    return new THREE.AnimationClip(name, 1, tracks);
  }
  const action = (...values) => mixer.clipAction(clip(...values));
  return { ...release, character, model, bones, skin, mixer, clip, action };
}

let files = 0;

/**
 * Plays a scene at 60 Hz, on a curved path. `each(frame)` runs before the mixer, and may return the frame's details.
 * @param {import("node:test").TestContext} t
 */
export async function play(t, scene, frames, each = () => {}, options = {}) {
  const warnings = [];
  t.mock.method(console, "warn", (text) => warnings.push(text));
  const file = scratch(`scene-${files++}.capture`);
  const scope = new scene.Fadescope(scene.character, scene.mixer, { enabled: true, file, ...options });
  for (let frame = 0; frame < frames; frame++) {
    const details = each(frame);
    scene.character.rotateY(0.01).translateZ(STEP);
    scene.mixer.update(STEP);
    scene.afterMixer?.();
    scope.frame(STEP, details?.params ? details : undefined);
  }
  await scope.close();
  return { file, warnings, ...parseCapture(readFileSync(file, "utf8")) };
}

/** Asserts how far fadescope's own mix of the sent clips is from the sent poses. */
export function assertRemixWithin({ file }, centimetres) {
  const report = fadescope("inspect", file, "--json");
  const [, metres] = /"remix_miss": ([\d.e-]+)/.exec(report) ?? assert.fail(`there is no remix: ${report}`);
  assert.ok(100 * metres <= centimetres, `the remix is ${100 * metres} cm from the game`);
}

/** For each change of a layer's `current`: the frame, the clips of the new node, and the `switch`. */
export function switches({ frames }, layer = 0) {
  return frames.flatMap(({ layers }, frame) => {
    const { clips = [], current, switch: change } = layers[layer] ?? {};
    const isSame = frame === 0 || current === frames[frame - 1].layers[layer]?.current;
    if (isSame && frame > 0) assert.equal(change, undefined);
    const names = clips.filter(({ id }) => id === current).map(({ name }) => name);
    return isSame ? [] : [[frame, names.join(), change]];
  });
}
