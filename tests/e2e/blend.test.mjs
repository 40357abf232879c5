import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { AnimationUtils, Matrix4, PropertyBinding, Vector3 } from 'three';
import { asset, attempt, bake, farthest, hero, needsAssets, run, schemaFindings, scratch, testdata } from './support.mjs';
import { loadInThree } from './three.mjs';

const folder = scratch();
const words = (text) => text.split(' ');
const sword = words('--bone weapon.r --base 0,0.15,0 --tip 0,1.1,0');
const jog = words('--clip Walk --blend Run --weight 0.5:0,1.5:1 --align foot.l --duration 3');
const chain = words('--clip Slash --then Spin --then Run --cross-fade 0.2,0.3 --ease smooth');
const masked = words('--clip Run --blend Slash --mask chest --sync time --cycles 3 --blend-start 0.3 --weight 0.3:0,0.45:1,1.1:1,1.3:0');
const layered = words('--clip Walk --blend Run --weight 0.5 --cycles 2 --then Slash@0.1:0.9 --add Slash@0:0.3 --add-weight 0.3 --mirror --travel 1,0,0');

function sample(file, flags) {
  const result = JSON.parse(run(['sample', file, ...flags]).stdout);
  assert.equal(schemaFindings('samples.schema.json', result), '');
  return result;
}

const matrixInThree = (player, bone) =>
  player.scene.getObjectByName(PropertyBinding.sanitizeNodeName(bone)).matrixWorld;

/** Each sample has the matrix that three.js gives its bone, when posed by `layersAt` its time. */
function assertPosesAgree(player, { samples }, layersAt) {
  assert.ok(samples.length > 0);
  for (const { bone, time, matrix } of samples) {
    player.pose(...layersAt(time));
    const theirs = matrixInThree(player, bone).elements;
    const worst = Math.max(...matrix.map((value, index) => Math.abs(value - theirs[index])));
    assert.ok(worst < 1e-4, `${bone} is ${worst} off at ${time} s`);
  }
}

async function assertMixerAgrees(file, first, second, bones) {
  const player = await loadInThree(file);
  const flags = `--clip ${first} --blend ${second} --weight 0:0,1.2:1 --sync time --rotation-blend slerp --rate 47`;
  assertPosesAgree(player, sample(file, [...words(flags), '--bone', ...bones]), (time) => {
    const weight = Math.min(time / 1.2, 1);
    return [[first, time, 1 - weight], [second, time, weight]];
  });
}

test("with slerp, a blend agrees with three.js's mixer", async () => {
  await assertMixerAgrees(hero, 'Walk', 'Run', ['foot.l', 'weapon.r']);
  await assertMixerAgrees(hero, 'Run', 'Slash', ['foot.l', 'weapon.r']);
});

test("with slerp, the knight's blends agree with three.js's mixer", needsAssets, async () => {
  await assertMixerAgrees(asset('knight.glb'), 'Walking_A', 'Running_A', ['foot.l', 'handslot.r']);
});

async function assertAdditiveAgrees(file, base, added, bones) {
  const player = await loadInThree(file);
  AnimationUtils.makeClipAdditive(player.animations.find((clip) => clip.name === added));
  const flags = `--clip ${base} --add ${added} --add-weight 0:0.3,0.8:1 --rate 47`;
  assertPosesAgree(player, sample(file, [...words(flags), '--bone', ...bones]),
    (time) => [[base, time], [added, time, Math.min(0.3 + (0.7 * time) / 0.8, 1)]]);
}

test("an additive layer agrees with three.js's", async () => {
  await assertAdditiveAgrees(hero, 'Walk', 'Slash', ['foot.l', 'weapon.r']);
});

test("the knight's additive layers agree with three.js's", needsAssets, async () => {
  await assertAdditiveAgrees(asset('knight.glb'), 'Running_A', 'Hit_A', ['foot.l', 'handslot.r']);
});

test('without --clip, a blend starts with the one clip that it does not name', () => {
  const flags = words('--then Slash --then Spin --then Run --then Pose --bone root --at 0');
  assert.equal(sample(hero, flags).blends[0].clips[0], 'Walk');
  assert.match(attempt(['sample', hero, ...flags.slice(2)]).stderr, /start with by --clip/);
});

test('every sample rate gives the same motion', () => {
  const wholeSixths = (rate) =>
    sample(hero, [...jog, '--bone', 'foot.l', '--rate', rate]).samples.filter((_, index) => index % (rate / 6) === 0);
  assert.equal(wholeSixths('24').length, 19);
  assert.deepEqual(wholeSixths('24'), wholeSixths('144'));
});

test('a blend of FBX clips is the blend of the same clips in glTF', () => {
  const pathIn = (file) => sample(file, [...jog, ...words('--bone foot.l --rate 20')]).samples.flatMap((row) => row.position);
  assert.ok(farthest(pathIn(testdata('hero.fbx')), pathIn(hero)) < 1e-3);
});

