// `clip`, and blends that travel at their speed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Vector3 } from 'three';
import { convertWithSdk } from './autodesk.mjs';
import { inspect, near, refused, write } from './made_files.mjs';
import { asset, hero, needsAssets, out, readGltf, run, scratch, testdata, validatorFindings } from './support.mjs';
import { loadInThree } from './three.mjs';

const samplesOf = (...words) => JSON.parse(run(['sample', ...words]).stdout).samples;
const edits = [
  ['--clip', 'Walk', '--blend', 'Run', '--speed', '0:1.5,1:3.5'],
  ['--clip', 'Run', '--then', 'Slash@0.1:0.9'],
  ['--clip', 'Slash', '--range', '0.21:0.75', '--mirror'],
];

for (const format of ['glb', 'fbx']) {
  test(`a new clip in ${format} is within 1 mm of the samples on every frame`, async () => {
    for (const words of edits) {
      const [source, file] = [testdata(`hero.${format}`), out(`a.${format}`)];
      run(['clip', source, ...words, '--clip-name', 'New', '-o', file]);
      if (format === 'glb') {
        assert.deepEqual(await validatorFindings(file), await validatorFindings(source));
        assert.deepEqual(readGltf(file).nodes.length, readGltf(source).nodes.length);
      }
      const player = await loadInThree(format === 'glb' ? file : convertWithSdk(file, scratch()));
      const samples = samplesOf(source, ...words, '--bone', 'weapon.r', 'foot.l', 'head', '--rate', '30')
        .filter(({ time }) => Math.abs(time * 30 - Math.round(time * 30)) < 1e-3);
      assert.ok(samples.length > 45);
      for (const { bone, time, position } of samples) {
        player.pose(['New', time]);
        const miss = player.scene.getObjectByName(bone.replace('.', '')).getWorldPosition(new Vector3()).distanceTo(new Vector3(...position));
        assert.ok(miss < 0.001, `${words}: ${bone} is ${miss} m off at ${time} s`);
      }
    }
  });
}

test('clip is a kind of recipe, replaces its own copies, and refuses to do nothing', () => {
  const folder = scratch();
  const recipe = write('r.json', { version: 1, bakes: [{ kind: 'clip', input: hero, clip: 'S*', mirror: true, output: 'a.glb' }] }, folder);
  run(['bake', recipe]);
  assert.match(run(['bake', recipe]).stderr, /1 unchanged/);
  assert.equal(inspect(path.join(folder, 'a.glb')).clips.length, inspect(hero).clips.length + 2);
  for (const words of [[], ['--reverse']]) run(['clip', hero, '--clip', 'S*', '--mirror', ...words, '-o', path.join(folder, '{clip}.glb')]);
  assert.equal(fs.readdirSync(folder).filter((name) => name.endsWith('.glb')).length, 3);
  refused(['clip', hero, '--clip', 'Walk', '-o', out('a.glb')], /own clip already/);
  refused(['clip', hero, '--clip', 'Walk', '--mirror', '-o', out('a.fbx')], /glTF character to \.glb/);
  refused(['clip', hero, '--clip', 'Walk', '--blend', 'Run', '--speed', '2', '--travel', 'speed', '-o', out('a.glb')], /travels already/);
});

test("planted feet give a clip's speed, and --travel speed follows the curve", () => {
  // With its travel taken out, a clip's root motion is what its feet should stand for.
  let file = hero;
  const speeds = ['Walk', 'Run'].map((clip) => {
    const { position, time } = samplesOf(hero, '--clip', clip, '--bone', 'root').at(-1);
    const source = file;
    file = out('a.glb');
    run(['clip', source, '--clip', clip, '--travel', `0,0,${-position[2] / time}`, '--clip-name', `Spot${clip}`, '-o', file]);
    return position[2] / time;
  });
  const words = [file, '--clip', 'SpotWalk', '--blend', 'SpotRun', '--speed', '0:1.5,2:3.5', '--travel', 'speed', '--root', 'none', '--bone', 'root', '--at', '0,1,2'];
  const found = [...run(['sample', ...words]).stderr.matchAll(/stand for ([\d.]+) m/g)].map((match) => Number(match[1]));
  near(found.map((speed, at) => speed / speeds[at]), [1, 1], 0.03);
  near(samplesOf(...words).flatMap(({ position }) => position), [0, 0, 0, 0, 0, 2, 0, 0, 5], 0.001);
});

test("the knight's planted foot hardly slides in a blend", needsAssets, (context) => {
  const words = [asset('knight.glb'), '--clip', 'Walking_A', '--blend', 'Running_A', '--align', 'toes.l', '--cycles', '3', '--travel', 'speed'];
  for (const speed of [1, 2, 3, 4]) {
    const path = samplesOf(...words, '--speed', String(speed), '--bone', 'toes.l', '--rate', '60').map(({ position }) => position);
    const steps = path.slice(1).map(([x, y, z], at) => ({ y: y + path[at][1], slide: 60 * Math.hypot(x - path[at][0], z - path[at][2]) }));
    const slides = steps.sort((left, right) => left.y - right.y).slice(0, steps.length / 8).map(({ slide }) => slide).sort((left, right) => left - right);
    const median = slides[slides.length >> 1];
    context.diagnostic(`${speed} m/s: slides at ${median.toFixed(2)} m/s`);
    assert.ok(median < 0.35);
  }
});
