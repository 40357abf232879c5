// Ropes that a character carries through its clips, and ropes that move with no character.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { Line3, Vector3 } from 'three';
import { makeGltf, refused, write } from './made_files.mjs';
import { asset, hero, needsAssets, out, readGltf, run, seeded, testdata, withoutBounds } from './support.mjs';
import { lengthOf, loadInThree, toVectors } from './three.mjs';

const flail = ['--link', testdata('link.glb'), '--end', testdata('mace.glb'), '--end-mass', '5'];
const at60 = (from, to) => Array.from({ length: Math.round((to - from) * 60) + 1 }, (_, frame) => from + frame / 60);
const apart = (left, right) => Math.max(...left.map((point, at) => point.distanceTo(right[at])));

/** Bakes a rope, and plays it in three.js. `centres` is for a ribbon. */
async function rope(...flags) {
  const file = out('rope.glb');
  const { stderr } = run(['rope', ...flags, '-o', file]);
  const player = await loadInThree(file);
  const found = readGltf(file).asset.extras.trailbake;
  const pose = (clip, time) => player.pose([clip, time]);
  const vertices = (clip, time) => {
    pose(clip, time);
    return toVectors(withoutBounds(player.vertices('rope')));
  };
  const centres = (...when) => vertices(...when).flatMap((point, at, all) => (at % 2 ? [point.lerp(all[at - 1], 0.5)] : []));
  const end = (clip) => player.animations.find(({ name }) => name === clip).duration - 1e-6;
  const node = (name) => player.scene.getObjectByName(name).getWorldPosition(new Vector3());
  return { file, stderr, pose, vertices, centres, end, node, metadata: found.effects?.rope ?? found };
}

/** A rope's vertices, as seen from its first. */
const shape = (points) => points.map((point) => point.clone().sub(points[0]));

for (const flags of [[], ['--ground', '0'], ['--solver', 'ik'], ['--collide', 'body'], ['--stiffness', '0.2', '--direction', '0,1,0']]) {
  test(`a whip in every clip joins up, with ${flags.join(' ') || 'no flag'}`, async () => {
    const { vertices, end } = await rope(hero, '--clip', '*', '--from', 'weapon.r', '--length', '1.2', '--profile', 'tube', '--embed', ...flags);
    assert.ok(apart(vertices('Slash', end('Slash')), vertices('Pose', 0)) < 0.02);
    for (const clip of ['Slash', 'Spin', 'Walk', 'Run']) {
      assert.ok(apart(shape(vertices(clip, end(clip))), shape(vertices(clip, 0))) < 0.02, clip);
    }
  });
}

test('a run keeps its swing at its seam, and --settle says when a rope comes to rest', async () => {
  const whip = ['--from', 'weapon.r', '--length', '1.2'];
  const lean = ({ centres, end }, clip) => shape(centres(clip, end(clip))).at(-1).distanceTo(new Vector3(0, -1.2, 0));
  assert.ok(lean(await rope(hero, '--clip', '*', ...whip), 'Run') > 0.2);
  assert.ok(lean(await rope(hero, '--clip', '*', ...whip, '--settle', '0'), 'Slash') > 0.2);
  assert.ok(lean(await rope(hero, '--clip', 'Slash', ...whip), 'Slash') > 0.2);
  assert.ok(lean(await rope(hero, '--clip', 'Slash', ...whip, '--settle', '12f'), 'Slash') < 0.01);
});

