// What the lines say, from a real mixer under Node.js.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import * as THREE from "three";
import { Fadescope } from "../fadescope.js";
import { assertNear, check, parseCapture, scratch } from "./support.js";

let files = 0;

/** Hips at 1 m and a foot below them. Each clip holds the hips at its own x, and Slide moves them at 1 m/s. */
function rig() {
  const [character, hips, foot] = [new THREE.Group(), new THREE.Bone(), new THREE.Bone()];
  [hips.name, foot.name] = ["hips", "foot"];
  character.add(hips.translateY(1).add(foot.translateY(-0.9)));
  const skin = new THREE.SkinnedMesh();
  character.add(skin).updateMatrixWorld();
  skin.bind(new THREE.Skeleton([hips, foot]));
  const mixer = new THREE.AnimationMixer(character);
  /** @type {(name: string, from: number, to?: number) => THREE.AnimationAction} */
  const action = (name, from, to = from) => {
    const track = new THREE.VectorKeyframeTrack("hips.position", [0, 1], [from, 1, 0, to, 1, 0]);
    return mixer.clipAction(new THREE.AnimationClip(name, 1, [track]));
  };
  const [left, right, slide] = [action("Left", -1), action("Right", 1), action("Slide", 0, 1)];
  return { character, hips, foot, mixer, action, left, right, slide };
}

/**
 * @param {import("node:test").TestContext} t
 * @param {import("../fadescope.js").Options} [options]
 */
function start(t, parts = rig(), options = {}) {
  /** @type {string[]} */
  const warnings = [];
  t.mock.method(console, "warn", (/** @type {string} */ text) => warnings.push(text));
  const file = scratch(`${files++}.capture`);
  const scope = new Fadescope(parts.character, parts.mixer, { enabled: true, file, ...options });
  /** @type {(delta: number, details?: import("../fadescope.js").Details) => void} */
  const step = (delta, details) => {
    parts.mixer.update(delta);
    scope.frame(delta, details);
  };
  const finish = async () => {
    await scope.close();
    return parseCapture(readFileSync(file, "utf8"));
  };
  return { ...parts, scope, file, warnings, step, finish };
}

test("the rest pose is the bind pose, however the character stands", async (t) => {
  const parts = rig();
  parts.character.translateX(5).rotateY(1);
  parts.foot.rotateX(1).translateZ(0.3);
  parts.foot.userData.name = "foot.L";
  const { header } = await start(t, parts, { character: "Hero", unit: 0.5 }).finish();
  assert.deepEqual(
    header.joints.map(({ name, parent }) => [name, parent]),
    [
      ["Group", undefined],
      ["hips", 0],
      ["foot.L", 1],
    ],
  );
  assertNear(header.joints[2].local, [...parts.foot.position, ...parts.foot.quaternion, 1, 1, 1]);
  assert.deepEqual([header.character, header.unit], ["Hero", 0.5]);
  assertNear(header.rest, [0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 0.1, 0, 0, 0, 0, 1]);
});

test("root and pose are world transforms, to six decimals", async (t) => {
  const { character, foot, step, finish } = start(t);
  const places = [0, -4e-7, 0.9999996, -0.000123, 12.5, -98765.432109, 1e9];
  const expected = places.map((x) => {
    character.rotateY(0.9).position.x = x;
    step(0.1);
    return [character, foot].map((object) => [
      ...object.getWorldPosition(new THREE.Vector3()),
      ...object.getWorldQuaternion(new THREE.Quaternion()),
    ]);
  });
  const { frames } = await finish();
  assertNear(
    frames.flatMap(({ root, pose }) => [...root, ...pose.slice(14)]),
    expected.flat(2),
  );
});

test("the weights explain the pose, through an interrupted fade", async (t) => {
  const { left, right, step, finish } = start(t);
  left.play().crossFadeTo(right.play(), 1, false);
  for (let frame = 0; frame < 100; frame++) {
    if (frame === 10) right.crossFadeTo(left.reset(), 1, false);
    step(0.025);
  }
  const { frames } = await finish();
  const weights = frames.map(({ layers }) =>
    ["Left", "Right"].map((name) => layers[0].clips.find((/** @type {any} */ clip) => clip.name === name)?.weight ?? 0),
  );
  assertNear([weights[9], weights[10], weights[99]].flat(), [0.75, 0.25, 0.025, 0.975, 1, 0]);
  assertNear(
    weights.map(([toLeft, toRight]) => toRight - toLeft),
    frames.map(({ pose }) => pose[7]),
  );
});

test("a clip's time is the one that was sampled, also on the way back of a ping-pong", async (t) => {
  const { slide, mixer, step, finish } = start(t);
  slide.setLoop(THREE.LoopPingPong, Infinity).setEffectiveTimeScale(1.5).play();
  mixer.timeScale = 2;
  for (let frame = 0; frame < 8; frame++) step(0.1);
  const { frames } = await finish();
  const plays = frames.map(({ layers }) => layers[0].clips[0]);
  assertNear(
    plays.map(({ time }) => time),
    frames.map(({ pose }) => pose[7]),
  );
  assert.deepEqual(
    plays.map(({ speed }) => speed),
    [3, 3, 3, -3, -3, -3, 3, 3],
  );
});

