// Which joints and meshes are sent, and that the game is left as it was.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { VRMHumanoid } from "@pixiv/three-vrm-core";
import { newest, r113, r122 } from "./releases.js";
import { assertRemixWithin, figure, play, STEP, switches } from "./scene.js";
import { assertNear, parseCapture, scratch } from "./support.js";

const { Matrix4, Quaternion, Vector3 } = newest.THREE;
const jointNames = ({ header }) => header.joints.map(({ name }) => name);

/** Where the capture puts each corner of a mesh's triangles, on the last frame. */
function sentCorners({ header, frames }, { joints, binds, positions, influences, weights, indices }) {
  const { pose } = frames.at(-1);
  const scaleOf = (joint) =>
    joint === undefined ? 1 : header.joints[joint].local[7] * scaleOf(header.joints[joint].parent);
  const matrices = joints.map((joint, place) =>
    new Matrix4()
      .compose(
        new Vector3().fromArray(pose, 7 * joint),
        new Quaternion().fromArray(pose, 7 * joint + 3),
        new Vector3().setScalar(scaleOf(joint)),
      )
      .multiply(new Matrix4().fromArray(binds, 16 * place)),
  );
  return indices.flatMap((vertex) => {
    const by = (place) => new Vector3().fromArray(positions, 3 * vertex).applyMatrix4(matrices[place]);
    if (weights.length === 0) return by(0).toArray();
    const slots = [0, 1, 2, 3].map((slot) => 4 * vertex + slot);
    return slots
      .reduce((sum, slot) => sum.addScaledVector(by(influences[slot]), weights[slot]), new Vector3())
      .toArray();
  });
}

/** Where the newest three.js draws them. */
function drawnCorners(character, mesh) {
  character.updateMatrixWorld(true);
  const place = (vertex) => mesh.getVertexPosition(vertex, new Vector3()).applyMatrix4(mesh.matrixWorld);
  return Array.from(mesh.geometry.index.array).flatMap((vertex) => place(vertex).toArray());
}

/** A scaled and leaning figure with a hat, which walks. */
function dressed(release) {
  const { THREE } = release;
  const scene = figure(release);
  scene.character.scale.setScalar(1.5);
  scene.model.scale.setScalar(0.8);
  scene.model.position.y = -0.5;
  scene.afterMixer = () => scene.model.rotateZ(0.005);
  const hat = new THREE.Mesh(new (THREE.BoxBufferGeometry ?? THREE.BoxGeometry)(0.3, 0.1, 0.3));
  scene.bones.head.add(Object.assign(hat.translateY(0.1), { name: "hat" }));
  scene.action("Walk").play();
  return { ...scene, hat };
}

for (const release of [newest, r122, r113]) {
  const { THREE } = release;
  describe(`r${THREE.REVISION}`, () => {
    test("the meshes land where three.js draws them, under scaled and scripted nodes", async (t) => {
      const [capture, reference] = [await play(t, dressed(release), 30), dressed(newest)];
      await play(t, reference, 30);
      const [skin, hat] = ["suit", undefined].map((name) => capture.meshes.find(({ material }) => material === name));
      assertNear(sentCorners(capture, skin), drawnCorners(reference.character, reference.skin), 1e-4);
      assertNear(sentCorners(capture, hat), drawnCorners(reference.character, reference.hat), 1e-4);
      assert.deepEqual([capture.meshes.length, skin.color, skin.positions.length], [2, [1, 0, 0], 3 * 24 * 15]);
      assertRemixWithin(capture, 0.1);
    });

    test("a second skeleton, hidden or with no skin, and a name tag are left out", async (t) => {
      const scene = figure(release);
      const [hidden, bare] = [scene.model.clone(), scene.bones.hips.clone()];
      hidden.visible = false;
      for (const twin of [hidden, bare]) twin.traverse((node) => (node.name = `rest_${node.name}`));
      scene.model.add(hidden, bare);
      scene.character.add(new THREE.Mesh(scene.skin.geometry));
      scene.action("Walk").play();
      const capture = await play(t, scene, 20);
      assert.deepEqual(jointNames(capture).sort(), ["Group", "model", ...Object.keys(scene.bones)].sort());
      assert.equal(capture.meshes.length, 1);
      assertRemixWithin(capture, 0.1);
    });

    test("a mixer that already plays still gives the rest pose", async (t) => {
      const [fresh, late] = [figure(release), figure(release)];
      late.action("Walk").setEffectiveWeight(0.5).play();
      late.mixer.update(0.3);
      const file = scratch(`late-${THREE.REVISION}.capture`);
      const scope = new release.Fadescope(late.character, late.mixer, { enabled: true, file });
      for (let frame = 0; frame < 10; frame++) {
        scope.frame(STEP);
        late.mixer.update(STEP);
      }
      await scope.close();
      const capture = { file, ...parseCapture(readFileSync(file, "utf8")) };
      assert.deepEqual(capture.header.joints, (await play(t, fresh, 0)).header.joints);
      assert.deepEqual(capture.frames[0].layers[0].clips, [{ name: "Walk", weight: 0.5, time: 0.3, speed: 1, id: 1 }]);
      assert.deepEqual(switches(capture), []);
      assertRemixWithin(capture, 0.1);
    });

    test("the game plays the same with it as without", async (t) => {
      const run = async (enabled) => {
        const scene = dressed(release);
        const smooth = scene.clip("Smooth");
        smooth.tracks[1].setInterpolation(THREE.InterpolateSmooth);
        const action = scene.mixer.clipAction(smooth);
        const seen = [];
        const random = t.mock.method(Math, "random");
        const scope = new release.Fadescope(scene.character, scene.mixer, { enabled, file: scratch("same.capture") });
        for (let frame = 0; frame < 40; frame++) {
          if (frame === 5) assert.equal(action.reset().fadeIn(0.2).play(), action);
          assert.equal(scene.mixer.update(STEP), scene.mixer);
          scope.frame(STEP);
          scene.character.traverse(({ position, quaternion, matrixWorld }) => {
            seen.push(...position.toArray(), ...quaternion.toArray(), ...matrixWorld.elements);
          });
        }
        await scope.close();
        return [seen, random.mock.callCount()];
      };
      assert.deepEqual(await run(true), await run(false));
    });
  });
}

