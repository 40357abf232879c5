// What only Windows has: its paths, its text files and its shell. scripts/test-windows runs this under Wine.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { attempt, checkBaked, hero, root, run, scratch, succeed, testdata } from '../e2e/support.mjs';

const wine = '/usr/lib/wine/wine64';
const native = (...words) => succeed(path.join(root, 'build/trailbake'), words);
const windowsPath = (file) => `Z:${file.replaceAll('/', '\\')}`;
const slash = ['--clip', 'Slash', '--blade', 'Sword', '--window', 'auto'];

function project() {
  const cwd = path.join(scratch(), 'Проект 剣');
  fs.cpSync(hero, path.join(cwd, 'Art Files/Héro 🗡.glb'));
  fs.cpSync(testdata('hero.fbx'), path.join(cwd, 'Anims/Moves.FBX'));
  return { cwd, at: (name) => path.join(cwd, name) };
}

test('Unicode, spaces, backslashes, drives and any letter case give the bytes that Linux gives', () => {
  const { cwd, at } = project();
  native('trail', hero, ...slash, '--look', 'fire', '-o', at('linux.glb'));
  for (const input of ['Art Files\\Héro 🗡.glb', 'ART FILES/héro 🗡.GLB', windowsPath(at('Art Files/Héro 🗡.glb'))]) {
    const { stderr } = run(['trail', input, ...slash, '--look', 'fire', '-o', '.\\出力\\{clip} é.glb'], { cwd });
    assert.match(stderr, /出力\/Slash é\.glb/);
    assert.deepEqual(fs.readFileSync(at('出力/Slash é.glb')), fs.readFileSync(at('linux.glb')));
  }
  assert.deepEqual(fs.readdirSync(at('出力')), ['Slash é.glb'], 'the file is replaced, and nothing is left');
});

test('an input is not replaced under another spelling', () => {
  const { cwd, at } = project();
  for (const output of ['ART FILES\\HÉRO 🗡.GLB', windowsPath(at('Anims/../Art Files/Héro 🗡.glb'))]) {
    const result = attempt(['trail', 'Art Files/Héro 🗡.glb', ...slash, '--embed', '-o', output], { cwd });
    assert.match(result.stderr, /would replace an input/);
  }
});

test('globs that no shell expands are expanded', async () => {
  const { cwd, at } = project();
  run(['trail', hero, '--clips-from', 'anims\\*.fbx', ...slash, '-o', 'a.glb'], { cwd });
  assert.equal((await checkBaked(at('a.glb'))).strikes.length, 1);
  assert.match(attempt(['inspect', hero, '--clips-from', 'anims\\*.bvh'], { cwd }).stderr, /no file matches/);
});

test('a recipe and an event file with CRLF and backslashes bake once, from any folder', async () => {
  const { cwd, at } = project();
  fs.writeFileSync(at('events.csv'), '\ufeffclip,name,time,end\r\nSlash,Hit,0.3,0.6\r\n');
  const bakes = [{
    kind: 'trail', input: 'art files\\*.glb', clip: 'Slash', blade: 'Sword', events: 'EVENTS.csv', window: '@Hit', output: 'Baked\\{input}.glb',
  }];
  fs.writeFileSync(at('effects.json'), `// Notes\r\n${JSON.stringify({ version: 1, bakes }, null, 2).replaceAll('\n', '\r\n')}`);
  // The program hashes itself, so its own path must survive too.
  fs.cpSync(process.env.TRAILBAKE_EXE, at('道具/trailbake.exe'));
  assert.match(succeed(wine, [at('道具/trailbake.exe'), 'bake', 'effects.json'], { cwd }).stderr, /1 baked/);
  assert.deepEqual((await checkBaked(at('Baked/Héro 🗡.glb'))).windows, [[0.3, 0.6]]);
  assert.match(run(['bake', windowsPath(at('effects.json')), '--prune']).stderr, /0 baked, 1 unchanged/);
  fs.writeFileSync(at('effects.json'), JSON.stringify({ version: 1, bakes: [{ ...bakes[0], output: 'BAKED/HÉRO 🗡.GLB' }] }));
  run(['bake', 'EFFECTS.JSON', '--prune'], { cwd });
  assert.equal(fs.readdirSync(at('Baked')).length, 1, 'a change of case prunes no live output');
});

test('data on standard output has no CR', () => {
  const words = ['sample', hero, '--clip', 'Run', '--bone', 'foot.l', '--rate', '10'];
  assert.equal(run(words).stdout, native(...words).stdout);
});

test('printed flags can be pasted into cmd', async () => {
  const { cwd, at } = project();
  run(['trail', hero, '--clip', 'Pose', '--clip', 'Run', '--blade', 'Sword', '--embed', '-o', 'named.gltf'], { cwd });
  fs.writeFileSync(at('named.gltf'), fs.readFileSync(at('named.gltf'), 'utf8').replaceAll('"weapon.r"', '"right hand (socket) & co"'));
  const [, flags] = run(['trail', 'named.gltf', ...slash, '-o', 'found.glb'], { cwd }).stderr.match(/^Sword: (.*)$/m);
  fs.writeFileSync(at('bake.bat'), `"${windowsPath(process.env.TRAILBAKE_EXE)}" trail named.gltf --clip S* ${flags} -o {clip}.glb\r\n`);
  succeed(wine, ['cmd', '/c', 'bake.bat'], { cwd });
  assert.equal((await checkBaked(at('Spin.glb'))).options.bone, 'right hand (socket) & co');
});

test('previews and reports are written', () => {
  const { cwd, at } = project();
  run(['trail', 'Anims\\Moves.fbx', ...slash, '--embed', '-o', 'a.fbx'], { cwd });
  for (const name of ['絵.png', '絵.gif', '絵.html']) run(['preview', 'a.fbx', '-o', name], { cwd });
  native('trail', at('Anims/Moves.FBX'), ...slash, '--embed', '-o', at('linux.fbx'));
  run(['diff', 'a.fbx', 'linux.fbx', '--report', 'Review\\報告.md'], { cwd });
  assert.match(fs.readFileSync(at('Review/報告.md'), 'utf8'), /The same/);
  assert.equal(fs.readFileSync(at('絵.gif'), 'latin1').slice(0, 6), 'GIF89a');
});
