import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Vector3 } from 'three';
import {
  asset, attempt, bake, decode, farthest, hero, needsAssets, readJson, run, scratch, testdata, validatorFindings,
} from './support.mjs';
import { loadInThree } from './three.mjs';

const folder = scratch();
const whip = ['--from', 'weapon.r', '--length', '1.2', '--links', '24'];
const times = [0, 0.13, 0.3777, 0.4561, 0.52, 0.7];

/** The middle of a ribbon's first row. */
const startOf = (numbers) => new Vector3().fromArray(numbers).lerp(new Vector3().fromArray(numbers, 3), 0.5);

const moving = {
  skinned: [...whip, '--profile', 'tube', '--cap', 'round', '--width-curve', '0:1,1:0.2', '--end-color', '#f00'],
  morph: [...whip, '--playback', 'morph', '--profile', 'cross'],
  embedded: [...whip, '--embed', '--profile', 'tube', '--capsule', 'hips:chest:15cm', '--ground', '0'],
  'embedded morph': [...whip, '--embed', '--playback', 'morph', '--unlit'],
  chain: ['--chain', 'sash.1', 'sash.5', '--embed', '--texture', testdata('road.png'), '--uv', 'repeat', '--split-tiles'],
  ik: ['--from', 'hand.r', '--to', 'hips', '--length', '1.2', '--solver', 'ik', '--joints', '12', '--loop'],
};
for (const [name, flags] of Object.entries(moving)) {
  test(`three.js plays the ${name} rope as our decoder does`, async () => {
    const file = path.join(folder, `${name}.glb`);
    await bake(['rope', hero, '--clip', 'Slash', ...flags], file);
    const player = await loadInThree(file);
    const ours = decode(file, 'Slash', times).rope;
    times.forEach((time, index) => {
      player.pose(['Slash', time]);
      assert.ok(farthest(player.vertices('rope'), ours[index]) < 1e-5, `${file} at ${time} s`);
    });
  });
}

test('in three.js an embedded rope starts on its bone, and is where its own file has it', async () => {
  const players = [];
  for (const flags of [[], ['--embed']]) {
    const file = path.join(folder, `held${flags}.glb`);
    await bake(['rope', hero, '--clip', 'S*', ...whip, ...flags], file);
    players.push(await loadInThree(file));
  }
  const [alone, embedded] = players;
  for (const time of times) {
    players.forEach((player) => player.pose(['Spin', time]));
    const bone = embedded.scene.getObjectByName('weaponr').getWorldPosition(new Vector3());
    assert.ok(startOf(embedded.vertices('rope')).distanceTo(bone) < 1e-4);
    // The last three vertices hold the bounds.
    assert.ok(farthest(alone.vertices('rope').slice(0, -9), embedded.vertices('rope').slice(0, -9)) < 2e-3);
  }
});

const still = {
  track: ['--points', testdata('track.csv'), '--closed', '--width', '0.6', '--texture', testdata('road.png'), '--uv', 'repeat'],
  hairpin: ['--points', '-1,0 1,0 0,0.02', '--spline', 'none', '--width', '0.4', '--profile', 'tube'],
  bolt: ['--points', '0,0,0 1,2,3', '--noise', '0.2', '--unlit', '--profile', 'cross', '--gradient', '0:#fff,1:#00f0'],
  hanging: ['--from', '0,2,0', '--to', '3,2,0', '--length', '3.5', '--profile', 'tube', '--cap', 'none'],
  'first frame': [hero, '--clip', 'Spin', ...whip, '--playback', 'static'],
};
for (const [name, flags] of Object.entries(still)) {
  test(`three.js reads the ${name} rope as the JSON has it`, async () => {
    const file = path.join(folder, name);
    assert.equal((await bake(['rope', ...flags], `${file}.glb`)).playback, 'static');
    const metadata = await bake(['rope', ...flags], `${file}.json`);
    assert.equal(metadata.left_edge.length, metadata.centre_line.length);
    const player = await loadInThree(`${file}.glb`);
    assert.ok(farthest(player.vertices('rope'), readJson(`${file}.json`).mesh.positions.flat()) < 1e-6);
  });
}

test('a moving rope in JSON has frames that start on the bone', async () => {
  const file = path.join(folder, 'whip.json');
  assert.equal((await bake(['rope', hero, '--clip', 'Slash', ...whip, '--rate', '30'], file)).playback, 'morph');
  const frame = readJson(file).frames.find(({ time }) => Math.abs(time - 0.4) < 1e-6);
  const { samples } = JSON.parse(run(['sample', hero, '--clip', 'Slash', '--bone', 'weapon.r', '--at', '0.4']).stdout);
  assert.ok(startOf(frame.positions.flat()).distanceTo(new Vector3(...samples[0].position)) < 1e-5);
});

test('a file of points names its output, and is never replaced by it', () => {
  const points = path.join(folder, 'path.json');
  fs.writeFileSync(points, '[[0, 0], [1, 0]]');
  run(['rope', '--points', points, '-o', path.join(folder, '{input}.glb')]);
  assert.ok(fs.existsSync(path.join(folder, 'path.glb')));
  assert.equal(attempt(['rope', '--points', points, '-o', points]).status, 2);
  assert.equal(fs.readFileSync(points, 'utf8'), '[[0, 0], [1, 0]]');
});

test('a rope that cannot be made as asked is refused with the reason', () => {
  const line = ['--points', '0,0 1,0'];
  const slash = [hero, '--clip', 'Slash'];
  for (const [flags, reason] of [
    [[], /say where the rope is/],
    [[...line, '--from', '0,0,0'], /--points and --from do not go together/],
    [[...line, '--wind', '1,0,0'], /--wind has no effect without --from/],
    [[...line, '--sides', '5'], /--sides has no effect/],
    [[...line, '--loop'], /--loop has no effect/],
    [[...line, '--playback', 'skinned'], /does not move/],
    [['--points', '1,1 1,1 1,1'], /^error: --points: a rope needs at least 2 different points/],
    [['--from', '0,0,0'], /needs the rope's --length/],
    [['--from', 'hand.r', '--length', '1'], /needs an input/],
    [[...slash, '--from', 'hand', '--length', '1'], /--from.*'hand\.r'/],
    [[...slash, ...whip, '--solver', 'ik', '--ground', '0'], /--ground has no effect/],
    [[...slash, ...whip, '--sphere', 'hips'], /--sphere: 'hips': write PLACE:RADIUS/],
    [[...slash, ...whip, '--join', 'round'], /--join needs --playback static/],
  ]) {
    const { status, stderr } = attempt(['rope', ...flags, '-o', path.join(folder, 'refused.glb')]);
    assert.equal(status, 2, stderr);
    assert.match(stderr, reason);
  }
});

test('a whip in the knight gives the validator nothing new to say', needsAssets, async () => {
  const file = path.join(folder, 'knight.glb');
  run(['rope', asset('knight.glb'), '--clip', '2H_Melee*', '--from', 'handslot.r', '--length', '1.2', '--profile', 'tube', '--embed', '-o', file]);
  assert.deepEqual(await validatorFindings(file), await validatorFindings(asset('knight.glb')));
});
