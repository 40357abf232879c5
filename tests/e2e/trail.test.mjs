import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import {
  asset, bake, checkBaked, decode, farthest, hero, needsAssets, run, scratch, testdata, validatorFindings, withoutBounds,
} from './support.mjs';
import { loadInThree, toVectors } from './three.mjs';

const folder = scratch();
const sword = ['--bone', 'weapon.r', '--base', '0,0.15,0', '--tip', '0,1.1,0'];
const times = [0, 0.13, 0.3777, 0.4123, 0.4561, 0.52, 0.7, 0.99];

async function assertThreeAgrees(file, clip) {
  const player = await loadInThree(file);
  const ours = decode(file, clip, times).trail;
  times.forEach((time, index) => {
    player.pose([clip, time]);
    assert.ok(farthest(player.vertices('trail'), ours[index]) < 1e-5, `${file} at ${time} s`);
  });
}

const forms = {
  skinned: [],
  morph: ['--playback', 'morph'],
  embedded: ['--embed'],
  'embedded morph': ['--embed', '--playback', 'morph', '--window', 'auto'],
  styled: ['--spline', 'bspline', '--lifetime', '0:0.1,1:0.3', '--profile', 'cross'],
};
for (const [name, flags] of Object.entries(forms)) {
  test(`three.js plays a ${name} trail as our decoder does`, async () => {
    const file = path.join(folder, `${name}.glb`);
    await bake(['trail', hero, '--clip', 'Slash', ...sword, ...flags], file);
    await assertThreeAgrees(file, 'Slash');
  });
}

test("three.js plays the knight's melee clips as our decoder does", needsAssets, async () => {
  const file = path.join(folder, 'knight.glb');
  const blade = ['--bone', 'handslot.r', '--base', '0,0.29,0', '--tip', '0,1.443,0'];
  const { clips } = await bake(['trail', asset('knight.glb'), '--clip', '*H_Melee*', ...blade], file);
  for (const { clip } of clips) await assertThreeAgrees(file, clip);
});

test('embedding in the knight gives the validator nothing new to say', needsAssets, async () => {
  const file = path.join(folder, 'knight-embedded.glb');
  run(['trail', asset('knight.glb'), '--clip', '*Melee*', '--blade', '1H_Sword', '--window', 'auto', '--embed', '-o', file]);
  assert.deepEqual(await validatorFindings(file), await validatorFindings(asset('knight.glb')));
});

test('a cross-fade out of an embedded attack draws the trail back to the weapon', async () => {
  const file = path.join(folder, 'fade.glb');
  await bake(['trail', hero, '--clip', 'Slash', ...sword, '--embed'], file);
  const player = await loadInThree(file);
  const weapon = player.scene.getObjectByName('weaponr');
  const reach = (weight) => {
    player.pose(['Slash', 0.45, weight], ['Pose', 0, 1 - weight]);
    return Math.max(...toVectors(withoutBounds(player.vertices('trail'))).map((point) => weapon.worldToLocal(point).length()));
  };
  const reaches = [1, 0.75, 0.5, 0.25, 0].map(reach);
  assert.ok(reaches[0] > 1.5 && reaches[4] < 0.001, String(reaches));
  reaches.slice(1).forEach((value, index) => assert.ok(value < reaches[index], String(reaches)));
});

test('every format is valid, and one run bakes many clips and skips the pose', async () => {
  for (const extension of ['glb', 'gltf', 'json']) {
    const pattern = path.join(folder, 'many', `{input} {clip}.${extension}`);
    const { stderr } = run(['trail', hero, '--clip', '*', ...sword, '-o', pattern]);
    assert.match(stderr, /Pose: skipped/);
    assert.equal(stderr.match(/kB, \d+ vertices.*worst error/g).length, 4);
  }
  const names = fs.readdirSync(path.join(folder, 'many'));
  assert.equal(names.length, 12);
  for (const name of names) await checkBaked(path.join(folder, 'many', name));
});

test('the bytes do not depend on the run, the folder, the locale or the other clips', () => {
  const alone = path.join(folder, 'alone.glb');
  run(['trail', hero, '--clip', 'Spin', ...sword, '-o', alone]);
  run(['trail', 'hero.glb', '--clip', '*', ...sword, '-o', path.join(folder, 'all', '{clip}.glb')], {
    cwd: testdata(''),
    env: { ...process.env, LC_ALL: 'de_DE.UTF-8', TZ: 'Asia/Tokyo' },
  });
  assert.ok(fs.readFileSync(alone).equals(fs.readFileSync(path.join(folder, 'all', 'Spin.glb'))));
});
