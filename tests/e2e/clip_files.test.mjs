// Clips as other tools leave them: odd ranges, other names, wrong units.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { inspect, makeGltf, near, refused, sampled, write } from './made_files.mjs';
import { readJson, run, scratch, testdata } from './support.mjs';

/** A chain of bones along +Y, whose second moves 1 unit along X if `keyed`. */
function chain(names, { keyed = false, lengths = names.map(() => 0.3) } = {}) {
  const nodes = names.map((name, at) => ({ name, translation: [0, lengths[at], 0], children: at + 1 < names.length ? [at + 1] : [] }));
  const clip = { name: 'a', node: 1, times: [0, 1], values: [0, lengths[1], 0, 1, lengths[1], 0] };
  return write(keyed ? 'clip.gltf' : 'rig.gltf', makeGltf(nodes, keyed ? [clip] : []));
}
const mixamo = ['Hips', 'Spine', 'Spine1', 'Neck', 'Head'].map((name) => `mixamorig:${name}`);
const lastBone = ['--bone', '#4', '--at', '1'];

test('keys before time 0 are part of the clip', () => {
  const file = testdata('cases/neg.gltf');
  near(inspect(file).clips.map(({ start, duration }) => [start, duration]), [[-0.25, 0.5]]);
  // The arm turns from 0 to 120 degrees.
  near(sampled([file, '--bone', 'hand', '--at', '0,0.5']), [[0, 0, 1.5, 0], [0.5, Math.sqrt(0.75) / 2, 0.75, 0]]);
  const collada = fs.readFileSync(testdata('cases/cdata.dae'), 'utf8').replace('>0 2<', '>-1 2<');
  assert.equal(inspect(write('early.dae', collada)).clips[0].duration, 3);
});

test('a take of no length is a pose only if its keys hold still', () => {
  const file = testdata('cases/nospan.fbx');
  near(sampled([file, '--bone', 'ball', '--at', '0,2']), [[0, 0, 0, 0], [2, 2, 0, 0]]);
  assert.equal(inspect(write('pose.fbx', fs.readFileSync(file, 'utf8').replace('a: 0,2', 'a: 2,2'))).clips[0].duration, 0);
});

test("Sketchfab's counters do not stop bones from matching", () => {
  const rig = chain(['Hips_01', 'Spine_02', 'Spine1_03', 'Neck_04', 'Head_05']);
  near(sampled([rig, '--clips-from', chain(mixamo, { keyed: true }), ...lastBone]), [[1, 1, 1.5, 0]]);
});

test('a bone map pairs bones whose names differ', () => {
  const names = ['pelvis', 'back', 'chest', 'throat', 'skull'];
  const files = [chain(names), '--clips-from', chain(mixamo, { keyed: true })];
  refused(['inspect', ...files], /--bone-map.*other proportions/);
  const pairs = mixamo.map((name, at) => [name, names[at]]);
  for (const content of [
    pairs.join('\n'),
    `Bones of the hero\r\n\r\nClip bone;Rig bone\r\n${pairs.map((pair) => pair.join(';')).join('\r\n')}`,
    `rig,clip\n${pairs.map(([clip, rig]) => [rig, clip]).join('\n')}`,
    Object.fromEntries(pairs),
    pairs,
    pairs.map(([clip, rig]) => ({ clip, rig })),
  ]) {
    near(sampled([...files, '--bone-map', write('map.txt', content), ...lastBone]), [[1, 1, 1.5, 0]]);
  }
  for (const [row, cause] of [['Spine,bakc', /'back'/], ['Spien,back', /'Spien'/], ['back,Spine', /name first/], ['Spine,pelvis', /earlier row/]]) {
    assert.match(refused(['inspect', ...files, '--bone-map', write('map.csv', `Hips,pelvis\n${row}`)], /map\.csv: line 2: /), cause);
  }
  refused(['inspect', files[0], '--bone-map', write('map.csv', 'a,b')], /no effect/);
});

