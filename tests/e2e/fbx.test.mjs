// FBX output, read by Autodesk's SDK and compared with the glTF of the same bake.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Vector3 } from 'three';
import { convertWithSdk, userProperty } from './autodesk.mjs';
import { inspect, refused, sampled } from './made_files.mjs';
import {
  asset, attempt, bake, decode, farthest, farthestInAnyOrder, hero, needsAssets, readGltf, run, scratch, testdata, withoutBounds,
} from './support.mjs';
import { loadInThree } from './three.mjs';

const folder = scratch();
const at = (name) => path.join(folder, name);
const heroFbx = testdata('hero.fbx');
const sword = ['--bone', 'weapon.r', '--base', '0,0.15,0', '--tip', '0,1.1,0'];
const slash = ['--clip', 'Slash', ...sword];
const times = [0.13, 0.3777, 0.4, 0.4561, 0.52, 0.7];
const same = (first, second) => fs.readFileSync(first).equals(fs.readFileSync(second));

async function openInSdk(file, rate) {
  const converted = convertWithSdk(file, scratch(), rate);
  const player = await loadInThree(converted);
  player.scene.traverse((node) => {
    node.userData.trailbake = userProperty(node.userData, 'trailbake');
  });
  const take = (clip) => player.animations.find(({ name }) => name === clip || name.endsWith(`|${clip}`)).name;
  const vertices = (effect) => player.vertices(effect, { bounds: false });
  return { ...player, vertices, json: readGltf(converted), play: (clip, time) => player.pose(...(clip ? [[take(clip), time]] : [])) };
}

async function assertSdkAgrees(file, clip, { effect = 'trail', rate = 30, moments = times } = {}) {
  const sdk = await openInSdk(file, rate);
  const ours = decode(file, clip, moments)[effect];
  moments.forEach((time, index) => {
    sdk.play(clip, time);
    const gap = farthestInAnyOrder(sdk.vertices(effect), sdk.json.skins ? withoutBounds(ours[index]) : ours[index]);
    assert.ok(gap < 2e-4, `${file} is ${gap} m off at ${time} s`);
  });
  return sdk;
}

/** The largest extent of a list of points along an axis. */
function sizeOf(numbers) {
  const along = (axis) => numbers.filter((_, index) => index % 3 === axis);
  return Math.max(...[0, 1, 2].map((axis) => Math.max(...along(axis)) - Math.min(...along(axis))));
}

const whip = ['--clip', 'Spin', '--from', 'weapon.r', '--length', '1.2', '--profile', 'tube'];
const ownFiles = {
  'skinned trail': { words: ['trail', hero, ...slash], clip: 'Slash' },
  'trail at 60 Hz': { words: ['trail', hero, ...slash, '--key-rate', '60'], clip: 'Slash', rate: 60 },
  'trail that narrows': { words: ['trail', hero, ...slash, '--window', 'auto', '--profile', 'cross'], clip: 'Slash' },
  'trail of two clips': { words: ['trail', hero, '--clip', 'S*', ...sword], clip: 'Spin' },
  'static trail': { words: ['trail', hero, ...slash, '--playback', 'static', '--window', '0.3:0.6', '--fade-in', '0.1'], clip: '' },
  'skinned rope': { words: ['rope', hero, ...whip], clip: 'Spin' },
  'static rope': { words: ['rope', '--points', '0,0 2,1 4,0', '--profile', 'tube', '--texture', testdata('hemp.png')], clip: '' },
};
for (const [name, { words, clip, rate = 30 }] of Object.entries(ownFiles)) {
  test(`the SDK plays a ${name} as its glTF plays`, async () => {
    const [fbx, glb] = ['fbx', 'glb'].map((extension) => at(`${name}.${extension}`));
    const metadata = await bake(words, fbx);
    assert.ok(Math.abs(metadata.error.distance - (await bake(words, glb)).error.distance) < 1e-4);
    const effect = words[0];
    await assertSdkAgrees(fbx, clip, { effect, rate });
    const frames = [4, 12, 13, 20].map((frame) => frame / 30);
    const expected = decode(glb, clip, frames)[effect];
    decode(fbx, clip, frames)[effect].forEach((numbers, index) => {
      assert.ok(farthest(numbers, expected[index].slice(0, numbers.length)) < 1e-4);
    });
  });
}

