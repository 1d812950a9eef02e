// Clips, layers, blends and switches, in old and new releases, and fadescope's remix of each.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { newest, r113, r122 } from "./releases.js";
import { assertRemixWithin, figure, LOWER_BODY, play, STEP, switches, UPPER_BODY } from "./scene.js";
import { assertNear, check, fadescope } from "./support.js";

const fade = (name, duration) => ({ name, setting: "duration", duration });
const cut = (name) => ({ name, duration: 0 });
const BY_HAND = { name: "weight" };
const clamp = (value) => Math.min(1, Math.max(0, value));
const weightsOf = ({ clips }) => Object.fromEntries(clips.map(({ name, weight }) => [name, weight]));
const maskOf = ({ header, tree }, layer) => tree.layers[layer].mask.map((joint) => header.joints[joint].name).sort();

for (const release of [newest, r122, r113]) {
  const { THREE } = release;
  describe(`r${THREE.REVISION}`, () => {
    test("each way to start a clip is a switch, named as in the code", async (t) => {
      const scene = figure(release);
      const [idle, walk] = [scene.action("Idle"), scene.action("Walk")];
      const script = {
        0: () => idle.play(),
        10: () => idle.crossFadeTo(walk.play(), 0.3),
        15: () => idle.reset().crossFadeFrom(walk, 0.2, true),
        40: () => [walk.reset().fadeIn(0.25), idle.fadeOut(0.25)],
        70: () => walk.reset(),
        80: () => [walk.stop(), idle.reset().play()],
        90: () => walk.fadeIn(0.1).play(),
        100: () => walk.fadeOut(0.15),
      };
      const capture = await play(t, scene, 120, (frame) => script[frame]?.());
      assert.deepEqual(switches(capture), [
        [10, "Walk", fade("crossFadeTo", 0.3)],
        [15, "Idle", fade("crossFadeFrom", 0.2)],
        [40, "Walk", fade("fadeIn", 0.25)],
        [70, "Walk", cut("reset")],
        [80, "Idle", cut("play")],
        [90, "Walk", fade("fadeIn", 0.1)],
        [100, "Idle", fade("fadeOut", 0.15)],
      ]);
      assert.deepEqual(weightsOf(capture.frames[98].layers[0]), { Idle: 0.5, Walk: 0.5 }, "divided by their sum");
      assert.deepEqual(capture.warnings, []);
      assertRemixWithin(capture, 0.1);
    });

    test("a clip that a `finished` listener starts is one switch", async (t) => {
      const scene = figure(release);
      const [jump, idle] = [scene.action("Jump"), scene.action("Idle")];
      jump.setLoop(THREE.LoopOnce, 1).setDuration(0.49).play().clampWhenFinished = true;
      scene.mixer.addEventListener("finished", () => jump.crossFadeTo(idle.play(), 0.2));
      const capture = await play(t, scene, 60);
      assert.deepEqual(switches(capture), [[30, "Idle", fade("crossFadeTo", 0.2)]]);
      assert.deepEqual([capture.clips.Jump.loop, capture.clips.Idle.loop], [false, true]);
      assertRemixWithin(capture, 0.1);
    });

    test("a fade after stopAllAction is from a held pose only where the release holds one", async (t) => {
      const scene = figure(release);
      const [idle, walk] = [scene.action("Idle"), scene.action("Walk")];
      const enter = (action) => scene.mixer.stopAllAction() && action?.fadeIn(0.2).play();
      const script = {
        0: () => walk.play(),
        20: () => enter(idle),
        25: () => enter(walk),
        50: () => enter(),
        60: () => enter(idle),
      };
      const capture = await play(t, scene, 80, (frame) => script[frame]?.());
      const holds = release === r113;
      assert.deepEqual(switches(capture), [
        [20, "Idle", fade("fadeIn", 0.2)],
        [25, "Walk", fade("fadeIn", 0.2)],
        ...(holds ? [[50, "held pose", cut("stopAllAction")]] : []),
        [60, "Idle", fade("fadeIn", 0.2)],
      ]);
      const held = [22, 27, 40, 55].map(
        (frame) => capture.frames[frame].layers[0].clips.find((clip) => clip.held)?.weight,
      );
      assert.deepEqual(held, holds ? [0.75, 0.75, undefined, 1] : Array(4).fill(undefined));
      assertRemixWithin(capture, 0.1);
      const kinds = check(capture.file).findings.map(({ kind }) => kind);
      assert.equal(
        kinds.some((kind) => /weight/.test(kind)),
        !holds,
        `${kinds}`,
      );
    });

    test("clips are sent as they play: retimed, told apart, and only once", async (t) => {
      const scene = figure(release);
      const clips = [scene.clip("mixamo.com"), scene.clip("mixamo.com"), scene.clip("Unused")];
      for (const track of clips[1].tracks) track.times = track.times.map((time) => time / 2);
      clips[1].duration = 0.5;
      const [first, second] = clips.map((clip) => scene.mixer.clipAction(clip));
      const script = {
        0: () => first.play(),
        20: () => first.crossFadeTo(second.play(), 0.2),
        60: () => second.crossFadeTo(first.reset(), 0.2),
      };
      const capture = await play(t, scene, 90, (frame) => script[frame]?.());
      const whole = capture.lines
        .filter(({ clip }) => clip && !clip.more)
        .map(({ clip }) => [clip.name, clip.duration]);
      assert.deepEqual(whole, [
        ["mixamo.com (1.00 s)", 1],
        ["mixamo.com (0.50 s)", 0.5],
      ]);
      assert.deepEqual(capture.clips["mixamo.com (0.50 s)"].tracks[0].times, [0, 0.125, 0.25, 0.375, 0.5]);
      assertRemixWithin(capture, 0.1);
    });

    test("smooth, stepped, scaling and one-axis tracks", async (t) => {
      const scene = figure(release);
      const clip = scene.clip("Odd", ["hips", "leftUpperLeg"]);
      clip.tracks[1].setInterpolation(THREE.InterpolateSmooth);
      clip.tracks[2].setInterpolation(THREE.InterpolateDiscrete);
      clip.tracks.push(
        new THREE.NumberKeyframeTrack("spine.rotation[x]", [0, 1], [0, 4]),
        new THREE.NumberKeyframeTrack("spine.rotation[z]", [0, 0.3, 1], [0, 1, 0]),
        new THREE.NumberKeyframeTrack("head.position[y]", [0, 1], [0, 0.5]),
        new THREE.VectorKeyframeTrack("leftUpperArm.scale", [0, 1], [1, 1, 1, 2, 2, 2]),
      );
      scene.mixer.clipAction(clip).play();
      // A smooth track starts its first lap otherwise than all the rest.
      scene.mixer.update(1);
      const capture = await play(t, scene, 130);
      const tracks = capture.clips.Odd.tracks.map(({ path, times, step }) => [path, times.length > 60, Boolean(step)]);
      assert.deepEqual(tracks, [
        ["rotation", false, false],
        ["position", true, false],
        ["rotation", false, true],
        ["rotation", true, false],
        ["position", true, false],
        ["scale", false, false],
      ]);
      assertRemixWithin(capture, 0.2);
    });

    test("a loop that ends holds its last pose", async (t) => {
      const scene = figure(release);
      const rise = new THREE.VectorKeyframeTrack("hips.position", [0, 0.25], [0, 1, 0, 0, 2, 0]);
      scene.mixer
        .clipAction(new THREE.AnimationClip("Rise", 0.25, [rise]))
        .setLoop(THREE.LoopRepeat, 2)
        .play().clampWhenFinished = true;
      const capture = await play(t, scene, 40);
      assert.equal(scene.bones.hips.position.y, 2);
      assertRemixWithin(capture, 0.1);
    });

    test("a clip for the upper body is a layer, with the share that the mixer gives it", async (t) => {
      const scene = figure(release);
      const [walk, wave, point] = [
        scene.action("Walk"),
        scene.action("Wave", UPPER_BODY),
        scene.action("Point", UPPER_BODY),
      ];
      wave.weight = point.weight = 3;
      const script = {
        0: () => walk.play(),
        10: () => wave.fadeIn(0.2).play(),
        40: () => wave.crossFadeTo(point.play(), 0.2),
        70: () => point.fadeOut(0.2),
      };
      const capture = await play(t, scene, 100, (frame) => script[frame]?.());
      assert.deepEqual(maskOf(capture, 1), UPPER_BODY.toSorted());
      assert.deepEqual(switches(capture, 0), []);
      assert.deepEqual(switches(capture, 1), [
        [10, "Wave", fade("fadeIn", 0.2)],
        [40, "Point", fade("crossFadeTo", 0.2)],
      ]);
      const [base, upper] = capture.frames[30].layers;
      assert.deepEqual([weightsOf(base), weightsOf(upper), upper.weight], [{ Walk: 1 }, { Wave: 1 }, 0.75]);
      // Three rotations mix to a slightly different one in another order.
      assertRemixWithin(capture, 0.5);
    });

    test("weights that wander are one blend, and no switch", async (t) => {
      const scene = figure(release);
      const [idle, walk] = [scene.action("Idle").play(), scene.action("Walk").play()];
      const capture = await play(t, scene, 300, (frame) => {
        walk.weight = clamp(0.4 - 0.45 * Math.cos(frame / 14) + 0.3 * (frame > 100) * Math.sin((frame - 100) / 9));
        idle.weight = 1 - walk.weight;
      });
      assert.deepEqual(switches(capture), []);
      assert.deepEqual(capture.tree.nodes, [{ name: "Blend", kind: "weights", by: [] }]);
      const mixed = capture.frames.map(({ layers }) => layers[0]).filter(({ clips }) => clips.length > 1);
      assert.ok(mixed.length > 200);
      assert.ok(mixed.every(({ clips, current }) => clips.every(({ node, id }) => node === "Blend" && id === current)));
      assertRemixWithin(capture, 0.1);
    });
  });
}

