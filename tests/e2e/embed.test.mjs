// What an embedded copy keeps of its character, and what it must not take in.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { attempt, hero, program, readGltf, readJson, run, scratch, succeed, testdata, validatorFindings } from './support.mjs';
import { loadInThree } from './three.mjs';

const hand = ['--clip', 'a', '--bone', 'hand', '--height', '1', '--embed'];
const model = (name) => readJson(testdata(`cases/${name}.gltf`));
const near = (actual, expected, story) => assert.ok(Math.abs(actual - expected) < 2e-3, `${story}: ${actual} is not ${expected}`);

/** Saves a document as models/hero/rig.gltf in a new folder, with other files by their paths from it. */
function save(document, files = {}) {
  const folder = path.join(scratch(), 'models/hero');
  for (const [name, content] of Object.entries({ 'rig.gltf': JSON.stringify(document), ...files })) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  return path.join(folder, 'rig.gltf');
}

/** Embeds into a valid .gltf, and gives its document, its buffer and the messages. */
async function embed(input, ...flags) {
  const file = path.join(scratch(), 'out.gltf');
  const { stderr } = run(['trail', typeof input === 'string' ? input : save(input), ...hand, ...flags, '-o', file]);
  // An extension may ask for the skinned mesh to have a parent, and "VRM" is a name without a prefix.
  const excused = /^(NODE_SKINNED_MESH_NON_ROOT|INVALID_EXTENSION_NAME_FORMAT)/;
  assert.deepEqual((await validatorFindings(file)).filter((finding) => !excused.test(finding)), []);
  const json = readGltf(file);
  return { file, json, stderr, bytes: bufferOf(json) };
}
const refusal = (input, ...flags) => attempt(['trail', input, ...hand, ...flags, '-o', path.join(scratch(), 'out.glb')]).stderr;
const bufferOf = (json) => Buffer.from(json.buffers[0].uri.split(',')[1], 'base64');

function numbersOf({ json, bytes }, index) {
  const accessor = json.accessors[index];
  const start = json.bufferViews[accessor.bufferView].byteOffset + (accessor.byteOffset ?? 0);
  const length = accessor.count * (Number(accessor.type.at(-1)) || 1);
  return Array.from({ length }, (_, at) => (accessor.componentType === 5121 ? bytes[start + at] : bytes.readFloatLE(start + 4 * at)));
}

/** The first number of the last animation's channel whose target mentions `word`, over time. */
function curveOf(copy, word) {
  const animation = copy.json.animations.at(-1);
  const sampler = animation.samplers[animation.channels.find((channel) => JSON.stringify(channel.target).includes(word)).sampler];
  const times = numbersOf(copy, sampler.input);
  const values = numbersOf(copy, sampler.output);
  const value = (key) => values[(key * values.length) / times.length];
  return (time) => {
    const key = times.findLastIndex((each) => each <= time);
    if (key === times.length - 1 || sampler.interpolation === 'STEP') return value(key);
    return value(key) + ((value(key + 1) - value(key)) * (time - times[key])) / (times[key + 1] - times[key]);
  };
}

function addAccessor(document, bytes, accessor) {
  document.buffers.push({ byteLength: bytes.byteLength, uri: `data:application/octet-stream;base64,${Buffer.from(bytes.buffer).toString('base64')}` });
  document.bufferViews.push({ buffer: document.buffers.length - 1, byteLength: bytes.byteLength });
  return document.accessors.push({ bufferView: document.bufferViews.length - 1, type: 'SCALAR', count: bytes.length, ...accessor }) - 1;
}

const secret = Buffer.from('private words 16');
const picture = Buffer.concat([fs.readFileSync(testdata('hemp.png')), secret]);

test('a file that the model names but does not use is not copied', async () => {
  for (const uri of ['../../private/x.bin', '.env', 'beside.bin', 'missing.bin']) {
    const rig = model('plain');
    rig.buffers.push({ uri, byteLength: 16 });
    rig.bufferViews.push({ buffer: 1, byteLength: 16 });
    rig.accessors.push({ bufferView: 4, componentType: 5121, type: 'SCALAR', count: 16 });
    Object.assign(rig, { images: [{ uri: '../photo.png' }], textures: [{ source: 0 }] });
    const copy = await embed(save(rig, { '../../private/x.bin': secret, '.env': secret, 'beside.bin': secret, '../photo.png': picture }));
    assert.ok(!copy.bytes.includes(secret), uri);
    assert.ok(copy.stderr.includes(`'${uri}' is left out`));
  }
});

