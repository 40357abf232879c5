// Meshes in each format, as weapons and as the pieces of ropes.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { inspect, near, write } from './made_files.mjs';
import { attempt, readJson, run, scratch, testdata } from './support.mjs';

/** A flat orange blade, 1 m long and 10 cm wide. */
const corners = [[-0.05, 0, 0], [0.05, 0, 0], [0.05, 1, 0], [-0.05, 1, 0]].map((corner) => corner.join(' '));
const facet = (...at) => `facet normal 0 0 1\nouter loop\n${at.map((index) => `vertex ${corners[index]}\n`).join('')}endloop\nendfacet\n`;
const folder = scratch();
write('blade.mtl', 'newmtl paint\nKd 1 0.2158605 0\n', folder);
const blades = Object.entries({
  'blade.OBJ': `mtllib blade.mtl\no Blade\n${corners.map((corner) => `v ${corner}\n`).join('')}usemtl paint\nf 1 2 3 4\n`,
  'blade.ply': `ply\nformat ascii 1.0\nelement vertex 4\n${['x', 'y', 'z'].map((axis) => `property float ${axis}\n`).join('')}`
    + `${['red', 'green', 'blue'].map((part) => `property uchar ${part}\n`).join('')}element face 1\nproperty list uchar int vertex_indices\n`
    + `end_header\n${corners.map((corner) => `${corner} 255 128 0\n`).join('')}4 0 1 2 3\n`,
  'blade.dae': `<?xml version="1.0"?><COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
    <asset><up_axis>Y_UP</up_axis></asset>
    <library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert><diffuse><color>1 0.2158605 0 1</color></diffuse></lambert></technique></profile_COMMON></effect></library_effects>
    <library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
    <library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="12">${corners.join(' ')}</float_array>
    <technique_common><accessor source="#a" count="4" stride="3"><param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
    <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
    <triangles material="s" count="2"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2 0 2 3</p></triangles></mesh></geometry></library_geometries>
    <library_visual_scenes><visual_scene id="scene"><node id="n" name="Blade"><instance_geometry url="#g"><bind_material><technique_common>
    <instance_material symbol="s" target="#m"/></technique_common></bind_material></instance_geometry></node></visual_scene></library_visual_scenes>
    <scene><instance_visual_scene url="#scene"/></scene></COLLADA>`,
  'blade.stl': `solid blade\n${facet(0, 1, 2)}${facet(0, 2, 3)}endsolid blade\n`,
}).map(([name, content]) => write(name, content, folder));

const output = () => path.join(scratch(), 'out.json');
const withEnd = (file, to = output()) => ['rope', '--points', '0,0,0 0,1,0', '--end', file, '-o', to];

test('a weapon or an end is read from OBJ, PLY, Collada and STL, in its own colours', () => {
  for (const file of blades) {
    const { stderr } = run(['trail', testdata('cases/plain.gltf'), '--clip', 'a', '--bone', 'hand', '--weapon', file, '-o', output()]);
    assert.match(stderr, /--tip 0,1,0\n/, file);
    const rope = output();
    run(withEnd(file, rope));
    const { positions, colors } = readJson(rope).mesh;
    near(Math.max(...positions.map((position) => position[1])), 2);
    near(colors.at(-1), file.endsWith('.stl') ? [1, 1, 1, 1] : [1, 0.2158605, 0, 1], 0.002);
  }
});

test("a recipe bakes again when an OBJ's materials change", () => {
  const own = scratch();
  fs.cpSync(folder, own, { recursive: true });
  const recipe = write('r.json', { version: 1, bakes: [{ kind: 'rope', points: '0,0,0 0,1,0', end: 'blade.OBJ', output: 'a.json' }] }, own);
  run(['bake', recipe]);
  write('blade.mtl', 'newmtl paint\nKd 0 0 1\n', own);
  run(['bake', recipe]);
  near(readJson(path.join(own, 'a.json')).mesh.colors.at(-1), [0, 0, 1, 1]);
});

test('a mesh that is cut short anywhere gives a result or an error', () => {
  for (const file of blades) {
    const bytes = fs.readFileSync(file);
    for (let size = 3; size < bytes.length; size += Math.ceil(bytes.length / 25)) {
      const { status, stderr } = attempt(withEnd(write(path.basename(file), bytes.subarray(0, size))), { timeout: 20000 });
      assert.ok(status === 0 || status === 2, `${file} at ${size}: ${stderr}`);
    }
  }
});

test('an FBX skin may have two bones of one name', () => {
  const file = testdata('cases/samename.fbx');
  near(inspect(file).nodes.at(-1).size, [0.65, 0.64, 0]);
  assert.match(run(['trail', file, '--blade', 'Hand_R/Thumb', '-o', output()]).stderr, /--bone Hips\/Hand_R\/Thumb --base/);
});