/** Idle and Walk, which both play throughout, with Walk's weight at each frame. */
function playWeights(t, frames, weightAt, paramsAt, options) {
  const scene = figure(newest);
  const [idle, walk] = [scene.action("Idle").play(), scene.action("Walk").play()];
  const each = (frame) => {
    walk.setEffectiveWeight(weightAt(frame));
    idle.setEffectiveWeight(1 - walk.weight);
    return { params: paramsAt?.(frame) };
  };
  return play(t, scene, frames, each, options?.(idle, walk));
}

const upAndDown = (frame) => clamp(Math.min(frame - 9, 99 - frame) / 20);

test("a fade that the game makes by hand is a switch, whatever its curve", async (t) => {
  let eased = 0;
  for (const weightAt of [
    upAndDown,
    (frame) => newest.THREE.MathUtils.smoothstep(upAndDown(frame), 0, 1),
    (frame) => (eased += 0.12 * (Number(frame >= 10 && frame < 80) - eased)),
  ]) {
    const capture = await playWeights(t, 140, weightAt, (frame) => ({
      clock: frame * STEP,
      moving: frame >= 10 && frame < 80,
    }));
    assert.deepEqual(switches(capture), [
      [10, "Walk", BY_HAND],
      [80, "Idle", BY_HAND],
    ]);
    assert.deepEqual(capture.tree.nodes, []);
    assertRemixWithin(capture, 0.1);
  }
});

