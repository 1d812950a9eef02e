// The smoother in three.js itself, with the cures that fadescope writes for the mannequin.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import * as THREE from "three";
import { Smoother } from "../fadescope-smoother.js";
import { Fadescope } from "../fadescope.js";
import { MANNEQUIN, SPEEDS, apart, mannequin, skating, snapshot, worstPop } from "./game.js";
import { newest, r113, r122 } from "./releases.js";
import { STEP, figure } from "./scene.js";
import { check, fadescope, scratch } from "./support.js";

writeFileSync(scratch("stop.keys"), "0.5 W\n1.2 -\n2 end\n");
const settings = ["--set", "smoother.enabled=true", "--set", "foot_lock.enabled=true"];
fadescope("cure", MANNEQUIN, "--input", scratch("stop.keys"), ...settings, "--runtime", scratch("cures.json"));
const CURES = JSON.parse(readFileSync(scratch("cures.json"), "utf8"));

/** Starts, stops and taps, each as its time and its clip. */
const TAPS = [
  [0.5, "Walk"],
  [1.8, "Idle"],
  [1.9, "Walk"],
  [2, "Idle"],
  [3, "Walk"],
  [4.3, "Idle"],
];

/**
 * Plays a script with the usual crossfade, at each clip's own speed. With `cures` of `false` there is no smoother.
 * `move(game, time, seconds)` runs after the mixer.
 */
async function run(
  script,
  { cures = CURES, rate = 60, seconds = 6, fade = 0.25, first = "Idle", move, ground, file } = {},
) {
  const game = await mannequin();
  const { character, mixer, actions } = game;
  const smoother = cures !== false && new Smoother(character, mixer, cures);
  const scope = new Fadescope(character, mixer, { enabled: Boolean(file), file });
  const [frames, waiting] = [[], [...script]];
  let clip = first;
  actions[clip].play();
  for (let frame = 0; frame < seconds * rate; frame++) {
    if (frame / rate >= waiting[0]?.[0]) {
      const from = actions[clip];
      const to = actions[(clip = waiting.shift()[1])].reset().play();
      if (fade > 0) from.crossFadeTo(to, fade, false);
      else from.stop();
    }
    mixer.update(1 / rate);
    character.translateZ(SPEEDS[clip] / rate);
    move?.(game, frame / rate, 1 / rate);
    if (smoother) smoother.update(1 / rate, ground);
    scope.frame(1 / rate);
    frames.push(snapshot(game));
  }
  await scope.close();
  return frames;
}

const withAndWithout = (script, options) =>
  Promise.all([run(script, options), run(script, { ...options, cures: false })]);
const furthestApart = ([some, others]) => Math.max(...some.map((frame, index) => apart(frame, others[index])));

for (const rate of [30, 60, 144]) {
  test(`with no trigger, it hides cuts and interrupted fades at ${rate} Hz`, async () => {
    for (const fade of [0, 0.25]) {
      const [after, before] = (await withAndWithout(TAPS, { rate, fade, cures: null })).map(worstPop);
      const [own] = (await withAndWithout([], { rate, first: "Walk" })).map(worstPop);
      assert.ok(before > 0.15 && after < own + 0.03, `${before} m became ${after}, and Walk's own is ${own}`);
    }
  });

  test(`it leaves at most a third of the skating at ${rate} Hz`, async () => {
    const [after, before] = (await withAndWithout(TAPS, { rate })).map((frames) => skating(frames));
    assert.ok(before > 0.5 && after < before / 3, `${before} m became ${after}`);
  });

  test(`it changes nothing in steady play at ${rate} Hz`, async () => {
    for (const first of ["Idle", "Walk", "Run", "Jump", "Wave"]) {
      assert.equal(furthestApart(await withAndWithout([], { rate, first, seconds: 4.5 })), 0, first);
    }
  });
}

test("it changes nothing in a walk that is a little off its speed", async () => {
  const move = ({ character, actions }, _, seconds) => {
    actions.Walk.timeScale = 1.23;
    character.translateZ(0.3 * seconds);
  };
  assert.equal(furthestApart(await withAndWithout([], { first: "Walk", move })), 0);
});

test("an ordinary fade, and weights that the game drives, are no pop", async () => {
  assert.equal(
    furthestApart(
      await withAndWithout(
        [
          [0.5, "Walk"],
          [2, "Run"],
          [3, "Idle"],
        ],
        { cures: null },
      ),
    ),
    0,
  );
  const move = ({ actions }, time) => {
    actions.Walk.play().setEffectiveWeight(0.5 - 0.5 * Math.cos(3 * time));
    actions.Idle.setEffectiveWeight(1 - actions.Walk.weight);
  };
  assert.equal(furthestApart(await withAndWithout([], { cures: null, move })), 0);
});

