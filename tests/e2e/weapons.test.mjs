// Weapons in files of their own, and blades found by other names than a node's.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { addFloats, inspect, makeGltf, near, refused, write } from './made_files.mjs';
import { asset, hero, needsAssets, readGltf, run, scratch, testdata } from './support.mjs';

/** Flat triangles. Each box is its left, bottom, right and top. */
const outline = (boxes) => boxes.flatMap(([left, bottom, right, top]) =>
  [left, bottom, 0, right, bottom, 0, right, top, 0, left, bottom, 0, right, top, 0, left, top, 0]);

/** Its blade runs from 0.15 to 1. */
const sword = [[-0.02, -0.1, 0.02, 0.1], [-0.15, 0.1, 0.15, 0.15], [-0.04, 0.15, 0.04, 1]];

function weaponGltf(boxes, nodes = [{ name: 'Object', mesh: 0 }], clips = []) {
  const gltf = makeGltf(nodes, clips);
  gltf.meshes = [{ name: 'Steel', primitives: [{ attributes: { POSITION: addFloats(gltf, outline(boxes), 'VEC3') } }] }];
  return gltf;
}

/** The base and the tip that a trail command settles on. */
function blade(...words) {
  const file = path.join(scratch(), 'out.glb');
  run(['trail', ...words, '--playback', 'static', '-o', file]);
  const { options } = readGltf(file).asset.extras.trailbake;
  return [options.base, options.tip];
}
const slash = [hero, '--clip', 'Slash', '--bone', 'weapon.r'];
const shape = (boxes, ...flags) => blade(...slash, '--weapon', write('w.gltf', weaponGltf(boxes)), ...flags);

test('a socket scales a weapon, turns it about X, then Y, then Z, and moves it', () => {
  near(shape(sword), [[0, 0.15, 0], [0, 1, 0]], 0.005);
  // About X, +Y goes to +Z; about Y, that goes to +X; about Z, that goes to -Y.
  const socket = ['--weapon-scale', '2', '--weapon-rotation', '90,90,-90', '--weapon-offset', '1,2,30cm'];
  near(shape(sword, ...socket), [[1, 1.7, 0.3], [1, 0, 0.3]], 0.01);
});

test('a Collada weapon is converted from its unit and up axis, copies of nodes included', () => {
  const points = outline(sword).map((value) => value * 100);
  const standing = points.map((_, at) => points[at - (at % 3) + [0, 2, 1][at % 3]]);
  const collada = (content) => write('sword.dae', `<?xml version="1.0"?><COLLADA version="1.4.1">
    <asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
    <library_geometries><geometry id="g" name="Steel"><mesh><source id="p">
    <float_array id="a" count="54">${standing.join(' ')}</float_array><technique_common>
    <accessor source="#a" count="18" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
    <param name="Z" type="float"/></accessor></technique_common></source>
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices><triangles count="6">
    <input semantic="VERTEX" source="#v" offset="0"/><p>${[...Array(18).keys()].join(' ')}</p></triangles></mesh></geometry>
    </library_geometries><library_nodes><node id="part"><instance_geometry url="#g"/></node></library_nodes>
    <library_visual_scenes><visual_scene id="s"><node id="n"><translate>0 0 5</translate>${content}</node></visual_scene>
    </library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>`);
  for (const content of ['<instance_geometry url="#g"/>', '<instance_node url="#part"/>']) {
    near(blade(...slash, '--weapon', collada(content)), [[0, 0.2, 0], [0, 1.05, 0]], 0.005);
  }
});

test("an axe strikes with its head and a scythe out to its point, wherever they are held", () => {
  const axe = [[-0.02, -0.5, 0.02, 0.5], [-0.2, 0.2, 0.2, 0.5]];
  near(shape(axe), [[0, 0.2, 0], [0, 0.5, 0]], 0.005);
  near(shape(axe.map(([left, bottom, right, top]) => [left, -top, right, -bottom])), [[0, -0.2, 0], [0, -0.5, 0]], 0.005);
  near(shape([[-0.02, -0.5, 0.02, 1], [0, 0.9, 0.7, 1]]), [[0, 0.95, 0], [0.7, 0.95, 0]], 0.01);
  near(shape(sword.map(([left, bottom, right, top]) => [left, bottom - 0.45, right, top - 0.45]))[1], [0, 0.55, 0], 0.005);
});