test('the SDK finds birth times, vertex colours and the texture, and diff finds no change from glTF', async () => {
  for (const name of ['static trail', 'static rope']) {
    for (const extension of ['fbx', 'glb']) run([...ownFiles[name].words, '-o', at(`${name}.${extension}`)]);
  }
  const { json, scene } = await openInSdk(at('static trail.fbx'));
  const attributes = (root) => root.getObjectByProperty('isMesh', true).geometry.attributes;
  const expected = attributes((await loadInThree(at('static trail.glb'))).scene);
  const rows = ({ uv, uv1, color }) =>
    Array.from({ length: uv.count }, (_, index) => [uv.getX(index) + 10 * uv1.getX(index), uv.getY(index), color.getW(index)]).flat();
  assert.ok(farthestInAnyOrder(rows(attributes(scene)), rows(expected)) < 1e-5);
  assert.equal(json.materials[0].alphaMode, 'BLEND');
  assert.equal(json.images[json.textures[json.materials[0].pbrMetallicRoughness.baseColorTexture.index].source].mimeType, 'image/png');
  for (const name of ['static trail', 'static rope']) run(['diff', at(`${name}.glb`), at(`${name}.fbx`)]);
});

function embed(input, output, ...flags) {
  run(['trail', input, ...flags, '--embed', '-o', at(output)]);
  return at(output);
}

/** The SDK sees the same character in both, with its materials, in its first two takes. */
async function assertCharacterKept(original, copy) {
  const [before, after] = [await openInSdk(original), await openInSdk(copy)];
  const names = ({ json }) => [...json.materials, ...json.animations].map(({ name }) => name);
  assert.ok(names(before).every((name) => names(after).includes(name)));
  for (const { name, duration } of before.animations.slice(0, 2)) {
    const points = [before, after].map((sdk) => {
      sdk.pose([name, 0.4 * duration]);
      const numbers = [];
      sdk.scene.traverse((node) => {
        if (node.userData.trailbake) return;
        numbers.push(...node.getWorldPosition(new Vector3()));
        for (let index = 0; node.isMesh && index < node.geometry.attributes.position.count; index += 1) {
          numbers.push(...node.localToWorld(node.getVertexPosition(index, new Vector3())));
        }
      });
      return numbers;
    });
    assert.ok(farthestInAnyOrder(...points) < 1e-6, `${copy}: ${name} has moved`);
  }
}

test('an embedded trail starts on the blade, hides in other takes, and leaves the character alone', async () => {
  const file = embed(heroFbx, 'hero.fbx', ...slash);
  const sdk = await assertSdkAgrees(file, 'Slash');
  sdk.play('Slash', 0.45);
  assert.ok(sizeOf(sdk.vertices('trail')) > 1);
  const weapon = sdk.scene.getObjectByName('weaponr');
  const scale = weapon.getWorldScale(new Vector3()).y;
  const end = weapon.localToWorld(new Vector3(0, 1.1 / scale, 0));
  const numbers = sdk.vertices('trail');
  const gaps = numbers.filter((_, index) => index % 3 === 0).map((_, index) => end.distanceTo(new Vector3().fromArray(numbers, 3 * index)));
  assert.ok(Math.min(...gaps) < 1e-3, `the head is ${Math.min(...gaps)} m from the tip`);
  sdk.play('Run', 0.3);
  assert.ok(sizeOf(sdk.vertices('trail')) < 1e-3);
  await assertCharacterKept(heroFbx, file);
});