test("a VRM's clips land on the bones that are drawn", async (t) => {
  const scene = figure(newest);
  const { THREE, bones, model } = scene;
  // A bone that the humanoid lacks, and the half turn that version 0 gets.
  const armature = Object.assign(new THREE.Bone(), { name: "armature" }).rotateX(1).translateY(0.2);
  model.add(armature);
  armature.attach(bones.hips);
  const humanoid = new VRMHumanoid(Object.fromEntries(Object.entries(bones).map(([name, node]) => [name, { node }])));
  model.add(humanoid.normalizedHumanBonesRoot).rotateY(Math.PI);
  scene.afterMixer = () => humanoid.update();
  const normalized = Object.keys(bones).map((name) => humanoid.getNormalizedBoneNode(name).name);
  const [idle, walk] = [scene.action("Idle", normalized).play(), scene.action("Walk", normalized)];
  scene.mixer
    .clipAction(THREE.AnimationUtils.makeClipAdditive(scene.clip("Lean", normalized)))
    .setEffectiveWeight(0.5)
    .play();
  const capture = await play(t, scene, 60, (frame) => frame === 20 && [idle.fadeOut(0.1), walk.fadeIn(0.3).play()]);
  assert.deepEqual(jointNames(capture).toSorted(), ["Group", "model", "armature", ...Object.keys(bones)].sort());
  assert.equal(capture.clips.Walk.tracks.length, 16);
  assertNear(sentCorners(capture, capture.meshes[0]), drawnCorners(scene.character, scene.skin), 1e-4);
  assertRemixWithin(capture, 0.1);
});

test("the root is upright, though the character lies on its back or leans", async () => {
  const scene = figure(newest);
  const { character, model } = scene;
  // As FBXLoader leaves a file whose up is z.
  model.rotateX(-Math.PI / 2);
  scene.action("Walk").play();
  const file = scratch("upright.capture");
  const scope = new scene.Fadescope(model, scene.mixer, { enabled: true, file });
  for (let frame = 0; frame < 30; frame++) {
    character.rotateY(0.02);
    scene.mixer.update(STEP);
    model.rotateX(0.005);
    scope.frame(STEP);
  }
  await scope.close();
  assertNear(parseCapture(readFileSync(file, "utf8")).frames[29].root, [0, 0, 0, ...character.quaternion]);
  assertRemixWithin({ file }, 0.1);
});

test("a figure of plain meshes, in r113's old geometry", async (t) => {
  const { THREE } = r113;
  const [character, arm] = [new THREE.Group(), new THREE.Mesh(new THREE.BoxGeometry(0.2, 1, 0.2))];
  arm.name = "arm";
  const mixer = new THREE.AnimationMixer(character.add(arm));
  mixer
    .clipAction(new THREE.AnimationClip("Lift", 1, [new THREE.NumberKeyframeTrack("arm.position[y]", [0, 1], [0, 1])]))
    .play();
  const capture = await play(t, { ...r113, character, mixer }, 20);
  character.updateMatrixWorld();
  const corners = arm.geometry.faces.flatMap(({ a, b, c }) => [a, b, c]);
  const drawn = corners.flatMap((vertex) => arm.localToWorld(arm.geometry.vertices[vertex].clone()).toArray());
  assertNear(sentCorners(capture, capture.meshes[0]), drawn, 1e-4);
  assertRemixWithin(capture, 0.1);
});