test("the knight's whip is small, and its attacks end where its idle starts", needsAssets, async () => {
  const whip = [asset('knight.glb'), '--from', 'handslot.r', '--length', '1.2', '--profile', 'tube'];
  const one = await rope(...whip, '--clip', '1H_Melee_Attack_Slice_Diagonal');
  assert.ok(one.metadata.counts.joints <= 24 && fs.statSync(one.file).size <= 60e3);
  const { vertices, end, metadata } = await rope(...whip, '--clip', '*', '--ground', '0', '--embed');
  assert.ok(metadata.counts.joints <= 24);
  for (const { clip, error, stretch } of metadata.clips) {
    assert.ok(error.distance < 0.12 && stretch.share < 0.03, clip);
    if (/^1H_Melee_Attack|^Idle$/.test(clip)) {
      assert.ok(apart(vertices(clip, end(clip)), vertices('Idle', 0)) < 0.05, clip);
    }
  }
});

test("the knight's flail lies the same way in clips that share a pose", needsAssets, async () => {
  const { vertices, end } = await rope(asset('knight.glb'), '--clip', '*', '--from', 'handslot.r', '--length', '0.7', ...flail, '--ground', '0', '--embed');
  for (const clip of ['Throw', 'Sit_Floor_StandUp', 'Use_Item']) {
    assert.ok(apart(vertices(clip, end(clip)), vertices('Dualwield_Melee_Attack_Slice', 0)) < 0.05, clip);
  }
});

test('any rope follows a simulation that is played densely, or is refused', async () => {
  const { next, pick } = seeded(7);
  for (let trial = 0; trial < 10; trial += 1) {
    const length = 0.7 + 2 * next();
    const clip = pick(['Slash', 'Spin', 'Run']);
    const flags = [hero, '--clip', clip, '--from', pick(['hand.l', 'weapon.r', 'foot.l']), '--length', `${length}`, '--width', '1cm',
      ...pick([[], ['--ground', '0'], ['--end-mass', '3'], ['--width-curve', '0:1,1:0.2'], ['--stiffness', '0.3']])];
    const [keyed, dense] = [await rope(...flags, ...pick([[], ['--embed']])), await rope(...flags, '--key-rate', '480', '--joints', '48')];
    for (const time of at60(0, keyed.end(clip) - 0.02)) {
      const line = keyed.centres(clip, time);
      assert.ok(line.at(-1).distanceTo(dense.centres(clip, time).at(-1)) < length / 10, `${flags} at ${time}`);
      assert.ok(Math.abs(lengthOf(line) / length - 1) < 0.03, `${flags} at ${time}`);
    }
  }
  refused(['rope', hero, '--clip', 'Slash', '--from', 'hand.r', '--length', '1', '--key-rate', '3', '-o', out('a.glb')], /over the limit of 200 mm.*leave out --key-rate/);
});

test('a rope that is paid out and wound in keeps to its length, in each solver and form', async () => {
  for (const flags of [['--solver', 'ik'], ['--solver', 'ik', '--playback', 'morph'], ['--direction', '0,1,0', '--stiffness', '0.2']]) {
    const { centres } = await rope(hero, '--clip', 'Walk', '--from', 'hand.l', '--length', '0:0,0.6:2,0.9:0.5', ...flags);
    for (const time of at60(0.1, 0.9)) {
      const [line, paidOut] = [centres('Walk', time), time < 0.6 ? time / 0.3 : 5 - 5 * time];
      assert.ok(Math.abs(lengthOf(line) - paidOut) < 0.06 && line[0].distanceTo(line.at(-1)) > 0.7 * paidOut, `${flags} at ${time}`);
    }
  }
});

test('the slack of a grapple falls no faster than a stone', async () => {
  const { centres } = await rope('--from', '0,3,0', '--to', '3,3,0', '--length', '0:0,0.4:4', '--duration', '1');
  const sag = (time) => 3 - Math.min(...centres('rope', time).map(({ y }) => y));
  for (const time of at60(0.3, 0.7)) {
    assert.ok(sag(time) < 9.81 / 2 * (time - 0.3) ** 2 + 0.06, `${time}`);
  }
  assert.ok(sag(0.8) > 0.9);
});

