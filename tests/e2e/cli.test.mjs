import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { attempt, hero, program, run, schemaFindings, scratch, spawn, testdata, underWine } from './support.mjs';

const folder = scratch();
const slash = { '--clip': 'Slash', '--bone': 'weapon.r', '--tip': '0,1.1,0' };
const trail = (changes) => ['trail', hero, ...Object.entries({ ...slash, ...changes }).flat()];

test('inspect and sample print what their schemas describe, and only that', () => {
  const inspected = run(['inspect', hero, '--json']);
  assert.equal(schemaFindings('inspect.schema.json', JSON.parse(inspected.stdout)), '');
  assert.match(run(['inspect', hero]).stdout, /Slash +1.000 s at 30 Hz[^]* weapon.r {2}#\d+\n +Sword .*\(mesh\)/);
  const sampled = run(['sample', hero, '--clip', 'Pose', '--clip', 'Run', '--bone', 'foot.l', 'foot.r']);
  assert.equal(schemaFindings('samples.schema.json', JSON.parse(sampled.stdout)), '');
  assert.equal(inspected.stderr + sampled.stderr, '');
});

test('anything wrong exits 2, says what to do, and leaves the output as it was', () => {
  const output = path.join(folder, 'kept.glb');
  fs.writeFileSync(output, 'earlier');
  const faults = [
    [{ '--bone': 'weapon' }, /no bone 'weapon'. The nearest names are 'weapon.r'/],
    [{ '--clip': 'slash' }, /no clip 'slash'. The nearest names are 'Slash'/],
    [{ '--clip': 'Pose' }, /a pose with no length/],
    [{ '--clip': 'Walk*', '--window': 'auto' }, /no strike.*\n.*give a --window/],
    [{ '--rate': 'nan' }, /--rate: 'nan'/],
    [{ '--lifetime': '-0.1' }, /--lifetime: '-0.1'/],
    [{ '--tip': '0,0,0' }, /no length/],
    [{ '--life-time': '1' }, /no option --life-time. The nearest are 'lifetime'/],
    [{ '--rate': '100000', '--cycles': '1000' }, /past the limit/],
  ];
  for (const [changes, message] of faults) {
    const result = attempt([...trail(changes), '-o', output]);
    assert.equal(result.status, 2, result.stderr);
    assert.match(result.stderr, message);
    assert.equal(fs.readFileSync(output, 'utf8'), 'earlier');
  }
});

test('an output that cannot be written is an error, and leaves nothing behind', () => {
  const own = scratch();
  const at = (name) => path.join(own, name);
  fs.mkdirSync(at('folder.glb'));
  fs.writeFileSync(at('locked.glb'), 'earlier', { mode: 0o444 });
  fs.writeFileSync(at('full.glb'), 'earlier');
  const results = [
    ...['folder.glb', 'locked.glb', 'locked.glb/below.glb'].map((name) => attempt([...trail({}), '-o', at(name)])),
    // The limit would stop Wine itself.
    ...underWine ? [] : [spawn('sh', ['-c', 'ulimit -f 20; exec "$0" "$@"', program, ...trail({}), '-o', at('full.glb')])],
  ];
  for (const result of results) {
    assert.equal(result.status, 2);
    assert.match(result.stderr, /cannot write the file/);
  }
  assert.deepEqual(fs.readdirSync(own), ['folder.glb', 'full.glb', 'locked.glb']);
  assert.equal(fs.readFileSync(at('full.glb'), 'utf8'), 'earlier');
});

test('an output never replaces an input, under any of its names', () => {
  const input = path.join(folder, 'héro 剣.glb');
  fs.cpSync(hero, input);
  fs.symlinkSync(input, path.join(folder, 'link.glb'));
  for (const name of ['{input}.glb', 'link.glb', 'new/../héro 剣.glb']) {
    const result = attempt(['trail', input, ...Object.entries(slash).flat(), '--embed', '-o', `${folder}/${name}`]);
    assert.match(result.stderr, /would replace an input/);
  }
  assert.ok(fs.readFileSync(input).equals(fs.readFileSync(hero)));
});

test('negative numbers are values, not flags', () => {
  const output = path.join(folder, 'negative.json');
  run([...trail({ '--base': '-0.5,0,0', '--tip': '-1,-1,0' }), '-o', output]);
  assert.deepEqual(JSON.parse(fs.readFileSync(output)).metadata.options.base, [-0.5, 0, 0]);
});

test('a forgotten value is named', () => {
  assert.match(attempt([...trail({}), '--glow', '-o', 'a.glb']).stderr, /--glow has no value/);
});

test('-h fits a screen, and --help has every option', () => {
  for (const command of ['trail', 'rope', 'sample']) {
    const [short, long] = ['-h', '--help'].map((flag) => run([command, flag]).stdout);
    assert.ok(short.trim().split('\n').length <= 30, short);
    assert.match(short, /--clip [^]*--help/);
    assert.ok(!short.includes('--mirror') && long.includes('--mirror'));
  }
});

test('a glob of files that the shell left alone is expanded', () => {
  const borrowed = (pattern) => attempt(['sample', hero, '--clips-from', pattern, '--clip', 'Run', '--bone', 'hips']);
  assert.equal(borrowed(testdata('h*.fbx')).stdout, run(['sample', hero, '--clips-from', testdata('hero.fbx'), '--clip', 'Run', '--bone', 'hips']).stdout);
  assert.match(borrowed(testdata('z*.fbx')).stderr, /--clips-from: no file matches/);
});