test("each material has its own triangles, and an outline has none", async (t) => {
  const scene = figure(newest);
  const { THREE, skin } = scene;
  const materials = [{ name: "hips" }, { name: "rest" }, { side: THREE.BackSide }, { visible: false }];
  skin.material = materials.map((settings) => new THREE.MeshBasicMaterial(settings));
  skin.geometry.addGroup(0, 36, 0);
  skin.geometry.addGroup(36, 72, 1);
  for (const material of [1, 2, 3]) skin.geometry.addGroup(108, Infinity, material);
  const capture = await play(t, scene, 1);
  assert.deepEqual(
    capture.meshes.map(({ material, positions }) => [material, positions.length / 3]),
    [
      ["hips", 24],
      ["rest", 24 * 14],
    ],
  );
  assertNear(
    capture.meshes.flatMap((mesh) => sentCorners(capture, mesh)),
    drawnCorners(scene.character, skin),
    1e-4,
  );
});

test("a hull that is turned inside out is an outline, and a hollow that is open is not", async (t) => {
  const scene = figure(newest);
  const { THREE, bones } = scene;
  const [hull, bowl] = [Math.PI, Math.PI / 2].map(
    (arc) => new THREE.SphereGeometry(0.2, 40, 40, 0, 2 * Math.PI, 0, arc),
  );
  for (const [name, geometry] of Object.entries({ hull, bowl })) {
    bones.head.add(new THREE.Mesh(geometry.scale(-1, 1, 1), new THREE.MeshBasicMaterial({ name })));
  }
  const { meshes } = await play(t, scene, 1);
  assert.deepEqual(
    meshes.flatMap(({ material }) => material),
    ["bowl", "suit"],
  );
});

test("meshes can be left out, or chosen", async (t) => {
  const none = await play(t, dressed(newest), 5, undefined, { meshes: false });
  assert.deepEqual(none.meshes, []);
  assertRemixWithin(none, 0.1);
  const scene = dressed(newest);
  const chosen = await play(t, scene, 5, undefined, { meshes: [scene.skin] });
  assert.deepEqual(
    chosen.meshes.map(({ material }) => material),
    ["suit"],
  );
});

test("a large mesh goes out in small lines, one after each frame", async (t) => {
  const scene = figure(newest);
  const ball = new scene.THREE.Mesh(new scene.THREE.SphereGeometry(0.2, 150, 150));
  ball.material.map = new scene.THREE.Texture();
  scene.bones.head.add(ball);
  const capture = await play(t, scene, 200);
  const [sent] = capture.meshes;
  assertNear(sentCorners(capture, sent), drawnCorners(scene.character, ball), 1e-4);
  const { index, attributes } = ball.geometry;
  assertNear(
    sent.indices.map((vertex) => sent.uvs[2 * vertex + 1]),
    Array.from(index.array, (vertex) => 1 - attributes.uv.getY(vertex)),
  );
  const lines = capture.lines.filter(({ mesh }) => mesh?.id === 0);
  assert.ok(lines.every((line) => JSON.stringify(line).length < 32_000));
  const between = capture.lines.slice(capture.lines.indexOf(lines[0]), capture.lines.indexOf(lines.at(-1)));
  assert.ok(between.filter((line) => "time" in line).length > 20);
});

test("the unit is guessed for a giant or a speck, unless it is given", async (t) => {
  for (const [height, options, unit] of [
    [20, {}, 0.09],
    [175, {}, 0.01],
    [0.018, {}, 100],
    [3, {}, undefined],
    [20, { unit: 1 }, 1],
  ]) {
    const scene = figure(newest);
    scene.model.scale.setScalar(height / 1.8);
    scene.action("Walk").play();
    const capture = await play(t, scene, 10, undefined, options);
    assert.equal(capture.header.unit, unit);
    assert.equal(capture.warnings.length, unit && !options.unit ? 1 : 0);
    assertRemixWithin(capture, 0.1);
  }
});

test("a bone that is scaled to nothing is no NaN", async (t) => {
  const scene = figure(r113);
  const { frames } = await play(t, scene, 2, () => scene.bones.head.scale.setScalar(0));
  assert.deepEqual(
    frames.map(({ nan, pose }) => [nan, pose.length]),
    Array(2).fill([undefined, 7 * 17]),
  );
});