test('a mace and its links lie on the floor', async () => {
  const { vertices } = await rope(hero, '--clip', 'Walk', '--from', 'hand.r', '--length', '1.2', ...flail, '--ground', '0');
  const lowest = at60(0, 0.98).map((time) => Math.min(...vertices('Walk', time).map(({ y }) => y)));
  assert.ok(Math.min(...lowest) > -0.02 && Math.abs(lowest[0]) < 0.02, `${lowest}`);
});

test('a rope that is overstretched only outside its window has the tiles of its own length', async () => {
  const { metadata, file } = await rope(hero, '--clip', 'Run', '--from', '0,1,0', '--to', 'hand.r', '--length', '1', '--window', '0:0.1', '--uv', 'repeat', '--tile-length', '0.1');
  const uvs = (await loadInThree(file)).scene.getObjectByName('rope').geometry.attributes.uv;
  assert.ok(Math.abs(Math.max(...uvs.array) - 10) < 0.05 && metadata.stretch.share < 0.03);
});

test('a rope draws back to its start after a window', async () => {
  const { centres, metadata } = await rope(hero, '--clip', 'Walk', '--from', 'weapon.r', '--length', '0.15', '--window', '0.2:0.5');
  assert.ok(metadata.error.distance < 0.08);
  assert.ok(Math.abs(lengthOf(centres('Walk', 0.4)) - 0.15) < 0.005);
  assert.ok(lengthOf(centres('Walk', 0.7)) < 0.005);
});

test('a rope that was overstretched lets go calmly enough for its keys to follow', async () => {
  const { metadata } = await rope(hero, '--clip', 'Walk', '--from', 'foot.l', '--to', 'hand.l', '--length', '0.45', '--release', '0.3');
  assert.ok(metadata.error.distance < 0.08);
});

test('mass follows width, so a whip cracks where a hose does not', async () => {
  const fastest = async (...flags) => {
    const { pose, node } = await rope(hero, '--clip', 'Slash', '--from', 'hand.r', '--length', '1.5', '--key-rate', '120', ...flags);
    return ['rope_head', 'rope_tip'].map((name) => {
      const places = at60(0, 0.98).map((time) => {
        pose('Slash', time);
        return node(name);
      });
      return 60 * apart(places.slice(1), places);
    });
  };
  const [[hand, whip], [, hose]] = [await fastest('--width-curve', '0:1,1:0.1'), await fastest()];
  assert.ok(whip > hand && whip > 1.1 * hose, `${hand}, ${whip}, ${hose}`);
});

test('a chain between the hands stays on one side of the legs', async () => {
  const { centres, node } = await rope(hero, '--clip', '*', '--from', 'hand.r', '--to', 'hand.l', '--length', '1.6', '--collide', 'body', '--embed');
  for (const clip of ['Pose', 'Walk', 'Run']) {
    const line = centres(clip, 0);
    const crossing = line.reduce((best, point) => (Math.abs(point.x) < Math.abs(best.x) ? point : best));
    assert.ok(crossing.z > node('hips').z, clip);
  }
});

test('--collide body keeps a rope out of its owner, and prints capsules that do the same', async () => {
  const whip = [hero, '--clip', 'Walk', '--from', 'head', '--from-offset', '0.03,0.4,0.05', '--length', '1.6', '--width', '2cm', '--embed'];
  const clearance = ({ centres, node }) => Math.min(...at60(0, 0.98).flatMap((time) => centres('Walk', time)
    .map((point) => new Line3(node('hips'), node('chest')).closestPointToPoint(point, true, new Vector3()).distanceTo(point))));
  const fitted = await rope(...whip, '--collide', 'body');
  assert.ok(clearance(await rope(...whip)) < 0.05 && clearance(fitted) > 0.08);
  const printed = fitted.stderr.match(/^body: (.*)/m)[1].replaceAll('"', '').split(' ');
  assert.deepEqual(fs.readFileSync((await rope(...whip, ...printed)).file), fs.readFileSync(fitted.file));
});

