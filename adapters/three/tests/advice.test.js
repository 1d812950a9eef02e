// Each test captures a small game, runs the code in `cure`'s advice as it stands, and captures the game again.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as THREE from "three";
import { Smoother } from "../fadescope-smoother.js";
import { Fadescope } from "../fadescope.js";
import { MANNEQUIN, SPEEDS, loadModel, mannequin } from "./game.js";
import { check, fadescope, scratch } from "./support.js";

const STEP = 1 / 60;
let files = 0;

/** Runs a piece of advice, whose names are the keys of `scope`. */
const run = (code, scope) => new Function("scope", `with (scope) { ${code.replace(/^const /, "")} }`)(scope);
const codeIn = (text, pattern) =>
  [...text.matchAll(/`([^`]+)`/g)].map(([, code]) => code).find((code) => pattern.test(code));

/**
 * Plays `script`, a list of each switch's frame and clip. The game fades over `fade` seconds, or cuts, and moves at
 * `speeds`. `changes` are those of `cure --json`.
 */
async function capture(
  { script, frames = 240, fade = 0, speeds = SPEEDS, prepare, file: model },
  changes = [],
  written = {},
) {
  const game = await mannequin(model);
  prepare?.(game);
  const { character, mixer, actions } = game;
  const scope = { ...game, model: character.children[0], THREE, Smoother, delta: STEP, cures: written.cures, smoother: null, twin: null };
  const [calls, durations] = [{}, {}];
  const advice = changes.map(({ how }) => how).join("\n");
  const kinds = [/^start =/, /isRunning/, /smoothstep/, /setEffectiveWeight/, /smoother\.update/];
  const [note, play, ease, weigh, smooth] = kinds.map((code) => codeIn(advice, code));
  for (const { how, settings } of changes) {
    for (const [key, value] of Object.entries(settings)) {
      const [table, from, to, name] = key.split(".");
      const pair = table === "transitions" ? `${from} ${to}` : "any";
      if ((name ?? from) === "duration" && table !== "smoother") durations[pair] = value;
      calls[pair] ??= codeIn(how, /crossFadeTo\(|\.stop\(\)/);

      if (/--clips/.test(how)) {
        const clip = THREE.AnimationClip.findByName(written.clips, from);
        actions[from] = mixer.clipAction(clip);
      }
    }
  }
  for (const code of new Set(Array.from(advice.matchAll(/Once: `([^`]+)`/g), ([, once]) => once))) run(code, scope);

  const file = scratch(`advice-${files++}.capture`);
  const recorder = new Fadescope(character, mixer, { enabled: true, file, blends: {} });
  let [clip, byHand] = [script[0][1], undefined];
  actions[clip].play();

  for (let frame = 0; frame < frames; frame++) {
    const [, next] = script.slice(1).find(([at]) => at === frame) ?? [];
    if (next) {
      const pair = `${clip} ${next}`;
      const [from, to, seconds] = [actions[clip], actions[next], durations[pair] ?? durations.any ?? fade];
      const call = calls[pair] ?? calls.any;
      Object.assign(scope, { from, to });
      if (weigh) {
        const noted = Object.values(actions).map((action) => ({ ...scope, action, start: 0 }));
        for (const names of noted) run(note, names);
        run(play, scope);
        byHand = { noted, seconds, elapsed: 0 };
      } else if (call) run(call, scope);
      else if (seconds > 0) from.crossFadeTo(to.reset().play(), seconds, false);
      else from.stop() && to.reset().play();
      clip = next;
    }
    if (byHand) {
      const p = Math.min(1, (byHand.elapsed += STEP) / byHand.seconds);
      for (const names of byHand.noted) run(`${ease ?? ""}; ${weigh}`, { ...names, p });
    }
    mixer.update(STEP);
    character.translateZ(STEP * speeds[clip]);
    if (smooth) run(smooth, scope);
    recorder.frame(STEP);
  }
  await recorder.close();
  return file;
}