test("it does no harm on a slope, on a lift or at a teleport", async () => {
  const moves = {
    slope: ({ character }) => (character.position.y = 0.4 * character.position.z),
    "leaning on a slope": ({ character }) => (character.rotation.x = -0.3),
    lift: ({ character }, time) => (character.position.y = Math.sin(2 * time)),
    teleport: ({ character }, time) => time === 2 && character.translateX(50).rotateY(2),
  };
  for (const [name, move] of Object.entries(moves)) {
    for (const first of ["Idle", "Walk"]) {
      const metres = furthestApart(await withAndWithout([], { first, move }));
      assert.ok(metres < 0.01, `${first}, ${name}: ${metres} m`);
    }
  }
});

test("a teleport in the middle of a stop leaves no foot behind", async () => {
  const move = ({ character }, time) => time === 4.4 && character.translateX(50).rotateY(2);
  assert.ok(furthestApart([await run(TAPS, { move }), await run(TAPS)]) < 0.01);
});

test("it does no harm on a platform that the character stands on, or whose velocity it is told", async () => {
  for (const velocity of [new THREE.Vector3(2, 0.5, 0), new THREE.Vector3(0, 0, -0.4)]) {
    const move = ({ character }, _, seconds) => character.position.addScaledVector(velocity, seconds);
    assert.equal(furthestApart(await withAndWithout([], { move })), 0);
    assert.equal(furthestApart(await withAndWithout([], { move, first: "Walk", ground: { velocity } })), 0);
  }
});

test("it holds the feet to a platform whose velocity it is told", async () => {
  const velocity = new THREE.Vector3(2, 0, -1);
  const move = ({ character }, _, seconds) => character.position.addScaledVector(velocity, seconds);
  const both = await withAndWithout(TAPS, { move, ground: { grounded: true, velocity } });
  const [after, before] = both.map((frames) => skating(frames, (frame) => velocity.clone().multiplyScalar(frame / 60)));
  assert.ok(after < before / 3, `${before} m became ${after}`);
});

test("a pause holds the pose, and changes nothing after it", async () => {
  const play = async (pauses) => {
    const game = await mannequin();
    const { character, mixer, actions } = game;
    const smoother = new Smoother(character, mixer, CURES);
    actions.Walk.play();
    return Array.from({ length: 90 }, (_, frame) => {
      if (frame === 40) actions.Walk.stop() && actions.Idle.play();
      mixer.update(STEP);
      smoother.update(STEP);
      const drawn = snapshot(game);
      for (let pause = 0; pause < pauses; pause++) {
        // Some games stop calling the mixer.
        if (pause > 1) mixer.update(0);
        smoother.update(0);
        assert.ok(apart(snapshot(game), drawn) < 1e-9);
      }
      return drawn;
    });
  };
  assert.ok(furthestApart([await play(4), await play(0)]) < 1e-9);
});

test("the capture has the smoothed pose", async () => {
  const pops = async (cures, file) => {
    await run(TAPS, { cures, file, fade: 0 });
    return check(file).findings.filter(({ kind, value }) => kind === "pop" && value > 0.03).length;
  };
  assert.ok((await pops(false, scratch("plain.capture"))) >= 4);
  assert.equal(await pops(CURES, scratch("smooth.capture")), 0);
});

test("cures that are not for the character are refused by name", async () => {
  const { character, mixer } = await mannequin();
  assert.throws(() => new Smoother(character, mixer, JSON.stringify(CURES)), /not a parsed cures.json/);
  assert.throws(() => new Smoother(character, CURES), /not an AnimationMixer/);
  character.getObjectByName("shinL").removeFromParent();
  assert.throws(() => new Smoother(character, mixer, CURES), /"shin.L", which is not under "thighL"/);
});

/** Plays a small figure, with a smoother and without. `make(scene)` returns what to do before each frame's mixer. */
function twice(release, make, frames = 90) {
  return [true, false].map((isSmoothed) => {
    const scene = figure(release);
    const smoother = isSmoothed && new release.Smoother(scene.character, scene.mixer);
    const each = make(scene, smoother);
    return Array.from({ length: frames }, (_, frame) => {
      each(frame);
      scene.mixer.update(STEP);
      scene.afterMixer?.();
      if (smoother) smoother.update(STEP);
      scene.afterSmoother?.(frame);
      return snapshot(scene);
    });
  });
}

function assertHiddenAndOver([after, before]) {
  assert.ok(worstPop(before) > 0.2 && worstPop(after) < 0.02, `${worstPop(before)} m became ${worstPop(after)}`);
  assert.ok(apart(after.at(-1), before.at(-1)) < 1e-6);
}