test("a reset of an action that still has weight is a jump in its time", async (t) => {
  const scene = figure(newest);
  const [idle, walk] = [scene.action("Idle").play(), scene.action("Walk").play()];
  const capture = await play(t, scene, 90, (frame) => {
    if (frame === 43) walk.reset();
    walk.weight = 1 - clamp(Math.min(frame - 39, 45 - frame) / 12);
    idle.weight = 1 - walk.weight;
  });
  const pops = check(capture.file).findings.filter(({ kind }) => kind === "pop");
  assert.deepEqual(
    pops.map(({ tick }) => tick),
    [43],
  );
  assert.match(pops[0].message, /Walk's time is set from 0.72 s to 0.02 s/);
});

test("a hand-made fade that is turned back stays a fade", async (t) => {
  let weight = 0;
  const capture = await playWeights(
    t,
    60,
    (frame) => (weight = clamp(weight + (frame >= 10 && (frame < 18 || frame >= 22) ? 1 : -1) / 15)),
  );
  assert.deepEqual(switches(capture), [
    [10, "Walk", BY_HAND],
    [18, "Idle", BY_HAND],
    [22, "Walk", BY_HAND],
  ]);
});

test("the same weights are a blend when they keep in step with a param", async (t) => {
  const capture = await playWeights(t, 120, upAndDown, (frame) => ({
    clock: frame * STEP,
    speed: 1.5 * upAndDown(frame),
  }));
  assert.deepEqual(switches(capture), []);
  assert.deepEqual(capture.tree.nodes, [{ name: "Blend", kind: "weights", by: ["speed"] }]);
});

test("weights that start mixed are a blend, unless the game names its blends", async (t) => {
  const weightAt = (frame) => clamp(0.6 - frame / 20);
  assert.deepEqual(switches(await playWeights(t, 20, weightAt)), []);
  assert.deepEqual(switches(await playWeights(t, 20, weightAt, undefined, () => ({ blends: {} }))), [
    [1, "Idle", BY_HAND],
  ]);
  const named = await playWeights(t, 120, upAndDown, undefined, (...actions) => ({
    blends: { Move: { actions, by: "speed" } },
  }));
  assert.deepEqual(switches(named), []);
  assert.deepEqual(named.tree.nodes, [{ name: "Move", kind: "weights", by: ["speed"] }]);
});

test("a fade that was asked for before the capture began keeps its length", async (t) => {
  const scene = figure(newest);
  scene.action("Idle").fadeIn(0.25).play();
  const { frames } = await play(t, scene, 2);
  assert.deepEqual(frames[0].layers[0].switch, fade("fadeIn", 0.25));
});

test("a blend is faded out and in as one node", async (t) => {
  const scene = figure(newest);
  const [idle, walk, jump] = ["Idle", "Walk", "Jump"].map((name) => scene.action(name));
  const leaves = [idle.setEffectiveWeight(0.3).play(), walk.setEffectiveWeight(0.7).play()];
  const script = {
    10: () => [jump.fadeIn(0.2).play(), leaves.map((leaf) => leaf.fadeOut(0.2))],
    40: () => [jump.fadeOut(0.1), leaves.map((leaf) => leaf.reset().fadeIn(0.1))],
  };
  const capture = await play(t, scene, 60, (frame) => script[frame]?.());
  assert.deepEqual(switches(capture), [
    [10, "Jump", fade("fadeIn", 0.2)],
    [40, "Idle,Walk", fade("fadeIn", 0.1)],
  ]);
  assertRemixWithin(capture, 0.1);
});

test("the leaves of a guessed blend part when the mixer fades one into the other", async (t) => {
  const scene = figure(newest);
  const [idle, walk] = ["Idle", "Walk"].map((name) => scene.action(name).setEffectiveWeight(0.5).play());
  const capture = await play(
    t,
    scene,
    40,
    (frame) => frame === 10 && idle.crossFadeTo(walk.setEffectiveWeight(1), 0.2),
  );
  assert.deepEqual(switches(capture), [[10, "Walk", fade("crossFadeTo", 0.2)]]);
  assertRemixWithin(capture, 0.1);
});

test("a body that is split in two has a layer for each half", async (t) => {
  const scene = figure(newest);
  const [upper, lower] = [UPPER_BODY, LOWER_BODY].map((part) =>
    ["Idle", "Walk"].map((name) => scene.action(name, part)),
  );
  const capture = await play(t, scene, 50, (frame) => {
    for (const [idle, walk] of [upper, lower]) {
      if (frame === 0) idle.fadeIn(0.1).play();
      if (frame === 20) idle.crossFadeTo(walk.play(), 0.2);
    }
  });
  assert.deepEqual([capture.tree.layers.length, maskOf(capture, 1)], [2, UPPER_BODY.toSorted()]);
  assert.deepEqual(switches(capture, 0), [[20, "Walk (2)", fade("crossFadeTo", 0.2)]]);
  assert.deepEqual(switches(capture, 1), [[20, "Walk", fade("crossFadeTo", 0.2)]]);
  assertRemixWithin(capture, 0.1);
});

test("a clip with few tracks that takes over from the base is no layer", async (t) => {
  const scene = figure(newest);
  const [walk, breathe] = [scene.action("Walk").play(), scene.action("Breathe", ["spine"])];
  const capture = await play(t, scene, 40, (frame) => frame === 10 && walk.crossFadeTo(breathe.play(), 0.2));
  assert.deepEqual(capture.tree.layers, [{}]);
  assertRemixWithin(capture, 0.1);
});

for (const release of [newest, r122]) {
  test(`additive clips stay above a layer that comes later, in r${release.THREE.REVISION}`, async (t) => {
    const scene = figure(release);
    const [walk, wave] = [scene.action("Walk"), scene.action("Wave", UPPER_BODY)];
    const clips = [scene.clip("Lean"), scene.clip("Nod", ["spine", "head"])];
    clips[0].tracks.push(new release.THREE.VectorKeyframeTrack("spine.scale", [0, 1], [1, 1, 1, 1.3, 1.3, 1.3]));
    const [lean, nod] = clips.map((clip) =>
      scene.mixer.clipAction(release.THREE.AnimationUtils.makeClipAdditive(clip)),
    );
    const script = {
      0: () => [walk.play(), lean.setEffectiveWeight(0.8).play()],
      10: () => nod.fadeIn(0.2).play(),
      30: () => wave.play(),
    };
    const capture = await play(t, scene, 50, (frame) => script[frame]?.());
    assert.deepEqual(
      capture.tree.layers.map(({ additive }) => Boolean(additive)),
      [false, true, false, true],
    );
    assert.deepEqual(capture.frames[40].layers.map(weightsOf), [{ Walk: 1 }, {}, { Wave: 1 }, { Lean: 0.8, Nod: 1 }]);
    assert.deepEqual([capture.clips.Lean.additive, capture.clips.Walk.additive], [true, undefined]);
    assertRemixWithin(capture, 0.1);
  });
}

test("a glTF cubic spline is sampled", async (t) => {
  const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
  // Two keys, each with its tangent in, its value and its tangent out.
  const numbers = Float32Array.of(0, 1, ...[0, 0, 0, 0, 1, 0, 3, 0, 0], ...[3, 0, 0, 0, 1, 0, 0, 0, 0]);
  const json = {
    asset: { version: "2.0" },
    nodes: [{ name: "hips" }],
    scenes: [{ nodes: [0] }],
    buffers: [{ byteLength: numbers.byteLength }],
    bufferViews: [{ buffer: 0, byteLength: numbers.byteLength }],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 2, type: "SCALAR" },
      { bufferView: 0, byteOffset: 8, componentType: 5126, count: 6, type: "VEC3" },
    ],
    animations: [
      {
        name: "Sway",
        samplers: [{ input: 0, output: 1, interpolation: "CUBICSPLINE" }],
        channels: [{ sampler: 0, target: { node: 0, path: "translation" } }],
      },
    ],
  };
  const loader = new GLTFLoader().register(() => ({ name: "numbers", loadBufferView: async () => numbers.buffer }));
  const { animations } = await loader.parseAsync(JSON.stringify(json), "");
  const scene = figure(newest);
  scene.mixer.clipAction(animations[0]).setDuration(0.7).play();
  const capture = await play(t, scene, 60);
  const [{ times, values }] = capture.clips.Sway.tracks;
  assert.equal(times.length, 61);
  assertNear(
    values,
    times.flatMap((time) => [3 * time * (1 - time) * (1 - 2 * time), 1, 0]),
  );
  assertRemixWithin(capture, 0.1);
});

