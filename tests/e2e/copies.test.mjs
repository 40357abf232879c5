// Which clips a copy of a character has, and in which of them an effect plays.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { convertWithSdk } from './autodesk.mjs';
import { addFloats, inspect, makeGltf, near, refused, write } from './made_files.mjs';
import { attempt, decode, hero, readGltf, readJson, run, scratch, testdata, withoutBounds } from './support.mjs';

const sample = (name) => testdata(`cases/${name}`);
const ball = ['--bone', 'ball', '--height', '1'];
const slash = ['--clip', 'Slash', '--blade', 'Sword'];

function embed(input, ...flags) {
  const file = path.join(scratch(), input.endsWith('.fbx') ? 'copy.fbx' : 'copy.glb');
  return { file, stderr: run(['trail', input, ...flags, '--embed', '-o', file]).stderr };
}
const names = (file) => inspect(file).clips.map(({ name }) => name);

/** How far the trail reaches along an axis at each time, leaving out its bounds. */
const widths = (file, clip, times, axis = 0) => decode(file, clip, times).trail.map((numbers) => {
  const xs = withoutBounds(numbers).filter((_, at) => at % 3 === axis);
  return Math.max(...xs) - Math.min(...xs);
});

/** The floats of a GLB's accessor. */
function floats(file, index) {
  const [bytes, gltf] = [fs.readFileSync(file), readGltf(file)];
  const { bufferView, byteOffset = 0, count } = gltf.accessors[index];
  const start = 28 + bytes.readUInt32LE(12) + (gltf.bufferViews[bufferView].byteOffset ?? 0) + byteOffset;
  return Array.from({ length: count }, (_, at) => bytes.readFloatLE(start + 4 * at));
}

function morphWeights(file, clip) {
  const { channels, samplers } = readGltf(file).animations.find(({ name }) => name === clip);
  return floats(file, samplers[channels.find(({ target }) => target.path === 'weights').sampler].output);
}

test('a new take keeps the blend shapes and events of its source', () => {
  // The SDK takes a node's mesh only with this property.
  const shown = '"Model::face", "Mesh" {\nProperties70: {\nP: "DefaultAttributeIndex", "int", "Integer", "",0\n}';
  const face = write('face.fbx', fs.readFileSync(sample('face.fbx'), 'utf8').replace('"Model::face", "Mesh" {', shown));
  const { file, stderr } = embed(face, ...ball, '--range', '1:7');
  assert.match(stderr, /new clip: Take_edited/);
  near(inspect(file).clips[1].events.map(({ time, end }) => [time, end]), [[3, 6]]);
  const weights = morphWeights(convertWithSdk(file, scratch()), 'Take_edited');
  near([weights[0], weights.at(-1)], [1 / 8, 7 / 8]);
});

test('a clip from another file brings its morph weights', () => {
  const rig = () => {
    const gltf = makeGltf([{ name: 'root', children: [1, 2] }, { name: 'ball' }, { name: 'face', mesh: 0 }],
      [{ name: 'Talk', node: 1, times: [0, 1], values: [0, 0, 0, 1, 0, 0] }]);
    const POSITION = addFloats(gltf, [0, 0, 0, 1, 0, 0, 0, 1, 0], 'VEC3');
    return { ...gltf, meshes: [{ primitives: [{ attributes: { POSITION }, targets: [{ POSITION }] }] }] };
  };
  const clips = rig();
  clips.animations[0].samplers.push({ input: 0, output: addFloats(clips, [0.25, 1], 'SCALAR') });
  clips.animations[0].channels.push({ sampler: 1, target: { node: 2, path: 'weights' } });
  const { file } = embed(write('rig.gltf', { ...rig(), animations: undefined }), '--clips-from', write('clips.gltf', clips), ...ball);
  near(morphWeights(file, 'Talk'), [0.25, 1]);
});

test('the effect of a slice plays in its take, at its frames', () => {
  const meta = fs.readFileSync(sample('slice.fbx.meta'), 'utf8').replace(/ *userData[^]*/, '');
  const entry = meta.slice(meta.search(/ *- serializedVersion/));
  const second = (from) => entry.replace('Dash', 'Rush').replace('firstFrame: 90', `firstFrame: ${from}`).replace('lastFrame: 120', 'lastFrame: 240');
  const sliced = (text) => [sample('slice.fbx'), '--meta', write('slice.fbx.meta', text), '--clip', '*', ...ball];
  const { file } = embed(...sliced(meta + second(180)));
  assert.deepEqual(names(file), ['Take']);
  near(widths(file, 'Take', [0.5, 1.5, 3, 5, 7]), [0, 0.25, 0, 0.25, 0], 0.01);
  const copy = ['--embed', '-o', path.join(scratch(), 'a.fbx')];
  refused(['trail', ...sliced(meta + second(100)), ...copy], /share frames.*--clip-name/);
  refused(['trail', ...sliced(meta.replace('mirror: 0', 'mirror: 1')), ...copy], /--clip-name/);
  assert.deepEqual(names(embed(...sliced(meta.replace('mirror: 0', 'mirror: 1')), '--clip-name', 'Left').file), ['Take', 'Left']);
});