test('a bridge sways in gusts and loops, and each seed has its own', async () => {
  const bridge = ['--from', '-2,2,0', '--to', '2,2,0', '--length', '4.3', '--wind', '0,0,4', '--gust', '1', '--duration', '3', '--loop'];
  const [first, second] = [await rope(...bridge), await rope(...bridge, '--seed', '5')];
  const at = (time) => first.centres('rope', time);
  assert.ok(Math.abs(first.end('rope') - 3) < 1e-5 && apart(at(0), at(3 - 1e-6)) < 1e-3);
  const step = (from, to) => at(to)[12].sub(at(from)[12]);
  assert.ok(step(0, 1 / 30).distanceTo(step(3 - 1 / 30, 3 - 1e-6)) < 2e-3);
  assert.ok(Math.max(...[0.5, 1, 1.5, 2].map((time) => apart(at(0), at(time)))) > 0.1);
  assert.ok(apart(at(1), second.centres('rope', 1)) > 0.02);
});

test('an end that lets go falls, and its joint is the tip', async () => {
  const { centres, node, metadata } = await rope('--from', '0,5,0', '--to', '1,5,0', '--length', '3', '--release', '0.5', '--damping', '0', '--duration', '2');
  assert.ok(centres('rope', 0.5).at(-1).distanceTo(new Vector3(1, 5, 0)) < 1e-3);
  // A stone falls 44 cm, and the bend holds a rope back a little.
  const fallen = 5 - centres('rope', 0.8).at(-1).y;
  assert.ok(fallen > 0.35 && fallen < 0.45, `${fallen}`);
  assert.ok(node('rope_tip').distanceTo(centres('rope', 0.8).at(-1)) < 1e-4);
  const line = metadata.centre_line.map((point) => new Vector3(...point));
  metadata.distances.forEach((along, at) => assert.ok(Math.abs(along - lengthOf(line.slice(0, at + 1))) < 1e-4));
});

test('a rope grows with a character that spawns from nothing', async () => {
  const gltf = makeGltf([{ name: 'root', children: [1] }, { name: 'hand', translation: [0, 2, 0] }], [{ name: 'Spawn', node: 0, times: [0, 0.5, 1], values: [0, 0, 0, 1, 1, 1, 1, 1, 1] }]);
  gltf.animations[0].channels[0].target.path = 'scale';
  for (const flags of [[], ['--embed']]) {
    const { centres } = await rope(write('spawn.gltf', gltf), '--from', 'hand', '--length', '1', ...flags);
    [[0, 0], [0.1, 0.4], [0.9, 1]].forEach(([time, length]) => assert.ok(Math.abs(lengthOf(centres('Spawn', time)) - length) < 0.02));
  }
});

test('a bad number is refused by its name, and an extreme one is baked or refused in time', () => {
  const hung = (...flags) => ['rope', '--from', '0,2,0', '--to', '1,2,0', '--wind', '0,0,1', ...flags, '-o', out('a.glb')];
  for (const flag of ['--gust', '--release', '--settle', '--duration', '--damping', '--stiffness', '--end-mass', '--links', '--length']) {
    for (const value of ['nan', '-1', '1e99']) {
      refused(hung(...flag === '--length' ? [] : ['--length', '2'], flag, value), new RegExp(flag));
    }
  }
  refused(hung('--length', '2', '--release', '1', '--loop'), /--loop/);
  refused(hung('--length', '2', '--gust', '1', '--duration', '7000', '--links', '256'), /past the limit/);
  for (const flags of [['--length', '1e4', '--ground', '1'], ['--length', '1mm', '--end-mass', '1000'], ['--length', '2', '--gravity', '0,-1000,0', '--stiffness', '2', '--sphere', '0,2,0:5']]) {
    run(hung(...flags, '--release', '0.1', '--duration', '0.5', '--max-error', '1e9'), { timeout: 30000 });
  }
});