test('embedding a name again replaces it, and other names stay', async () => {
  const once = embed(heroFbx, 'once.fbx', ...slash);
  assert.ok(same(once, embed(embed(heroFbx, 'other.fbx', '--clip', 'Spin', ...sword, '--color', '#f00'), 'again.fbx', ...slash)));
  run(['rope', once, ...whip, '--embed', '-o', at('both.fbx')]);
  await assertSdkAgrees(at('both.fbx'), 'Spin', { effect: 'rope' });
  assert.deepEqual(decode(at('both.fbx'), 'Slash', times).trail, decode(once, 'Slash', times).trail);
  assert.ok(sizeOf(withoutBounds(decode(at('both.fbx'), 'Slash', [0.4]).rope[0])) < 1e-3);
});

test('a copy takes in a picture that lies beside its character, and no other file', async () => {
  // The first trail's texture stands for the character's own, and is made a mere path.
  const whole = fs.readFileSync(embed(heroFbx, 'textured.fbx', ...slash), 'latin1');
  const home = scratch();
  const character = path.join(home, 'hero.fbx');
  fs.writeFileSync(character, whole.replace('\x07Content', '\x07Ignored'), 'latin1');
  const road = fs.readFileSync(testdata('road.png'));
  for (const [bytes, isImage] of [[Buffer.from('a private text'), false], [road, true]]) {
    fs.writeFileSync(path.join(home, whole.match(/trail_\w+\.png/)[0]), bytes);
    const { stderr } = run(['trail', character, ...slash, '--name', 'second', '--embed', '-o', at('taken.fbx')]);
    assert.equal(fs.readFileSync(at('taken.fbx')).includes(bytes), isImage);
    assert.equal(stderr.includes('stays a path'), !isImage);
  }
  await assertSdkAgrees(at('taken.fbx'), 'Slash', { effect: 'second' });
  assert.doesNotMatch(run(['preview', at('taken.fbx'), '--at', '0.4', '--size', '64x64', '-o', at('taken.png')]).stderr, /texture/);
});

test('a blend, a sequence and a borrowed clip become takes in which the bone is where it was baked', async () => {
  const motions = {
    blend: ['--clip', 'Walk', '--blend', 'Run', '--weight', '0.4'],
    sequence: ['--clip', 'Slash', '--then', 'Spin'],
    borrowed: ['--clips-from', hero, '--clip', 'Spin'],
  };
  const positions = (input, words) =>
    sampled([input, ...words, '--bone', 'weapon.r', '--at', '3f,11f,17f']).flatMap(([, ...position]) => position);
  for (const [name, words] of Object.entries(motions)) {
    const flags = [...words, ...sword, '--clip-name', 'New'];
    const file = embed(heroFbx, `${name}.fbx`, ...flags);
    assert.ok(farthest(positions(file, ['--clip', 'New']), positions(heroFbx, words)) < 1e-4, name);
    await assertSdkAgrees(file, 'New');
  }
  const blend = [...motions.blend, ...sword, '--clip-name', 'New'];
  assert.ok(same(at('blend.fbx'), embed(at('blend.fbx'), 'blend again.fbx', ...blend)));
  assert.ok(same(at('blend.fbx'), embed(at('sequence.fbx'), 'blend instead.fbx', ...blend)));
  const clash = attempt(['trail', at('sequence.fbx'), ...blend, '--name', 'second', '--embed', '-o', at('clash.fbx')]);
  assert.match(clash.stderr, /another effect is embedded in the clip 'New'/);
});