test('the advice for a clip file of another size works', () => {
  const lengths = [0.3, 0.28, 0.3, 0.31, 0.33].map((length) => length * 24.5);
  const files = [chain(mixamo), '--clips-from', chain(mixamo, { keyed: true, lengths })];
  const advice = refused(['inspect', ...files], /times the size/).match(/(--[a-z-]+) ([\d.]+\d)/).slice(1);
  near(sampled([...files, ...advice, ...lastBone]), [[1, 1 / 24.5, 1.48, 0]], 0.001);
});

test('a character whose size suggests a wrong unit gets a note', () => {
  assert.match(run(['inspect', chain(mixamo, { lengths: mixamo.map(() => 50) })]).stderr, /150 m.*--unit-scale 0\.01 /);
  assert.equal(run(['inspect', chain(mixamo)]).stderr, '');
});

test('a strip of a given width lies across every leg of a path', () => {
  const file = path.join(scratch(), 'ball.json');
  run(['trail', testdata('cases/ball.gltf'), '--clip', 'Bounce', '--bone', 'ball', '--width', '0.2', '-o', file]);
  const { sections } = readJson(file);
  assert.ok(sections.length >= 4);
  for (const { time, base, tip } of sections) {
    near(Math.hypot(...tip.map((value, axis) => value - base[axis])), 0.2);
    // The legs run along Y, X and Z, for half a second each.
    [1, 0, 2].forEach((axis, leg) => {
      if (time >= leg / 2 && time <= (leg + 1) / 2) near(tip[axis], base[axis]);
    });
  }
});

test('a clip has the rate that its keys lie on, also if their times are rounded', () => {
  const rates = (name) => inspect(testdata(`cases/${name}.gltf`)).clips.map((clip) => clip.frame_rate);
  near(['ntsc', 'r5994', 'rate'].map(rates), [29.97, 23.976, 59.94, 60], 0.001);
  for (const [rate, decimals] of [[24, 2], [25, 2], [30, 3], [50, 2], [100, 2], [120, 3]]) {
    const times = Array.from({ length: 40 }, (_, frame) => Number((frame / rate).toFixed(decimals)));
    const file = write('a.gltf', makeGltf([{ name: 'a' }], [{ name: 'a', node: 0, times, values: times.flatMap((time) => [time, 0, 0]) }]));
    near(inspect(file).clips[0].frame_rate, rate);
  }
});

test('--mirror pairs bones by the rest pose where their names say nothing, or is refused', () => {
  const rig = (reach) => write('rig.gltf', makeGltf([
    { name: '腰', children: [1, 4] },
    ...[['左', 0.3], ['右', reach]].flatMap(([side, x], at) => [
      { name: `${side}肩`, translation: [x, 1, 0], children: [3 * at + 2] },
      { name: `${side}腕`, translation: [x, 0, 0], children: [3 * at + 3] },
      { name: `${side}手`, translation: [x, 0, 0] },
    ]),
  ], [{ name: 'a', node: 2, times: [0, 1], values: [0.3, 0, 0, 0.3, 0.5, 0.2] }]));
  near(sampled([rig(-0.3), '--mirror', '--bone', '右手', '--at', '1']), [[1, -0.9, 1.5, 0.2]]);
  refused(['sample', rig(0.1), '--mirror', '--bone', '右手'], /which bones are left and right/);
  const words = ['trail', testdata('hero.glb'), '--clip', 'Slash', '--blade', 'Sword', '--mirror', '-o', path.join(scratch(), 'a.glb')];
  assert.match(run(words).stderr, /put the blade on --bone hand\.l/);
});

test('a blend by --speed travels at that speed', () => {
  const cycle = (name, seconds, speed) => ({ name, node: 0, times: [0, seconds], values: [0, 0, 0, 0, 0, seconds * speed] });
  const file = write('rig.gltf', makeGltf([{ name: 'root' }], [cycle('walk', 1.5, 1), cycle('run', 0.5, 5)]));
  const blend = (speed) => [file, '--clip', 'walk', '--blend', 'run', '--speed', speed, '--duration', '10', '--bone', 'root', '--at', '10'];
  near(sampled(blend('3')), [[10, 0, 0, 30]], 0.001);
  near(sampled(blend('0:1,10:5')), [[10, 0, 0, 30]], 0.01);
  assert.match(run(['sample', ...blend('6')]).stderr, /outside the 1\.00 m\/s/);
});