for (const release of [newest, r122, r113]) {
  const name = `r${release.THREE.REVISION}`;
  const cutAt30 = (from, to) => (frame) => frame === 30 && from.stop() && to.play();

  test(`${name}: a cut to a still pose, which the mixer writes only once`, () => {
    assertHiddenAndOver(
      twice(release, ({ action }) => cutAt30(action("a").play(), action("b").setEffectiveTimeScale(0))),
    );
  });

  test(`${name}: a cut to a clip whose rotations have the other sign`, () => {
    const play =
      (sign) =>
      ({ action, clip, mixer }) => {
        const [from, to] = [action("a").play(), clip("b")];
        for (const track of to.tracks)
          if (/quaternion/.test(track.name)) track.values = track.values.map((x) => sign * x);
        return cutAt30(from, mixer.clipAction(to));
      };
    assert.ok(furthestApart([1, -1].map((sign) => twice(release, play(sign))[0])) < 1e-6);
  });

  test(`${name}: a cut keeps the velocity`, () => {
    const [after] = twice(release, ({ action }) => cutAt30(action("a").play(), action("b")));
    const steps = [29, 30, 31].map((frame) => after[frame].world.leftHand.clone().sub(after[frame - 1].world.leftHand));
    assert.ok(steps.every((step) => step.distanceTo(steps[0]) < 0.5 * steps[0].length()));
  });

  test(`${name}: a cut that a "finished" listener makes, and a restart`, () => {
    const finish = ({ action, mixer }) => {
      const [from, to] = [action("a").setLoop(release.THREE.LoopOnce).play(), action("b")];
      from.clampWhenFinished = true;
      mixer.addEventListener("finished", () => from.setEffectiveWeight(0) && to.play());
      return () => {};
    };
    assertHiddenAndOver(twice(release, finish));
    assertHiddenAndOver(
      twice(release, ({ action }) =>
        (
          (a) => (frame) =>
            frame === 20 && a.reset()
        )(action("a").play()),
      ),
    );
  });

  test(`${name}: the mixer never saves a smoothed pose as the one to fade from`, () => {
    const play = (scene) => {
      const [a, b, c] = ["a", "b", "c"].map((clip) => scene.action(clip));
      a.play();
      scene.afterSmoother = (frame) => {
        if (frame === 30 || frame === 33) scene.mixer.stopAllAction();
        if (frame === 30) b.play();
        if (frame === 33) c.setEffectiveWeight(0.5).play();
      };
      return () => {};
    };
    const [after, before] = twice(release, play);
    assert.ok(apart(after.at(-1), before.at(-1)) < 1e-6);
  });

  test(`${name}: once disposed of, it leaves the mixer's pose`, () => {
    const play = (scene, smoother) => {
      scene.afterSmoother = (frame) => frame === 32 && smoother && smoother.dispose();
      return cutAt30(scene.action("a").play(), scene.action("b").setEffectiveTimeScale(0));
    };
    const both = twice(release, play);
    assert.ok(apart(both[0][31], both[1][31]) > 0.1);
    assert.equal(furthestApart(both.map((frames) => frames.slice(32))), 0);
  });
}

test("a VRM's drawn bones are smoothed, and not the twins that the clips move", async () => {
  const { VRMHumanoid } = await import("@pixiv/three-vrm-core");
  const play = (scene) => {
    const entries = Object.entries(scene.bones);
    const humanoid = new VRMHumanoid(Object.fromEntries(entries.map(([bone, node]) => [bone, { node }])));
    scene.model.add(humanoid.normalizedHumanBonesRoot);
    scene.afterMixer = () => humanoid.update();
    const [from, to] = ["a", "b"].map((clip) =>
      scene.action(
        clip,
        entries.map(([bone]) => `Normalized_${bone}`),
      ),
    );
    from.play();
    return (frame) => frame === 30 && from.stop() && to.play();
  };
  assertHiddenAndOver(twice(newest, play));
});

test("a morph weight's pop is hidden too", () => {
  const face = Object.assign(new THREE.Mesh(), { name: "face", morphTargetInfluences: [0, 0] });
  const character = new THREE.Group().add(face);
  const mixer = new THREE.AnimationMixer(character);
  const smoother = new Smoother(character, mixer);
  const smile = new THREE.AnimationClip("smile", 1, [
    new THREE.NumberKeyframeTrack("face.morphTargetInfluences", [0], [0, 1]),
  ]);
  const weights = Array.from({ length: 30 }, (_, frame) => {
    if (frame === 5) mixer.clipAction(smile).play();
    mixer.update(STEP);
    smoother.update(STEP);
    return face.morphTargetInfluences[1];
  });
  assert.ok(weights.every((weight, frame) => frame === 0 || Math.abs(weight - weights[frame - 1]) < 0.15));
  assert.equal(weights.at(-1), 1);
});

test("a pose that was not a number, in the middle of a cut, leaves no trace on the next cut", () => {
  const play = (scene) => {
    const [a, b] = [scene.action("a").play(), scene.action("b")];
    return (frame) => {
      scene.afterMixer = () => frame === 12 && scene.bones.hips.position.setX(NaN);
      if (frame === 10) a.stop() && b.play();
      if (frame === 55) b.stop() && a.play();
    };
  };
  assertHiddenAndOver(twice(newest, play).map((frames) => frames.slice(40)));
});
