// `diff` and the PNG preview, as a script uses them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { attempt, hero, run, schemaFindings, scratch } from './support.mjs';

const folder = scratch();

function bakeSlash(name, tip, ...words) {
  const file = path.join(folder, name);
  run(['trail', hero, '--clip', 'Slash', '--bone', 'weapon.r', '--tip', tip, ...words, '-o', file]);
  return file;
}

const golden = bakeSlash('golden.glb', '0,1,0', '--playback', 'static');

test('diff passes a finer bake within the tolerance, and lists the option', () => {
  const finer = bakeSlash('finer.json', '0,1,0', '--tolerance', '0.2mm');
  assert.match(run(['diff', golden, finer, '--tolerance', '2mm']).stdout, /options\.tolerance/);
  assert.equal(attempt(['diff', golden, finer]).status, 1);
});

test('diff measures a longer blade, as text and as JSON', () => {
  const files = [bakeSlash('a.glb', '0,1,0'), bakeSlash('b.glb', '0,1.05,0')];
  const text = attempt(['diff', ...files]);
  assert.equal(text.status, 1);
  assert.match(text.stdout, /worst .*b\.glb: trail: moved 5\d\.\d+ mm in clip Slash at \d\.\d+ s/);
  const report = JSON.parse(attempt(['diff', ...files, '--json']).stdout);
  assert.equal(schemaFindings('diff.schema.json', report), '');
  assert.ok(Math.abs(report.worst.distance - 0.05) < 0.005);
});

test('diff passes ropes of one shape, across caps, seams and tiles', () => {
  const files = ['a.glb', 'b.glb'].map((name) => path.join(folder, name));
  for (const [both, finer] of [
    ['--profile tube --closed', '--tolerance 0.2mm'],
    ['--profile tube', '--sides 12'],
    ['--profile cross --uv repeat --tile-length 0.3 --split-tiles', '--tolerance 0.1mm'],
  ]) {
    const rope = ['rope', '--points', '0,0 1,0 1,1 3,0.5 2,-1', ...both.split(' ')];
    run([...rope, '-o', files[0]]);
    run([...rope, ...finer.split(' '), '-o', files[1]]);
    run(['diff', ...files, '--tolerance', '3mm']);
  }
});

test('preview writes a PNG of the size asked for', () => {
  const picture = path.join(folder, 'new folder', 'a.png');
  run(['preview', golden, '--size', '320x200', '--view', '-1,0.5,1', '-o', picture]);
  const bytes = fs.readFileSync(picture);
  assert.deepEqual([bytes.readUInt32BE(16), bytes.readUInt32BE(20)], [320, 200]);
});

test('bad input exits 2, names the cause, and writes nothing', () => {
  const picture = path.join(folder, 'none.png');
  for (const [words, message] of [
    [['diff', golden, path.join(folder, 'absent.glb')], /absent\.glb/],
    [['diff', golden, golden, '--tolerance', 'nan'], /--tolerance/],
    [['preview', golden, '-o', path.join(folder, 'a.jpg')], /\.png or \.html/],
    [['preview', golden, '--size', '300', '-o', picture], /--size/],
    [['preview', golden, '--view', '0,0,0', '-o', picture], /--view/],
  ]) {
    const result = attempt(words);
    assert.equal(result.status, 2);
    assert.match(result.stderr, message);
  }
  assert.equal(fs.existsSync(picture), false);
});