/** Asserts that the advice has `expected` in it, and that the worst of each kind of fault is then as predicted. */
async function follow(t, game, expected, { options = [], isValuesOnly = false } = {}) {
  const [cures, clips] = [scratch(`cures-${files}.json`), scratch(`clips-${files}.glb`)];
  const first = await capture(game);
  const { before, after, changes } = JSON.parse(
    fadescope(
      "cure",
      first,
      "--json",
      "--clips",
      clips,
      ...options,
      ...(isValuesOnly ? ["--values-only"] : ["--runtime", cures]),
    ),
  );
  const advice = changes.map(({ how }) => how).join("\n");
  assert.match(advice, expected);
  const written = {
    cures: existsSync(cures) && JSON.parse(readFileSync(cures, "utf8")),
    clips: existsSync(clips) && (await loadModel(clips)).animations,
  };
  const { findings } = check(await capture(game, changes, written), ...options);
  const worst = (kind) => Math.max(0, ...findings.filter((one) => one.kind === kind).map(({ value }) => value));
  let gain = 0;
  for (const kind of ["pop", "foot_slide", "loop_seam"]) {
    const [was, predicted, real] = [before[kind]?.worst ?? 0, after[kind]?.worst ?? 0, worst(kind)];
    const numbers = `${kind}: ${was} m, predicted ${predicted}, really ${real}`;
    if (was + real > 0) t.diagnostic(numbers);
    assert.ok(Math.abs(real - predicted) <= Math.max(0.01, 0.2 * predicted), `${numbers}\n${advice}`);
    gain = Math.max(gain, was - real);
  }
  assert.ok(gain > 0.03, `following this gained ${gain} m:\n${advice}`);
  return written;
}

const POPS_ALONE = { options: ["--set", "character.feet=[]"] };
const VALUES = { ...POPS_ALONE, isValuesOnly: true };
const STILL = { Idle: 0, Walk: 0, Wave: 0, Jump: 0, Run: 0 };

