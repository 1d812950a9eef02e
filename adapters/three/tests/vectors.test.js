// Holds the smoother to the Rust one, on the vectors that fadescope's tests write. `SMOOTHER_VECTORS` holds their path.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { newest, r113, r122 } from "./releases.js";

assert.ok(process.env.SMOOTHER_VECTORS, "SMOOTHER_VECTORS must hold the path of the vectors");
const { joints, scenes } = JSON.parse(readFileSync(process.env.SMOOTHER_VECTORS, "utf8"));

function setPose(bones, numbers) {
  bones.forEach((bone, index) => {
    bone.position.fromArray(numbers, 10 * index);
    bone.quaternion.fromArray(numbers, 10 * index + 3);
    bone.scale.fromArray(numbers, 10 * index + 7);
  });
}

function skeleton(THREE) {
  const bones = joints.map(({ name }) => Object.assign(new THREE.Bone(), { name: name.replace(".", "") }));
  const model = new THREE.Group();
  joints.forEach(({ parent }, index) => (bones[parent] ?? model).add(bones[index]));
  return { bones, model };
}

/** The furthest that any joint, or a point 10 cm along one of its axes, is from where Rust drew it. */
function worstMiss({ THREE, Smoother }, { cures, frames }) {
  const [own, expected] = [skeleton(THREE), skeleton(THREE)];
  const [character, mixer] = [new THREE.Group().add(own.model), new THREE.AnimationMixer(own.model)];
  const smoother = new Smoother(character, mixer, cures);
  const base = own.model.getObjectByName(cures.lock.chain[0].name).parent;

  // The mixer plays each time and weight, of clips that move every joint, and the pose is then set over its own.
  const actions = new Map();
  for (const [id, , lap] of frames.flatMap(({ plays }) => plays)) {
    if (actions.has(id)) continue;
    const tracks = own.bones.flatMap(({ uuid }) => [
      new THREE.QuaternionKeyframeTrack(`${uuid}.quaternion`, [0], [0, 0, 0, 1]),
      new THREE.VectorKeyframeTrack(`${uuid}.position`, [0, 1], [0, 0, 0, lap > 0 ? 0 : 1, 0, 0]),
    ]);
    actions.set(id, mixer.clipAction(new THREE.AnimationClip(String(id), lap || 1, tracks)).play());
  }

  let worst = 0;
  character.matrixAutoUpdate = false;
  for (const { seconds, plays, base: world, ground_velocity, is_grounded, given, drawn } of frames) {
    for (const action of actions.values()) action.weight = 0;
    for (const [id, time, , weight] of plays) Object.assign(actions.get(id), { time, weight });
    mixer.update(0);
    setPose(own.bones, given);
    const columns = [0, 3, 6, 9].flatMap((at) => [...world.slice(at, at + 3), at === 9 ? 1 : 0]);
    character.matrix.identity();
    character.updateMatrixWorld(true);
    const toBase = base.matrixWorld.clone();
    character.matrix.fromArray(columns).multiply(toBase.invert ? toBase.invert() : toBase.getInverse(toBase));
    smoother.update(seconds, { grounded: is_grounded, velocity: new THREE.Vector3(...ground_velocity) });

    setPose(expected.bones, drawn);
    character.matrix.identity();
    for (const top of [character, expected.model]) top.updateMatrixWorld(true);
    own.bones.forEach((bone, index) => {
      for (const point of [
        [0, 0, 0],
        [0.1, 0, 0],
        [0, 0.1, 0],
      ]) {
        const [a, b] = [bone, expected.bones[index]].map((one) => one.localToWorld(new THREE.Vector3(...point)));
        worst = Math.max(worst, a.distanceTo(b));
      }
    });
  }
  return worst;
}

assert.ok(scenes.length > 0);
for (const release of [newest, r122, r113]) {
  for (const scene of scenes) {
    test(`r${release.THREE.REVISION} is within 0.1 mm of Rust: ${scene.name}`, (t) => {
      const millimetres = 1000 * worstMiss(release, scene);
      t.diagnostic(`${millimetres.toFixed(4)} mm`);
      assert.ok(millimetres < 0.1, `${millimetres} mm`);
    });
  }
}