/** An arm of 50 cm along +X, 1 m above the floor, that turns a quarter about the file's +Z, which is up. */
const asciiArm = `; FBX 7.4.0 project file
FBXHeaderExtension: { FBXHeaderVersion: 1003 FBXVersion: 7400 }
GlobalSettings: { Version: 1000 Properties70: {
  P: "UpAxis", "int", "Integer", "",2
  P: "UpAxisSign", "int", "Integer", "",1
  P: "FrontAxis", "int", "Integer", "",1
  P: "FrontAxisSign", "int", "Integer", "",-1
  P: "CoordAxis", "int", "Integer", "",0
  P: "CoordAxisSign", "int", "Integer", "",1
  P: "UnitScaleFactor", "double", "Number", "",1
  P: "TimeMode", "enum", "", "",6
} }
Documents: { Count: 1 Document: 9, "", "Scene" { RootNode: 0 } }
Definitions: { Version: 100 }
Objects: {
  Model: 1, "Model::arm", "Null" { Version: 232 Properties70: {
    P: "Lcl Translation", "Lcl Translation", "", "A",0,0,100
    P: "Lcl Rotation", "Lcl Rotation", "", "A+",0,0,0
    P: "note", "KString", "", "U", "a &quot;kept&quot; text"
  } Shading: Y }
  AnimationStack: 2, "AnimStack::Turn", "" { Properties70: {
    P: "LocalStart", "KTime", "Time", "",46186158000
    P: "LocalStop", "KTime", "Time", "",92372316000
  } }
  AnimationLayer: 3, "AnimLayer::Base", "" { }
  AnimationCurveNode: 4, "AnimCurveNode::R", "" { Properties70: {
    P: "d|X", "Number", "", "A",0
    P: "d|Y", "Number", "", "A",0
    P: "d|Z", "Number", "", "A",0
  } }
  AnimationCurve: 5, "AnimCurve::", "" { Default: 0 KeyVer: 4008
    KeyTime: *2 { a: 46186158000,92372316000 } KeyValueFloat: *2 { a: 0,90 }
    KeyAttrFlags: *1 { a: 260 } KeyAttrDataFloat: *4 { a: 0,0,218434821,0 } KeyAttrRefCount: *1 { a: 2 }
  }
}
Connections: { C: "OO",1,0 C: "OO",3,2 C: "OO",4,3 C: "OP",4,1, "Lcl Rotation" C: "OP",5,4, "d|Z" }
Takes: { Current: "" Take: "Turn" { LocalTime: 46186158000,92372316000 } }
`;

test('a trail follows an ASCII rig in centimetres with +Z up, whose take starts late', async () => {
  fs.writeFileSync(at('arm.fbx'), asciiArm);
  const file = embed(at('arm.fbx'), 'arm trail.fbx', '--bone', 'arm', '--base', '0.2,0,0', '--tip', '0.5,0,0');
  const sdk = await assertSdkAgrees(file, 'Turn');
  assert.equal(userProperty(sdk.scene.getObjectByName('arm').userData, 'note'), 'a "kept" text');
  sdk.play('Turn', 0.5);
  const numbers = sdk.vertices('trail');
  const angles = [];
  for (let index = 0; index < numbers.length; index += 3) {
    const [x, y, z] = numbers.slice(index, index + 3);
    assert.ok(Math.abs(y - 1) < 1e-3 && Math.abs(Math.hypot(x, z) - 0.35) < 0.152, `${x}, ${y}, ${z}`);
    angles.push((Math.atan2(-z, x) * 180) / Math.PI);
  }
  assert.ok(Math.abs(Math.max(...angles) - 45) < 0.05 && Math.min(...angles) < 35, String(angles));
});

test('a take is added only for motion that the character lacks', () => {
  const takes = (...flags) => inspect(embed(heroFbx, 'takes.fbx', ...slash, ...flags)).clips.map(({ name }) => name);
  const own = takes();
  assert.equal(own.length, 5);
  assert.deepEqual(takes('--range', '0.2:0.8'), [...own, 'Slash_edited']);
  assert.deepEqual(takes('--then', 'Spin'), [...own, 'Slash+Spin']);
});

const realFiles = [
  ['demon.fbx', '#4', 24],
  ['fbx/max_transformed_skin_7500_ascii.fbx', 'Bone004', 30],
  ['fbx/max_transformed_skin_7500_binary.fbx', 'Bone004', 30],
  ['fbx/maya_game_sausage_7500_ascii_combined.fbx', 'joint3', 24],
  ['fbx/maya_game_sausage_7500_binary_combined.fbx', 'joint3', 24],
];
for (const [name, bone, rate] of realFiles) {
  test(`the SDK reads a trail embedded in ${name}`, needsAssets, async () => {
    const { clips } = inspect(asset(name));
    const clip = clips.find(({ duration }) => duration > 0.5).name;
    const file = embed(asset(name), 'real.fbx', '--clip', clip, '--bone', bone, '--base', '0,0,0', '--tip', '0.3,0.2,0');
    await assertSdkAgrees(file, clip, { rate, moments: [0.13, 0.25, 0.4561] });
    await assertCharacterKept(asset(name), file);
  });
}