test('a buffer in use must be one, and from outside the folder only what is used is taken', async () => {
  const withBuffer = (uri) => {
    const rig = model('plain');
    const bytes = Buffer.concat([bufferOf(rig), secret]);
    rig.buffers[0] = { uri, byteLength: bytes.length };
    rig.bufferViews.push({ buffer: 0, byteOffset: 104, byteLength: 16 });
    const input = save(rig, { '../shared.bin': bytes, '../key': bytes, '.env': bytes, 'notes.txt': 'x'.repeat(120), 'rig.dat': bytes });
    fs.symlinkSync('../key', path.join(path.dirname(input), 'link.bin'));
    return input;
  };
  for (const uri of ['../key', '.env', 'link.bin', 'notes.txt']) assert.match(refusal(withBuffer(uri)), /is not a .bin file/);
  await embed(withBuffer('rig.dat'));
  const copy = await embed(withBuffer('../shared.bin'));
  assert.ok(!copy.bytes.includes(secret));
  assert.match(copy.stderr, /from outside its folder: .*models\/shared.bin/);
});

test('a texture outside the folder is taken in and named, through a link too', async () => {
  for (const uri of ['../textures/skin.png', 'link.png']) {
    const rig = { ...model('plain'), images: [{ uri }], textures: [{ source: 0 }], materials: [{ emissiveTexture: { index: 0 } }] };
    const input = save(rig, { '../textures/skin.png': fs.readFileSync(testdata('hemp.png')) });
    fs.symlinkSync('../textures/skin.png', path.join(path.dirname(input), 'link.png'));
    const copy = await embed(input);
    assert.ok(copy.bytes.includes(fs.readFileSync(testdata('hemp.png'))));
    assert.match(copy.stderr, /from outside its folder: .*textures\/skin.png/);
  }
});

test('printed flags paste into a shell, whatever the bone is called', () => {
  const cwd = scratch();
  for (const name of ["Knight's $hand", '$(touch x)`touch x`', '-o', '- a "b" \\', 'a\nb', "a'&b$", '%PATH% é', '~', '{a,b}*']) {
    const rig = model('quoted');
    rig.nodes[2].name = name;
    const words = ['trail', save(rig), '--clip', 'Twirl', '--playback', 'static'];
    const flags = run([...words, '--blade', 'Sword', '-o', 'found.glb'], { cwd }).stderr.match(/--bone.*/)[0];
    succeed('sh', ['-c', `"$0" "$@" ${flags} -o pasted.glb`, program, ...words], { cwd });
    assert.deepEqual(fs.readFileSync(path.join(cwd, 'pasted.glb')), fs.readFileSync(path.join(cwd, 'found.glb')), flags);
  }
  assert.deepEqual(fs.readdirSync(cwd).sort(), ['found.glb', 'pasted.glb']);
});

test('morph weights and pointers are trimmed, retimed, repeated and mixed as bones are', async () => {
  // In clip a both rise from 0 to 1 in a second. In b the weight falls, and the glow is at rest.
  const rig = model('morph_weights');
  rig.materials[0].emissiveFactor = [0.2, 0, 0];
  rig.animations[1].samplers[1].output = addAccessor(rig, new Float32Array([1, 0]), { componentType: 5126 });
  const fade = (time, from, to) => from + (to - from) * (time - 0.8) / 0.2;
  const edits = [
    [['--range', '0.2:0.9'], 0.5, 0.7, 0.7],
    [['--time-scale', '2'], 0.2, 0.4, 0.4],
    [['--cycles', '3'], 2.25, 0.25, 0.25],
    [['--blend', 'b', '--weight', '0.25'], 0.2, 0.75 * 0.2 + 0.25 * 0.8, 0.75 * 0.2 + 0.25 * 0.2],
    [['--blend', 'b', '--weight', '1', '--mask', 'hand'], 0.3, 0.3, 0.3],
    [['--blend', 'b', '--weight', '1', '--mask', 'face'], 0.3, 0.7, 0.3],
    [['--then', 'b'], 5 / 6, fade(5 / 6, 5 / 6, 1.8 - 5 / 6), fade(5 / 6, 5 / 6, 0.2)],
    [['--then', 'b'], 1.5, 0.3, 0.2],
  ];
  for (const [flags, time, weight, glow] of edits) {
    const copy = await embed(rig, ...flags);
    near(curveOf(copy, '"node":2,"path":"weights"')(time), weight, flags);
    near(curveOf(copy, 'emissiveFactor')(time), glow, flags);
  }
});

test('a new clip keeps its extras and switches, and three.js plays its weights', async () => {
  const rig = model('morph_weights');
  rig.extensionsUsed.push('KHR_node_visibility');
  rig.nodes[2].extensions = { KHR_node_visibility: {} };
  const input = addAccessor(rig, new Float32Array([0, 0.5]), { componentType: 5126, min: [0], max: [0.5] });
  rig.animations[0].samplers.push({ input, output: addAccessor(rig, new Uint8Array([1, 0]), { componentType: 5121 }), interpolation: 'STEP' });
  rig.animations[0].channels.push({ sampler: 3, target: { path: 'pointer', extensions: { KHR_animation_pointer: { pointer: '/nodes/2/extensions/KHR_node_visibility/visible' } } } });
  rig.animations[0].extras = { damage: 12 };
  const file = path.join(scratch(), 'out.gltf');
  run(['trail', save(rig), ...hand, '--range', '0.2:1', '-o', file]);
  const copy = { json: readGltf(file), bytes: bufferOf(readGltf(file)) };
  assert.equal(copy.json.animations.at(-1).extras.damage, 12);
  assert.deepEqual([0.29, 0.31].map(curveOf(copy, 'visible')), [1, 0]);

  const binary = path.join(scratch(), 'out.glb');
  run(['trail', testdata('cases/morph_weights.gltf'), ...hand, '--range', '0.2:1', '-o', binary]);
  const player = await loadInThree(binary);
  player.pose(['a_edited', 0.3]);
  near(player.scene.getObjectByName('face').morphTargetInfluences[0], 0.5, 'the weight');
});