test("a fade in place of a cut", (t) =>
  follow(
    t,
    {
      script: [
        [0, "Idle"],
        [60, "Wave"],
        [150, "Idle"],
      ],
    },
    /actions\["Wave"\]\.crossFadeTo\(actions\["Idle"\]/,
    VALUES,
  ));

test("a fade to a twin, for a clip that is started again", (t) =>
  follow(
    t,
    {
      script: [
        [0, "Walk"],
        [80, "Walk"],
        [160, "Walk"],
      ],
    },
    /twin/,
    VALUES,
  ));

test("fades by hand, where the next switch comes sooner than a fade would end", (t) =>
  follow(
    t,
    {
      script: [
        [0, "Walk"],
        [80, "Idle"],
        [84, "Walk"],
        [165, "Idle"],
      ],
      speeds: STILL,
    },
    /by hand/,
    VALUES,
  ));

test("the smoother, for interrupted fades", (t) =>
  follow(
    t,
    {
      script: [
        [0, "Walk"],
        [80, "Idle"],
        [84, "Walk"],
        [160, "Idle"],
        [166, "Run"],
      ],
      fade: 0.25,
    },
    /new Smoother/,
    POPS_ALONE,
  ));

test("a playback rate", (t) =>
  follow(t, { script: [[0, "Walk"]], speeds: { Walk: 1.5 } }, /actions\["Walk"\]\.timeScale \*= 1\.2[3-7]/, {
    isValuesOnly: true,
  }));

for (const degrees of [35, -150]) {
  test(`a turn, for a model that faces ${degrees}° off its path`, (t) => {
    // A loader sets the quaternion, and beyond 90° its Euler angles are then half turns about X and Z.
    const prepare = ({ character }) =>
      character.children[0].quaternion.setFromAxisAngle(new THREE.Vector3(0, 1, 0), THREE.MathUtils.degToRad(degrees));
    return follow(t, { script: [[0, "Walk"]], prepare }, /Once: `model\./, { isValuesOnly: true });
  });
}

/** A game whose unit is a centimetre, in its bones and its clips too. */
function inCentimetres({ character, actions }) {
  const meshes = new Set();
  character.traverse((node) => {
    node.position.multiplyScalar(100);
    if (node.isSkinnedMesh) meshes.add(node);
  });
  for (const geometry of new Set(Array.from(meshes, (mesh) => mesh.geometry))) geometry.scale(100, 100, 100);
  character.updateMatrixWorld(true);
  for (const mesh of meshes) mesh.bind(new THREE.Skeleton(mesh.skeleton.bones), mesh.matrixWorld);
  const tracks = Object.values(actions).flatMap((action) => action.getClip().tracks);
  for (const values of new Set(tracks.filter(({ name }) => name.endsWith(".position")).map(({ values }) => values)))
    values.forEach((length, at) => (values[at] = 100 * length));
}

const UNITS = { metres: { scale: () => {} }, centimetres: { scale: inCentimetres, speeds: { Idle: 0, Walk: 120 } } };

for (const [unit, { scale, speeds }] of Object.entries(UNITS)) {
  test(`the smoother, for feet that slide in starts and stops, in ${unit}`, (t) => {
    const script = [0, 40, 130, 200, 275].map((frame, index) => [frame, index % 2 ? "Walk" : "Idle"]);
    return follow(t, { script, frames: 360, fade: 0.25, prepare: scale, speeds }, /new Smoother/);
  });

  test(`a repaired clip, for a seam, in ${unit}`, async (t) => {
    const prepare = (game) => {
      scale(game);
      const { values } = game.actions.Walk.getClip().tracks.find(({ name }) => name === "upper_armL.quaternion");
      const keys = values.length / 4;
      for (let key = 0; key < keys; key++) {
        const turn = new THREE.Quaternion().setFromAxisAngle(new THREE.Vector3(1, 0, 0), (0.3 * key) / keys);
        turn.multiply(new THREE.Quaternion().fromArray(values, 4 * key)).toArray(values, 4 * key);
      }
    };
    const { clips } = await follow(t, { script: [[0, "Walk"]], prepare, speeds }, /--clips OUT\.glb` writes Walk repaired/);
    const game = await mannequin();
    scale(game);
    const hips = ({ tracks }) => Math.hypot(...tracks.find(({ name }) => name === "hips.position").values.slice(0, 3));
    assert.ok(Math.abs(hips(clips[0]) / hips(game.actions.Walk.getClip()) - 1) < 0.01);
  });
}

test("a walk that backs up is given no rate", async () => {
  // Against a taller character its swinging feet skim the floor, as many a walk's do.
  const prepare = ({ character }) => character.getObjectByName("head").scale.setScalar(10);
  const { findings } = check(await capture({ script: [[0, "Walk"]], speeds: { Walk: -2.4 }, prepare }));
  const messages = findings.filter(({ kind }) => kind === "foot_slide").map(({ message }) => message);
  assert.ok(messages.length > 0 && messages.every((message) => /backward/.test(message)), messages.join("\n"));
});

/** The mannequin, with Walk's lap moved to start at its second key. The first is then a stray one from mid-lap. */
async function withAStrayFirstKey() {
  const bytes = new Uint8Array(readFileSync(MANNEQUIN));
  const { tracks, duration } = THREE.AnimationClip.findByName((await loadModel(MANNEQUIN)).animations, "Walk");
  const view = Buffer.from(bytes.buffer);
  const gltf = JSON.parse(view.toString("utf8", 20, 20 + view.readUInt32LE(12)));
  const { channels, samplers } = gltf.animations.find(({ name }) => name === "Walk");
  channels.forEach(({ sampler }, index) => {
    const [track, { bufferView, byteOffset = 0 }] = [tracks[index], gltf.accessors[samplers[sampler].output]];
    if (track.name.startsWith("root.")) return;
    const start = 28 + view.readUInt32LE(12) + (gltf.bufferViews[bufferView].byteOffset ?? 0) + byteOffset;
    const [values, curve] = [new Float32Array(bytes.buffer, start, track.values.length), track.createInterpolant()];
    track.times.forEach((_, key, { length }) => {
      values.set(curve.evaluate(duration * (key === 0 ? 0.4 : (key - 1) / (length - 2))), key * track.getValueSize());
    });
  });
  writeFileSync(scratch("stray.glb"), bytes);
  return scratch("stray.glb");
}

// Only a finding's card in the viewer offers the advice below, so its code is taken from the advice's source.
const SOURCE = readFileSync(join(import.meta.dirname, "../../../src/analysis/engines/three.rs"), "utf8");

/** The most by which a joint of one capture is off its place in another, along any axis. */
function worstMiss(one, other) {
  const places = (file) =>
    readFileSync(file, "utf8")
      .trim()
      .split("\n")
      .flatMap((line) => JSON.parse(line).pose ?? [])
      .filter((_, at) => at % 7 < 3);
  const [own, others] = [one, other].map(places);
  assert.equal(own.length, others.length);
  return own.reduce((most, value, at) => Math.max(most, Math.abs(value - others[at])), 0);
}

/** Asserts that a game which follows `how` has the poses of the remix under a setting for Idle → Walk. */
async function assertLikeTheRemix(setting, how) {
  const game = {
    script: [
      [0, "Idle"],
      [60, "Walk"],
    ],
    fade: 0.25,
  };
  const [plain, remix] = [await capture(game), scratch(`remix-${files}.capture`)];
  fadescope("record", plain, "--set", `transitions.Idle.Walk.${setting}`, "-o", remix);
  const miss = worstMiss(remix, await capture(game, [{ how, settings: { "transitions.Idle.Walk": setting } }]));
  assert.ok(worstMiss(remix, plain) > 0.03 && miss < 0.01, `${miss} m`);
}

test("an ease", () => assertLikeTheRemix("curve=smoothstep", /const BY_HAND[^]*?Step::MatchStart/.exec(SOURCE)[0]));

test("a start, which is set after the reset", () =>
  assertLikeTheRemix("start=0.4", "`from.crossFadeTo(to.reset().play(), 0.25, false); to.time = 0.4`"));

test("an inertial blend, which is a cut and the smoother", () => {
  const cut = /`\{from\}\.stop[^`]+`/.exec(SOURCE)[0].replace(/[{}]/g, "");
  return assertLikeTheRemix("blend=inertial", cut + /const USE[^]*?";/.exec(SOURCE)[0]);
});

const worstSeam = ({ findings }) =>
  Math.max(0, ...findings.filter(({ kind }) => ["pop", "loop_seam"].includes(kind)).map(({ value }) => value));

test("a trim, which keeps the first key and a track with no key in its range", async () => {
  const file = await withAStrayFirstKey();
  writeFileSync(scratch("walk.keys"), "0.1 W\n4 end\n");
  const range = `clips.Walk.range=[${1 / 30}, 1]`;
  const predicted = worstSeam(check(file, "--input", scratch("walk.keys"), "--set", range));
  const [, pattern] = /`(clip = clip\.clone[^`]+)`/.exec(SOURCE);
  const trim = pattern.replace(/\{(\w*)\}/g, (_, name) => ({ first: 1, frame_rate: 30, "": 29 })[name]);
  const seam = async (code) => {
    const prepare = ({ actions, mixer }) => {
      const scope = { clip: actions.Walk.getClip() };
      scope.clip.tracks.push(new THREE.VectorKeyframeTrack("head.scale", [0], [2, 2, 2]));
      run(code, scope);
      actions.Walk = mixer.clipAction(scope.clip);
      assert.ok(scope.clip.tracks.some(({ name }) => name === "head.scale"));
    };
    return worstSeam(check(await capture({ script: [[0, "Walk"]], prepare, file })));
  };
  assert.ok((await seam("")) > 0.1);
  const real = await seam(trim);
  assert.ok(Math.abs(real - predicted) < 0.01, `predicted ${predicted} m, really ${real}`);
});