test("an effect goes into the character's own clip whenever the motion is that clip's", () => {
  for (const flags of [['--resample', '24', '--key-rate', '24'], ['--range', '0:1'], ['--clip-name', 'Slash'], ['--clips-from', write('hero.glb', fs.readFileSync(hero))]]) {
    const { file } = embed(hero, ...slash, ...flags);
    assert.deepEqual(names(file), names(hero), flags.join(' '));
    assert.ok(widths(file, 'Slash', [0.5])[0] > 0.2);
  }
});

test('a copy has every clip that was given', () => {
  const given = sample('three_clips.gltf');
  const { file } = embed(sample('bare_rig.gltf'), '--clips-from', given, '--clip', '*', '--blade', 'Sword', '--window', 'auto');
  assert.deepEqual(names(file).sort(), names(given).sort());
  const shown = names(file).filter((clip) => Math.max(...widths(file, clip, [0.2, 0.4, 0.7], 1)) > 0.01);
  assert.deepEqual(shown, ['Chop']);
});

test('an FBX take lasts whole frames, at a standard rate', () => {
  for (const flags of [['--clip', 'Walk', '--blend', 'Run', '--weight', '0.3'], ['--clip', 'Slash', '--time-scale', '1.3'], ['--clip', 'Slash', '--range', '0.1:0.75']]) {
    for (const more of [['--embed'], ['--embed', '--loop'], [], ['--loop']]) {
      const file = path.join(scratch(), 'a.fbx');
      run(['trail', testdata('hero.fbx'), '--blade', 'Sword', ...flags, ...more, '--max-error', '1', '-o', file]);
      const { duration, frame_rate: rate } = inspect(file).clips.at(-1);
      assert.ok([30, 48].includes(rate));
      near(duration * rate, Math.round(duration * rate));
    }
  }
});

test('replacing an effect says where the old one played, and a preview finds the events of its clip', () => {
  const { file } = embed(hero, ...slash, '--events', sample('marks.csv'), '--range', '0.1:0.9');
  run(['preview', file, '--clip', 'Slash_edited', '--at', '@On', '-o', path.join(scratch(), 'a.png')]);
  assert.match(embed(file, '--clip', 'Spin', '--blade', 'Sword').stderr, /replaces the effect 'trail', which played in Slash_edited/);
});

test('a failure names its line, entry, effect and weapon, and so does the log', () => {
  const bakes = Array.from({ length: 10 }, (_, at) => ({ name: `effect${at}` }));
  const defaults = { kind: 'trail', input: sample('plain.gltf'), clip: 'a', bone: 'hand', weapon: testdata('sabre.glb'), embed: true, output: 'all.glb' };
  const recipe = () => write('r.json', `{"version": 1, "defaults": ${JSON.stringify(defaults)}, "bakes": [\n${bakes.map((bake) => JSON.stringify(bake)).join(',\n')}]}`);
  assert.match(run(['bake', recipe()]).stderr, /effect0 of sabre\.glb: \d+ vertices.*effect9 of sabre\.glb: /);
  bakes[8].window = [50, 60];
  refused(['bake', recipe()], /r\.json: line 10: bakes\[8\]: effect8 of sabre\.glb: .*--window/);
});

test('trail and rope report as bake does with --json', () => {
  for (const words of [['trail', hero, ...slash], ['rope', '--points', '0,0 1,1']]) {
    const folder = scratch();
    const command = [...words, '-o', 'a.json'];
    const report = JSON.parse(run([...command, '--json'], { cwd: folder }).stdout);
    const [{ bytes, counts }] = report.outputs;
    assert.equal(bytes, fs.statSync(path.join(folder, 'a.json')).size);
    assert.deepEqual(counts, readJson(path.join(folder, 'a.json')).metadata.counts);
    const recipe = write('r.json', run([...command, '--print-recipe']).stdout);
    assert.deepEqual(JSON.parse(run(['bake', 'r.json', '--json'], { cwd: path.dirname(recipe) }).stdout), report);
  }
  const failed = attempt(['trail', hero, '--clip', 'Nope', '--blade', 'Sword', '-o', 'a.glb', '--json']);
  assert.match(JSON.parse(failed.stdout).failures[0], /Nope/);
});