test('real weapons have their heads for blades', needsAssets, () => {
  const real = (name) => blade(...slash, '--weapon', asset(`weapons/${name}`));
  near(real('Axe_Double.fbx'), [[0.6, 0.7, 0], [0.6, 3.177, 0]], 0.15);
  near(real('Scythe.fbx'), [[-0.15, 2.75, 0], [2.465, 2.2, 0]], 0.15);
  const knight = [asset('knight.glb'), '--clip', '1H_Melee_Attack_Chop'];
  near(blade(...knight, '--bone', 'handslot.r', '--weapon', asset('weapons/sword_1handed.gltf'), '--weapon-offset', '0,0.0333,0'),
    blade(...knight, '--blade', '1H_Sword'), 0.001);
});

test("--blade takes a mesh's own name, which inspect shows with its size", () => {
  const clip = { name: 'a', node: 0, times: [0, 1], values: [0, 0, 0, 1, 0, 0] };
  const file = write('rig.gltf', weaponGltf(sword, [{ name: 'hand', children: [1] }, { name: 'Object', mesh: 0 }], [clip]));
  near(blade(file, '--blade', 'Steel'), [[0, 0.15, 0], [0, 1, 0]], 0.005);
  assert.equal(inspect(file).nodes[1].mesh_name, 'Steel');
  near(inspect(file).nodes[1].size, [0.3, 1.1, 0]);
});

test("--blade takes a bone whose faces are part of the body's mesh", () => {
  const nodes = [{ name: 'hips', children: [1] }, { name: 'grip' }, { name: 'Body', mesh: 0, skin: 0 }];
  const gltf = weaponGltf([...sword, [2, -3, 3, 3]], nodes, [{ name: 'a', node: 1, times: [0, 1], values: [0, 0, 0, 1, 0, 0] }]);
  const corners = [...Array(24).keys()];
  gltf.skins = [{ joints: [0, 1] }];
  Object.assign(gltf.meshes[0].primitives[0].attributes, {
    JOINTS_0: addFloats(gltf, corners.flatMap(() => [0, 1, 0, 0]), 'VEC4'),
    WEIGHTS_0: addFloats(gltf, corners.flatMap((corner) => (corner < 18 ? [0.1, 0.9, 0, 0] : [1, 0, 0, 0])), 'VEC4'),
  });
  near(blade(write('rig.gltf', gltf), '--blade', 'grip'), [[0, 0.15, 0], [0, 1, 0]], 0.005);
  const shin = (name) => blade(testdata(name), '--clip', 'Run', '--blade', 'shin.l');
  near(shin('hero.fbx'), shin('hero.glb'), 0.001);
});

test('one entry of a recipe bakes every weapon for every clip, and follows its buffers', () => {
  const folder = scratch();
  const long = weaponGltf(sword);
  const bytes = (scale) => Buffer.from(new Float32Array(outline(sword).map((value) => value * scale)).buffer);
  long.buffers[0].uri = 'long.bin';
  write('arms/long.gltf', long, folder);
  write('arms/long.bin', bytes(2), folder);
  write('arms/short.gltf', weaponGltf(sword), folder);
  const bakes = [{ kind: 'trail', input: hero, clip: 'S*', bone: 'weapon.r', weapon: 'arms/*.gltf', output: 'out/{weapon}-{clip}.json' }];
  const recipe = write('recipe.json', { version: 1, bakes }, folder);
  const bake = () => JSON.parse(run(['bake', recipe, '--json']).stdout).outputs
    .filter(({ state }) => state === 'baked').map((output) => path.basename(output.path, '.json')).sort();
  assert.deepEqual(bake(), ['long-Slash', 'long-Spin', 'short-Slash', 'short-Spin']);
  write('arms/long.bin', bytes(3), folder);
  assert.deepEqual(bake(), ['long-Slash', 'long-Spin']);
  near(JSON.parse(fs.readFileSync(path.join(folder, 'out/long-Spin.json'))).metadata.options.tip, [0, 3, 0]);
});

test("a weapon's options are refused where they cannot take effect", () => {
  const file = write('w.gltf', weaponGltf(sword));
  const out = ['-o', path.join(scratch(), 'out.glb')];
  refused(['trail', ...slash, '--height', '1', '--weapon-scale', '2', ...out], /without --weapon/);
  refused(['trail', ...slash, '--weapon', file, '--height', '1', ...out], /do not go together/);
  refused(['trail', hero, '--clip', 'Slash', '--weapon', file, ...out], /Add --bone/);
  refused(['trail', ...slash, '--weapon', testdata('cases/a24.bvh'), ...out], /a24\.bvh: there is no mesh/);
  refused(['trail', ...slash, '--height', '1', '-o', path.join(scratch(), '{weapon}.glb')], /no --weapon/);
});
