// The glTF that fadescope writes, before the Khronos validator and in three.js.
// MODELS may name more characters to try, with a colon between them.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import validator from "gltf-validator";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { fadescope, parseLines, scratch } from "./support.js";

const BUNDLED = join(import.meta.dirname, "../../../assets/mannequin.glb");
const MODELS = [BUNDLED, ...(process.env.MODELS?.split(":") ?? [])];
const CURES = ["--set", "foot_lock.enabled=true", "--set", "fade.blend=inertial"];

/** The codes of a file's errors. */
async function errors(path) {
  const externalResourceFunction = async (uri) => readFileSync(join(dirname(path), decodeURIComponent(uri)));
  const { issues } = await validator.validateBytes(readFileSync(path), { externalResourceFunction, maxIssues: 0 });
  return new Set(issues.messages.filter(({ severity }) => severity === 0).map(({ code }) => code));
}

/** An error that the model came with is kept, like all else in it. */
async function assertNoNewError(path, model) {
  const known = await errors(model);
  const added = [...(await errors(path))].filter((code) => !known.has(code));
  assert.deepEqual(added, []);
}

function load(path) {
  const loader = new GLTFLoader().register(() => ({ name: "blank", loadTexture: async () => new THREE.Texture() }));
  return loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
}

test("the bundled character is valid", async () => {
  assert.deepEqual(await errors(BUNDLED), new Set());
});

for (const model of MODELS) {
  test(`a take of ${basename(model)} is valid, and plays within 1 mm`, async (context) => {
    const [keys, baked, capture] = ["take.keys", "take.glb", "take.capture"].map(scratch);
    writeFileSync(keys, "0.2 W Shift\n1.5 A Shift\n2.3 -\n2.4 T\n2.5 W Space\n4 end\n");
    for (const output of [baked, capture]) fadescope("record", model, ...CURES, "--input", keys, "-o", output);
    await assertNoNewError(baked, model);

    const [{ scene, animations, parser }, [header, ...frames]] = [await load(baked), parseLines(readFileSync(capture, "utf8"))];
    const nodes = await Promise.all(header.joints.map((_, index) => parser.getDependency("node", index)));
    const mixer = new THREE.AnimationMixer(scene);
    mixer.clipAction(animations[0]).setLoop(THREE.LoopOnce, 1).play().clampWhenFinished = true;
    let worst = 0;
    for (const { time, pose } of frames) {
      mixer.setTime(time - frames[0].time);
      nodes.forEach((node, index) => {
        // A skinned mesh is placed by its joints alone.
        if (parser.json.nodes[index].skin !== undefined) return;
        const ours = new THREE.Vector3().fromArray(pose, (index * pose.length) / nodes.length);
        worst = Math.max(worst, node.getWorldPosition(new THREE.Vector3()).distanceTo(ours));
      });
    }
    context.diagnostic(`furthest joint: ${(worst * 1000).toFixed(3)} mm`);
    assert.ok(frames.length === 240 && worst < 0.001, `${worst} m`);
  });

  test(`${basename(model)} with its clips repaired is valid`, async () => {
    const [keys, repaired] = ["still.keys", "repaired.glb"].map(scratch);
    writeFileSync(keys, "0.1 end\n");
    const clips = JSON.parse(fadescope("inspect", model, "--json")).clips.slice(0, 8);
    const repairs = clips.flatMap(({ name }) =>
      ["close_seam", "plant_feet"].flatMap((repair) => ["--set", `clips."${name}".${repair}=true`]),
    );
    assert.doesNotMatch(fadescope("cure", model, ...repairs, "--input", keys, "--clips", repaired), /no clip repaired/);
    await assertNoNewError(repaired, model);
  });
}