test('recipes, --check, diff and preview take FBX', () => {
  const common = { input: heroFbx, embed: true, output: 'cast/hero.fbx' };
  const bakes = [
    { ...common, kind: 'trail', clip: 'Slash', blade: 'Sword' },
    { ...common, kind: 'rope', clip: 'Spin', from: 'weapon.r', length: 1.2 },
  ];
  fs.writeFileSync(at('effects.json'), JSON.stringify({ version: 1, bakes }));
  run(['bake', at('effects.json')]);
  run(['bake', at('effects.json'), '--check']);
  assert.deepEqual(Object.keys(decode(at('cast/hero.fbx'), 'Slash', [0])).sort(), ['rope', 'trail']);
  run(['preview', at('cast/hero.fbx'), '--size', '160x90', '--at', '0.45', '-o', at('hero.png')]);
  assert.ok(fs.statSync(at('hero.png')).size > 1000);
  for (const name of ['first.fbx', 'twice.fbx']) run(['trail', hero, ...slash, '-o', at(name)]);
  assert.ok(same(at('first.fbx'), at('twice.fbx')));
  run(['trail', hero, ...slash, '--lifetime', '0.1', '-o', at('short.fbx')]);
  const changed = attempt(['diff', at('twice.fbx'), at('short.fbx')]);
  assert.equal(changed.status, 1);
  assert.match(changed.stdout, /moved/);
});

test('the preview page holds the FBX character and its trail as our decoder plays them', async () => {
  run(['preview', embed(heroFbx, 'hero.fbx', ...slash), '-o', at('hero.html')]);
  const [, base64] = fs.readFileSync(at('hero.html'), 'utf8').match(/"glb": ?"([^"]+)"/);
  fs.writeFileSync(at('page.glb'), Buffer.from(base64, 'base64'));
  const player = await loadInThree(at('page.glb'));
  player.pose([player.animations.find(({ name }) => name.endsWith('Slash')).name, 0.45]);
  assert.ok(farthest(player.vertices('trail'), decode(at('hero.fbx'), 'Slash', [0.45]).trail[0]) < 1e-4);
  // The same character was exported to both formats.
  const character = ({ scene }) => {
    const numbers = [];
    scene.traverse((mesh) => {
      for (let index = 0; mesh.isMesh && !mesh.userData.trailbake && index < mesh.geometry.index.count; index += 3) {
        numbers.push(...[0, 1, 2].flatMap((corner) =>
          [...mesh.localToWorld(mesh.getVertexPosition(mesh.geometry.index.getX(index + corner), new Vector3()))]));
      }
    });
    return numbers;
  };
  const twin = await loadInThree(hero);
  twin.pose(['Slash', 0.45]);
  assert.ok(farthestInAnyOrder(character(player), character(twin)) < 5e-3);
});

test('what FBX cannot hold is refused with advice, and the output stays as it was', () => {
  const output = at('kept.fbx');
  fs.writeFileSync(output, 'earlier');
  fs.writeFileSync(at('cut.fbx'), fs.readFileSync(heroFbx).subarray(0, 500000));
  for (const [words, message] of [
    [[hero, '--playback', 'morph'], /--playback.*FBX.*Write \.glb/],
    [[hero, '--key-rate', 'adaptive'], /--key-rate adaptive.*Give a rate/],
    [[hero, '--embed'], /a glTF character to \.glb/],
    [[heroFbx, '--embed', '--key-rate', '60'], /states 30 frames a second/],
    [[at('cut.fbx'), '--embed'], /cut short/],
  ]) {
    refused(['trail', ...words, ...slash, '-o', output], message);
    assert.equal(fs.readFileSync(output, 'utf8'), 'earlier');
  }
});