for (const [name, flags] of Object.entries({ blend: jog, sequence: chain, 'masked blend': masked })) {
  test(`the trail of a ${name} is as true as that of a single clip`, async () => {
    const still = await bake(['trail', hero, ...flags, ...sword, '--playback', 'static'], path.join(folder, 'still.glb'));
    assert.ok(still.error.distance <= 0.001, JSON.stringify(still.error));
    const skinned = (...more) => bake(['trail', hero, ...flags, ...sword, ...more], path.join(folder, 'skinned.glb'));
    const { error, cuts } = await skinned('--key-rate', 'adaptive');
    assert.ok(error.head.distance <= 0.001 && error.edge.distance < 0.015, JSON.stringify(error));
    assert.deepEqual(cuts, []);
    // On frames, the bounds are those of any clip.
    const onFrames = (await skinned()).error;
    assert.ok(onFrames.head.distance <= 0.001 && onFrames.edge.distance < 0.04, JSON.stringify(onFrames));
  });
}

for (const [name, flags] of Object.entries({ blend: jog, sequence: chain, 'masked blend': masked, 'mix of every kind': layered })) {
  test(`an embedded ${name} moves the character with its trail in three.js`, async () => {
    // By default the new clip is keyed on its frames, as an engine would key it.
    for (const [keys, rate] of [[[], 30], [['--key-rate', 'adaptive'], 23]]) {
      const file = path.join(folder, 'embedded.glb');
      const { clip, cuts } = (await bake(['trail', hero, ...flags, ...sword, '--embed', ...keys], file)).effects.trail;
      const player = await loadInThree(file);
      assert.equal(player.animations.length, 6);
      const tipOf = (matrix) => new Vector3(0, 1.1, 0).applyMatrix4(matrix);
      for (const { bone, time, matrix } of sample(hero, [...flags, ...words(`--bone weapon.r foot.l --rate ${rate}`)]).samples) {
        // At the very moment of a jump, a float cannot tell its two sides apart.
        if (cuts.some(([from]) => Math.abs(from - time) < 1e-4)) continue;
        player.pose([clip, time]);
        const off = tipOf(matrixInThree(player, bone)).distanceTo(tipOf(new Matrix4().fromArray(matrix)));
        assert.ok(off < 0.001, `${bone} is ${off} off at ${time} s`);
      }
    }
  });
}

test('the metadata has the weights and phases, from a file as from the flag', async () => {
  const file = path.join(folder, 'weights.csv');
  fs.writeFileSync(file, 'Time;Weight\r\n0,5;0\r\n1,5;1\r\n');
  const blendWith = async (weight) => {
    const flags = [...words('--clip Walk --blend Run --phase-offset 0.5 --duration 2 --weight'), weight];
    return (await bake(['trail', hero, ...flags, ...sword], path.join(folder, 'jog.json'))).blend;
  };
  const blend = await blendWith(file);
  assert.deepEqual(blend, await blendWith('0.5:0,1.5:1'));
  assert.deepEqual(blend.clips, ['Walk', 'Run']);
  const { weights, phases } = blend.keys.find((key) => key.time === 1);
  assert.deepEqual(weights, [0.5, 0.5]);
  // The integral of 1 / (1 - 0.4 w), for cycles of 1 and 0.6 s.
  const phase = 0.5 - Math.log(0.8) / 0.4;
  assert.ok(Math.abs(phases[0] - phase) < 1e-6 && Math.abs(phases[1] - phase - 0.5) < 1e-6);
});

test('a blending option that is wrong or cannot take effect is an error that names it', () => {
  for (const [flags, message] of [
    ['--blend Run', /needs a weight/],
    ['--blend Rum --weight 1', /--blend: there is no clip 'Rum'.*'Run'/],
    ['--blend Run --weight 0:0,1:1.5', /--weight: key 2 \('1:1.5'\)/],
    ['--blend Run --weight 1:0,0:1', /--weight: key 2 \('0:1'\)/],
    ['--blend Run --weight 1 --speed 1', /--weight and --speed/],
    ['--blend Run --weight 1 --ease smooth', /--ease has no effect/],
    ['--blend Run --weight 1 --blend-start 1', /--blend-start has no effect/],
    ['--blend Run --weight 1 --sync time --align foot.l', /--align has no effect/],
    ['--blend Run --weight 1 --cycles 2 --duration 1', /--duration and --cycles/],
    ['--add-weight 1', /--add-weight has no effect/],
    ['--add Pose', /--add: 'Pose' is a pose/],
    ['--add Run --add-weight 2', /--add-weight/],
    ['--add Run --add-start 5', /--add-start: 5 s is past the end/],
    ['--add Run --ease smooth', /--ease has no effect/],
    ['--root-axes xyz', /--root-axes has no effect/],
    ['--cycles 2 --root none --root-axes xyz', /--root-axes has no effect/],
    ['--weight 1', /--weight has no effect/],
    ['--duration 1', /--duration has no effect/],
    ['--cross-fade 1', /--cross-fade has no effect/],
    ['--root hips', /--root has no effect/],
  ]) {
    const { status, stderr } = attempt(['sample', hero, ...words(`--clip Walk --bone foot.l ${flags}`)]);
    assert.equal(status, 2, flags);
    assert.match(stderr, message);
  }
});