test("a blink, and another character's clip in the same mixer, are left out", async (t) => {
  const [scene, other] = [figure(newest), figure(newest)];
  const blink = new newest.THREE.NumberKeyframeTrack(`${scene.skin.uuid}.material.opacity`, [0, 1], [1, 0.5]);
  scene.mixer.clipAction(new newest.THREE.AnimationClip("Blink", 1, [blink])).play();
  scene.mixer.clipAction(other.clip("Other"), other.model).play();
  scene.action("Walk").play();
  const capture = await play(t, scene, 5);
  assert.deepEqual(capture.frames[4].layers.map(weightsOf), [{ Walk: 1 }]);
  assert.deepEqual(capture.warnings, []);
});

test("a track with NaN is left out, and the capture still opens", async (t) => {
  const scene = figure(newest);
  const clip = scene.clip("Walk", ["hips"]);
  clip.tracks[1].values[14] = NaN;
  scene.mixer.clipAction(clip).play();
  const capture = await play(t, scene, 10);
  assert.deepEqual(
    capture.clips.Walk.tracks.map(({ path }) => path),
    ["rotation"],
  );
  assert.match(capture.warnings.join(), /"Walk" has a track with NaN/);
  assert.deepEqual(
    JSON.parse(fadescope("inspect", capture.file, "--json")).clips.map(({ name }) => name),
    ["Walk"],
  );
});
