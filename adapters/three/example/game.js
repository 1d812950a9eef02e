// A small game, written the usual three.js way. Tap W, and it pops: `crossFadeTo` always fades from 1 to 0 and from
// 0 to 1, wherever the last fade had got to.

import { AnimationMixer, LoopOnce, MathUtils, Quaternion, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Fadescope } from "../fadescope.js";
import { createStage } from "./stage.js";

const FADE_SECONDS = 0.3;
const TURN_RADIANS_A_SECOND = 10;
const LONGEST_STEP_SECONDS = 0.1;
const UP = new Vector3(0, 1, 0);
/** @type {Record<string, number>} */
const METRES_A_SECOND = { Idle: 0, Walk: 1.2, Run: 3.6 };

const { scene: character, animations } = await new GLTFLoader().loadAsync("/mannequin.glb");
const stage = createStage(character);
const mixer = new AnimationMixer(character);

const port = Number(new URLSearchParams(location.search).get("port") ?? 7420);
// This game has time to spare, so each frame is sent at once.
const scope = new Fadescope(character, mixer, { character: "mannequin.glb", port, batch: 0 });

// The game moves the character, so the clips must not.
for (const clip of animations) clip.tracks = clip.tracks.filter((track) => track.name !== "root.position");
const actions = Object.fromEntries(animations.map((clip) => [clip.name, mixer.clipAction(clip)]));
actions.Jump.setLoop(LoopOnce, 1).clampWhenFinished = true;

let state = "Idle";
actions.Idle.play();

/** @param {string} next */
function enter(next) {
  if (next === state) return;
  actions[state].crossFadeTo(actions[next].reset().play(), FADE_SECONDS, false);
  state = next;
}

/** @type {Set<string>} */
const held = new Set();
/** @param {KeyboardEvent} event */
const keyName = (event) => event.code.replace(/^Key|(?<=Shift).*/, "");
addEventListener("keydown", (event) => held.add(keyName(event)));
addEventListener("keyup", (event) => held.delete(keyName(event)));
addEventListener("blur", () => held.clear());

let speed = 0;

/** @param {number} delta */
function update(delta) {
  /** @type {(less: string, more: string) => number} */
  const axis = (less, more) => Number(held.has(more)) - Number(held.has(less));
  const [x, z] = [axis("A", "D"), axis("W", "S")];
  const moving = x !== 0 || z !== 0;

  const jumping = state === "Jump" && actions.Jump.time < actions.Jump.getClip().duration - FADE_SECONDS;
  if (!jumping) {
    if (held.has("Space") && state !== "Jump") {
      enter("Jump");
      scope.event("jump");
    } else {
      enter(!moving ? "Idle" : held.has("Shift") ? "Run" : "Walk");
    }
  }

  if (moving) {
    const heading = new Quaternion().setFromAxisAngle(UP, Math.atan2(x, z));
    character.quaternion.rotateTowards(heading, TURN_RADIANS_A_SECOND * delta);
  }
  if (state !== "Jump") speed = MathUtils.damp(speed, METRES_A_SECOND[state], 2 / FADE_SECONDS, delta);
  character.translateZ(speed * delta);
  mixer.update(delta);
}

/** @type {number | undefined} */
let lastMilliseconds;
stage.renderer.setAnimationLoop((milliseconds) => {
  const delta = Math.min((milliseconds - (lastMilliseconds ?? milliseconds)) / 1000, LONGEST_STEP_SECONDS);
  lastMilliseconds = milliseconds;
  update(delta);
  stage.draw(delta, state, held);
  scope.frame(delta, { state, keys: held, params: { speed } });
});
