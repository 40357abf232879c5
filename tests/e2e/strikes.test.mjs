// The hit test of the docs, against the blade's true path.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { bake, hero, readJson, root, run, scratch } from './support.mjs';

const [, source] = fs.readFileSync(path.join(root, 'docs/hit-tests.md'), 'utf8').match(/^```js\n([^]*?)^```/m);
const { firstHit } = await import(`data:text/javascript,${encodeURIComponent(source)}`);

test('a swept hit test finds a small target that no frame touches', async () => {
  const file = path.join(scratch(), 'slash.json');
  const { strikes: [{ from, to, peak }] } = await bake(['trail', hero, '--clip', 'Slash', '--bone', 'weapon.r', '--height', '1.1', '--window', 'auto'], file);
  const tipAt = (time, height = 1.1) => {
    const [{ matrix }] = JSON.parse(run(['sample', hero, '--clip', 'Slash', '--bone', 'weapon.r', '--at', String(time)]).stdout).samples;
    return [0, 1, 2].map((axis) => matrix[12 + axis] + height * matrix[4 + axis]);
  };
  assert.ok(Math.hypot(...tipAt(peak.time).map((value, axis) => value - peak.position[axis])) < 1e-3);

  const { sections } = readJson(file);
  const frame = Math.floor(peak.time * 30);
  const [before, middle, after] = [0, 0.5, 1].map((part) => (frame + part) / 30);
  const target = tipAt(middle, 1);
  const touch = firstHit(sections, before, after, target, 0.02);
  assert.ok(touch < middle && touch > middle - 0.002, String(touch));
  assert.equal(firstHit(sections, from, before, target, 0.02), null);
  assert.equal(firstHit(sections, after, to, target, 0.02), null);
  assert.equal(firstHit(sections, from, to, tipAt(middle, 1.2), 0.02), null);
});

test('only a strike that fills its clip and ends as it began is told of --loop', () => {
  const notes = (...words) => run(['trail', hero, '--blade', 'Sword', '--window', 'auto', ...words, '-o', path.join(scratch(), 'a.glb')]).stderr;
  assert.match(notes('--clip', 'Spin'), /add --loop/);
  assert.doesNotMatch(notes('--clip', 'Spin', '--loop'), /add --loop/);
  assert.doesNotMatch(notes('--clip', 'Slash'), /add --loop/);
});