test("a trimmed clip's bones are keyed on its frames", () => {
  const file = path.join(scratch(), 'out.gltf');
  run(['trail', hero, '--clip', 'Slash', '--blade', 'Sword', '--range', '3f:27f', '--embed', '-o', file]);
  const copy = { json: readGltf(file), bytes: bufferOf(readGltf(file)) };
  const inputs = copy.json.animations.at(-1).samplers.map((sampler) => sampler.input);
  const times = inputs.filter((input) => copy.json.accessors[input].extras.trailbake.startsWith('clip/')).flatMap((input) => numbersOf(copy, input));
  assert.ok(times.length > 100);
  for (const time of times) near(time * 30, Math.round(time * 30), 'a frame');
});

test('VRM lists each material, however often it is embedded in', async () => {
  const again = await embed((await embed((await embed(model('vrm0'))).file, '--name', 'other')).file);
  const names = (items) => items.map((item) => item.name);
  assert.deepEqual(names(again.json.extensions.VRM.materialProperties), names(again.json.materials));
  assert.match(names(again.json.materials).join(), /^skin,other\w*,trail\w*$/);

  const at = (name) => path.join(path.dirname(again.file), name);
  for (const name of ['a.vrm', 'a.glb']) run(['trail', again.file, ...hand, '-o', at(name)]);
  assert.deepEqual(fs.readFileSync(at('a.vrm')), fs.readFileSync(at('a.glb')));
  assert.match(attempt(['trail', again.file, ...hand.slice(0, -1), '-o', at('b.vrm')]).stderr, /Add --embed/);
});

test('a single root stays single, and a hidden root hides the effect', async () => {
  for (const name of ['single_root', 'hidden_root']) {
    const once = await embed(model(name));
    assert.deepEqual(once.json.scenes, [{ nodes: [0] }]);
    assert.ok(once.json.nodes[0].children.includes(once.json.nodes.findIndex((node) => node.name === 'trail')));
    assert.deepEqual((await embed(once.file)).json, once.json);
  }
});

test('compressed bytes are found after the buffers are joined, and unknown ones are refused', async () => {
  const rig = model('khr_meshopt_two_buffers');
  const copy = await embed(rig);
  const { buffer, byteOffset, byteLength } = copy.json.bufferViews[0].extensions.KHR_meshopt_compression;
  assert.equal(buffer, 0);
  assert.deepEqual(copy.bytes.subarray(byteOffset, byteOffset + byteLength), bufferOf({ buffers: rig.buffers.slice(1) }));
  const unknown = JSON.parse(JSON.stringify(rig).replaceAll('KHR_meshopt_compression', 'ACME_squeeze'));
  assert.match(refusal(save(unknown)), /ACME_squeeze may point into buffer 1/);
});

test('what another tool added after an effect keeps its links when the effect is replaced', async () => {
  const { json } = await embed(model('morph_weights'));
  const gold = json.materials.push({ name: 'gold' }) - 1;
  json.extensionsUsed.push('KHR_materials_variants');
  json.extensions = { KHR_materials_variants: { variants: [{ name: 'rich' }] } };
  json.meshes[0].primitives[0].extensions = { KHR_materials_variants: { mappings: [{ material: gold, variants: [0] }] } };
  json.animations[0].channels[2].target.extensions.KHR_animation_pointer.pointer = `/materials/${gold}/emissiveFactor`;

  const again = (await embed(json, '--range', '0:0.5')).json;
  const index = again.materials.findIndex((material) => material.name === 'gold');
  assert.equal(again.meshes[0].primitives[0].extensions.KHR_materials_variants.mappings[0].material, index);
  for (const animation of [again.animations[0], again.animations.at(-1)]) {
    assert.ok(JSON.stringify(animation.channels).includes(`/materials/${index}/emissiveFactor`));
  }

  json.extensionsUsed.push('ACME_paint');
  for (const paint of [{ material: gold }, { coats: [gold] }]) {
    json.extensions.ACME_paint = paint;
    assert.match(refusal(save(json)), /ACME_paint may point into 'materials'/);
  }
  json.extensions.ACME_paint = { material: 0, version: 1 };
  await embed(json);
});