test("a clip that starts after the mixer's update waits for the next frame", async (t) => {
  const { left, right, mixer, scope, finish } = start(t);
  left.play();
  mixer.update(0.1);
  left.stop();
  right.play();
  scope.frame(0.1);
  const clips = [{ name: "Left", weight: 1, time: 0.1, speed: 1, id: 1 }];
  assert.deepEqual((await finish()).frames[0].layers, [{ clips, current: 1 }]);
});

test("the ground is a flag, or a floor", async (t) => {
  const { step, finish } = start(t);
  const normal = new THREE.Vector3(0, 0.8, 0.6);
  step(0.1, { ground: false });
  step(0.1, { ground: { grounded: true, height: 2, normal, velocity: [1, 0, 0] } });
  step(0.1, { ground: { grounded: false, height: NaN, normal: normal.set(0, 0, 0), velocity: [NaN, 0, 0] } });
  step(0.1);
  assert.deepEqual(
    (await finish()).frames.map(({ ground }) => ground),
    [
      { grounded: false },
      { grounded: true, height: 2, normal: [0, 0.8, 0.6], velocity: [1, 0, 0] },
      { grounded: false },
      undefined,
    ],
  );
});

test("earlier captures are moved aside", async (t) => {
  const file = scratch("run.capture");
  writeFileSync(file, "first");
  for (const character of ["second", "third"]) await start(t, rig(), { file, character }).scope.close();
  const read = (/** @type {string} */ name) => readFileSync(scratch(name), "utf8");
  assert.equal(read("run.1.capture"), "first");
  assert.deepEqual(
    ["run.2.capture", "run.capture"].map((name) => parseCapture(read(name)).header.character),
    ["second", "third"],
  );
});

test("chosen joints come with the nodes above them", async (t) => {
  const parts = rig();
  const { header } = await start(t, parts, { joints: [parts.foot] }).finish();
  assert.deepEqual(
    header.joints.map(({ name }) => name),
    ["Group", "hips", "foot"],
  );
});

test("details and marks belong to their own frame, and any text survives", async (t) => {
  const { left, character, scope, file, step, finish } = start(t);
  const text = 'a "b"\\\n\u0001é😀';
  const [keys, params] = [new Set(["KeyW", "ShiftLeft", "F5"]), { speed: 1, [text]: true }];
  left.play();
  step(0.1, { state: text, keys, params, yaw: 30 });
  keys.clear();
  params.speed = 2;
  character.translateX(50);
  scope.teleport();
  scope.event(text, "Left");
  step(0.1, { keys, params });
  step(0.1);
  const { frames } = await finish();
  assert.deepEqual([frames[0].layers[0].state, frames[0].yaw], [text, 30]);
  assert.deepEqual(
    frames.map((frame) => frame.keys),
    ["W Shift", "", undefined],
  );
  assert.deepEqual(
    frames.map((frame) => frame.params),
    [{ speed: 1, [text]: true }, params, params],
  );
  assert.deepEqual(
    frames.map((frame) => frame.teleport),
    [undefined, true, undefined],
  );
  assert.deepEqual(
    frames.map((frame) => frame.events),
    [undefined, [{ name: text, clip: "Left" }], undefined],
  );
  // It is too short to judge, and has no feet.
  assert.deepEqual(
    check(file).findings.map(({ kind }) => kind),
    ["unmeasured", "unmeasured"],
  );
});

test("NaN never reaches a line, and time never goes back", async (t) => {
  const { foot, scope, file, warnings, finish } = start(t);
  scope.frame(0.1, { params: { speed: 1 } });
  for (const delta of [NaN, -1, Infinity, 1e308]) scope.frame(delta, { params: { speed: NaN }, yaw: Infinity });
  foot.position.x = NaN;
  scope.frame(0.25);
  foot.position.x = 0;
  scope.frame(0.25);
  const { frames } = await finish();
  assert.deepEqual(
    frames.map(({ time }) => time),
    [0, 0, 0, 0, 0, 0.25, 0.5],
  );
  assert.deepEqual([frames[5].nan, frames[5].root, frames[5].pose], ["foot", undefined, undefined]);
  assert.deepEqual([frames[6].nan, frames[6].teleport, frames[6].pose.length], [undefined, undefined, 21]);
  assert.deepEqual(frames[5].params, { speed: 1 });
  assert.doesNotMatch(readFileSync(file, "utf8"), /null|Infinity/);
  assert.equal(warnings.length, 3, "each is said once");
});

test("away from a development page it leaves the game alone", async (t) => {
  const { mixer, scope, file, step } = start(t, rig(), { enabled: undefined });
  step(0.1);
  await scope.close();
  assert.equal(mixer.update, THREE.AnimationMixer.prototype.update);
  assert.ok(!existsSync(file));
});

test("misuse is a warning, and the game plays on", async (t) => {
  /** @type {any} */
  const wrong = 7;
  for (const [parts, options, details, warning] of /** @type {any[]} */ ([
    [{ ...rig(), character: undefined }, {}, {}, /stopped/],
    [rig(), { joints: [wrong] }, {}, /stopped/],
    [rig(), {}, { keys: wrong }, /stopped/],
    [rig(), { file: scratch("no/such/folder") }, {}, /could not write/],
  ])) {
    const { slide, hips, scope, warnings, step } = start(t, parts, options);
    slide.play();
    step(0.25, details);
    step(0.25, details);
    await scope.close();
    assert.equal(hips.position.x, 0.5);
    assert.match(warnings.join(), warning);
  }
});
