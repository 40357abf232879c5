// `diff` and the pictures of `preview`, as a script uses them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { attempt, hero, run, schemaFindings, scratch, testdata } from './support.mjs';

const folder = scratch();

function bakeSlash(name, tip, ...words) {
  const file = path.join(folder, name);
  run(['trail', hero, '--clip', 'Slash', '--bone', 'weapon.r', '--tip', tip, ...words, '-o', file]);
  return file;
}

const golden = bakeSlash('golden.glb', '0,1,0', '--playback', 'static');

test('diff passes a finer bake within the tolerance, and lists the option on request', () => {
  const finer = bakeSlash('finer.json', '0,1,0', '--tolerance', '0.2mm');
  const words = ['diff', golden, finer, '--tolerance', '2mm'];
  assert.doesNotMatch(run(words).stdout, /options\.tolerance/);
  assert.match(run([...words, '--notes']).stdout, /options\.tolerance/);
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

/** The changes between two bakes of one command, each with its own further flags. One extension serves both. */
function changesBetween(command, first, second, extensions, tolerance = '0.1mm') {
  const files = [first, second].map((flags, side) => {
    const file = path.join(folder, `side${side}.${extensions[side] ?? extensions[0]}`);
    run([...command, ...flags.split(' ').filter(Boolean), '-o', file]);
    return file;
  });
  const result = attempt(['diff', ...files, '--tolerance', tolerance, '--json']);
  const report = JSON.parse(result.stdout);
  assert.equal(schemaFindings('diff.schema.json', report), '');
  assert.equal(result.status, report.changes.length > 0 ? 1 : 0);
  return report.changes;
}

const kindsBetween = (...given) => changesBetween(...given).map((change) => change.kind);

test('diff passes two meshes of a cross that turns sharply', () => {
  const rope = ['rope', '--points', '0,0 1,0 0,0.3', '--profile', 'cross', '--width', '0.1'];
  assert.deepEqual(kindsBetween(rope, '', '--tolerance 0.3mm', ['glb'], '5mm'), []);
});

test('diff passes a moving trail of other joints, columns or form', () => {
  const slash = ['trail', hero, '--clip', 'Slash', '--blade', 'Sword'];
  for (const flags of ['--joints 60', '--columns 6', '--playback morph']) {
    assert.deepEqual(kindsBetween(slash, '', flags, ['glb'], '5cm'), [], flags);
  }
});

test('diff fails for a name, lifetime or loop that a game would act on', () => {
  const sweep = ['trail', hero, '--clip', 'Slash', '--blade', 'Sword', '--playback', 'static'];
  for (const extension of ['glb', 'json']) {
    assert.deepEqual(kindsBetween(sweep, '', '--name glow', [extension]), ['missing']);
    assert.deepEqual(kindsBetween(sweep, '', '--lifetime 0.5', [extension]), ['timing']);
    assert.ok(kindsBetween(sweep, '', '--loop', [extension]).includes('timing'));
  }
});

test('diff lists each clip that changed, before anything else', () => {
  const trails = ['trail', hero, '--clip', 'Slash', '--clip', 'Spin', '--bone', 'weapon.r'];
  const changes = changesBetween(trails, '--height 1', '--height 1.1', ['glb']);
  assert.deepEqual(changes.map((change) => change.clip), ['Slash', 'Spin']);
  const { stdout } = attempt(['diff', path.join(folder, 'side0.glb'), path.join(folder, 'side1.glb'), '--notes']);
  assert.match(stdout, /^changed .*Slash.*\nchanged .*Spin.*\nworst .*\nnote /);
});

test('diff compares samples by their path, in either format', () => {
  const sample = ['sample', hero, '--clip', 'Slash', '--bone', 'weapon.r'];
  assert.deepEqual(kindsBetween(sample, '', '', ['csv', 'json']), []);
  assert.deepEqual(kindsBetween(sample, '', '--tolerance 0.2mm', ['csv'], '2mm'), []);
  for (const extension of ['csv', 'json']) {
    assert.deepEqual(kindsBetween(sample, '', '--rate 10', [extension]), ['position']);
    assert.deepEqual(kindsBetween(sample, '--at 0.4', '--at 0.5', [extension]), ['timing']);
    assert.deepEqual(kindsBetween(sample, '', '--bone hips', [extension]), ['missing']);
  }
});

test('diff finds samples in folders, and passes over other tables', () => {
  const [first, second] = [scratch(), scratch()];
  const sample = (file) => run(['sample', hero, '--clip', 'Slash', '--bone', 'weapon.r', '--at', '0.4', '-o', file]);
  const details = () => JSON.parse(attempt(['diff', first, second, '--json']).stdout).changes.map((change) => change.detail);
  sample(path.join(first, 'hand.csv'));
  sample(path.join(second, 'hand.json'));
  fs.writeFileSync(path.join(second, 'points.csv'), 'x,y\n0,0\n1,0\n');
  fs.writeFileSync(path.join(second, 'empty.csv'), '');
  assert.deepEqual(details(), ['the file is only in A', 'the file is only in B']);

  fs.rmSync(path.join(second, 'hand.json'));
  const [header, row] = fs.readFileSync(path.join(first, 'hand.csv'), 'utf8').split('\n');
  const cells = row.split(',');
  const save = () => fs.writeFileSync(path.join(second, 'hand.csv'), `\ufeff${header.replaceAll(',', ';')}\r\n${cells.join(';')}\r\n`);
  save();
  assert.deepEqual(details(), []);
  for (const axis of [6, 7, 8]) cells[axis] *= -1;
  save();
  assert.deepEqual(details(), ['moved 2000 mm']);
});

test('equal bytes are not enough where they name a side file, or are damaged', () => {
  const source = bakeSlash('whole.gltf', '0,1,0', '--playback', 'static');
  const folders = [scratch(), scratch()];
  for (const [side, place] of folders.entries()) {
    const gltf = JSON.parse(fs.readFileSync(source, 'utf8'));
    const buffer = Buffer.from(gltf.buffers[0].uri.split(',')[1], 'base64');
    const positions = gltf.accessors[gltf.meshes[0].primitives[0].attributes.POSITION];
    buffer.writeFloatLE(side, (gltf.bufferViews[positions.bufferView].byteOffset ?? 0) + 12 * 100);
    gltf.buffers[0].uri = 'trail.bin';
    fs.writeFileSync(path.join(place, 'trail.bin'), buffer);
    fs.writeFileSync(path.join(place, 'trail.gltf'), JSON.stringify(gltf));
  }
  assert.equal(attempt(['diff', ...folders]).status, 1);
  const cut = path.join(folder, 'cut.glb');
  fs.writeFileSync(cut, fs.readFileSync(golden).subarray(0, 3000));
  assert.equal(attempt(['diff', cut, cut]).status, 2);
});

test('preview writes a PNG of the size asked for', () => {
  const picture = path.join(folder, 'new folder', 'a.png');
  run(['preview', golden, '--size', '320x200', '--view', '-1,0.5,1', '-o', picture]);
  const bytes = fs.readFileSync(picture);
  assert.deepEqual([bytes.readUInt32BE(16), bytes.readUInt32BE(20)], [320, 200]);
});

test('a GIF of a character stays within 2 MB, and has the same bytes each time', () => {
  const [effect, first, second] = ['fire.glb', 'a.gif', 'b.gif'].map((name) => path.join(folder, name));
  run(['trail', hero, '--clip', '*', '--blade', 'Sword', '--look', 'fire', '-o', effect]);
  run(['preview', effect, '--character', hero, '-o', first]);
  assert.ok(fs.statSync(first).size <= 2e6);
  for (const file of [first, second]) run(['preview', effect, '--size', '80x60', '-o', file]);
  assert.deepEqual(fs.readFileSync(first), fs.readFileSync(second));
});

test('a report has a picture for each changed clip, and keeps names as text', () => {
  const [before, after, report] = ['before', 'after', 'my review/(a) #1.md'].map((name) => path.join(folder, name));
  const bakeInto = (side, name, tip, ...words) =>
    run(['trail', hero, '--bone', 'weapon.r', '--tip', tip, ...words, '-o', path.join(side, name)]);
  for (const [side, tip] of [[before, '0,1,0'], [after, '0,1.3,0']]) {
    bakeInto(side, 'two.glb', tip, '--clip', 'S*');
    bakeInto(side, 'same.glb', '0,1,0', '--clip', 'Run');
    bakeInto(side, 'named.json', tip, '--clip', 'Walk', '--clip-name', '<img src=x>[a](b)');
  }
  bakeInto(after, 'new.glb', '0,1,0', '--clip', 'Run');
  assert.equal(attempt(['diff', before, after, '--report', report]).status, 1);
  const text = fs.readFileSync(report, 'utf8');
  const links = [...text.matchAll(/^!\[.*\]\((.*)\)$/gm)].map(([, link]) => decodeURIComponent(link));
  assert.equal(links.length, 4);
  assert.equal(new Set(links.map((link) => fs.readFileSync(path.join(path.dirname(report), link), 'base64'))).size, 4);
  assert.match(text, /^## two\.glb, clip Spin$/m);
  assert.doesNotMatch(text, /same\.glb|[^\\]<img|[^\\]\[a/);
  run(['diff', before, before, '--report', report]);
  assert.match(fs.readFileSync(report, 'utf8'), /are the same/);
  assert.deepEqual(fs.readdirSync(path.dirname(report)), [path.basename(report)]);
  fs.writeFileSync(report, 'My notes');
  assert.match(attempt(['diff', before, after, '--report', report]).stderr, /is there already/);
  assert.equal(fs.readFileSync(report, 'utf8'), 'My notes');
});

test('a preview does not replace the texture of its bake', () => {
  const texture = path.join(folder, 'flame.png');
  fs.cpSync(testdata('road.png'), texture);
  const result = attempt(['preview', bakeSlash('flame.glb', '0,1,0', '--texture', texture), '-o', texture]);
  assert.match(result.stderr, /is there already/);
  assert.deepEqual(fs.readFileSync(texture), fs.readFileSync(testdata('road.png')));
});

test('bad input exits 2, names the cause, and writes nothing', () => {
  const picture = path.join(folder, 'none.png');
  for (const [words, message] of [
    [['diff', golden, path.join(folder, 'absent.glb')], /absent\.glb/],
    [['diff', golden, golden, '--tolerance', 'nan'], /--tolerance/],
    [['preview', golden, '-o', path.join(folder, 'a.jpg')], /\.png or \.html/],
    [['diff', golden, golden, '--report', picture], /--report/],
    [['preview', golden, '--hide', 'Cape', '-o', picture], /--hide/],
    [['preview', golden, '--size', '300', '-o', picture], /--size/],
    [['preview', golden, '--view', '0,0,0', '-o', picture], /--view/],
  ]) {
    const result = attempt(words);
    assert.equal(result.status, 2);
    assert.match(result.stderr, message);
  }
  assert.equal(fs.existsSync(picture), false);
});
