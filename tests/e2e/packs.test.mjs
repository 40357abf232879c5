// Several static trails in one file, and what --engine adds.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Quaternion, Vector3 } from 'three';
import { convertWithSdk } from './autodesk.mjs';
import { makeGltf, near, refused, write } from './made_files.mjs';
import { asset, bake, hero, needsAssets, out, readGltf, readJson, run, scratch, testdata } from './support.mjs';
import { loadInThree } from './three.mjs';

const arms = scratch();
for (const name of ['sabre', 'mace']) fs.copyFileSync(testdata(`${name}.glb`), path.join(arms, `${name}.glb`));
const armed = ['trail', hero, '--clip', '*', '--bone', 'weapon.r', '--weapon', path.join(arms, '*.glb'), '--window', 'auto', '--playback', 'static'];

test('a pack has a node for each clip and weapon, on one material, in each format', async () => {
  const files = ['glb', 'fbx', 'json'].map((format) => out(`pack.${format}`));
  for (const file of files) {
    const { clips } = await bake(armed, file);
    assert.deepEqual(clips.map(({ clip, weapon, node }) => [clip, weapon, node].join()),
      ['Slash,mace,Slash_mace_trail', 'Spin,mace,Spin_mace_trail', 'Slash,sabre,Slash_sabre_trail', 'Spin,sabre,Spin_sabre_trail']);
    run(['diff', files[0], file]);
  }
  const { nodes, materials, images } = readGltf(files[0]);
  assert.deepEqual([nodes.length, materials.length, images.length], [4, 1, 1]);
  const single = out('{weapon}-{clip}.json');
  run([...armed, '-o', single]);
  const tips = (sections) => [sections[0].tip, sections.at(-1).tip];
  assert.deepEqual(tips(readJson(files[2]).nodes[2].sections), tips(readJson(path.join(path.dirname(single), 'sabre-Slash.json')).sections));
});

test('a recipe makes the same pack, bakes it once, and refuses a second look in it', () => {
  const [folder, direct] = [scratch(), out('pack.glb')];
  run([...armed, '-o', direct]);
  const recipe = JSON.parse(run([...armed, '-o', 'pack.glb', '--print-recipe']).stdout);
  const file = write('recipe.json', recipe, folder);
  run(['bake', file]);
  assert.deepEqual(fs.readFileSync(path.join(folder, 'pack.glb')), fs.readFileSync(direct));
  assert.match(run(['bake', file]).stderr, /0 baked, 1 unchanged/);
  recipe.bakes[0].overrides = { Spin: { look: 'fire' } };
  refused(['bake', write('recipe.json', recipe, folder)], /'Spin' has a look of its own/);
});

test('several weapons need a pack, or a file each', () => {
  refused([...armed.slice(0, -2), '-o', out('a.glb')], /Put \{weapon\} in its name, or give --playback static/);
});

test("the knight's four attacks fit in 30 kB", needsAssets, () => {
  const file = out('pack.glb');
  run(['trail', asset('knight.glb'), '--clip', '1H_Melee_Attack*', '--blade', '1H_Sword', '--window', 'auto', '--playback', 'static',
    '--tolerance', '5mm', '--texture-size', '128', '-o', file]);
  assert.ok(fs.statSync(file).size <= 30000, String(fs.statSync(file).size));
});

const slash = ['trail', hero, '--clip', 'Slash', '--blade', 'Sword', '--window', 'auto'];

test('--engine godot writes import settings once, and refuses a name that Godot acts on', () => {
  const file = out('a.glb');
  run([...slash, '--key-rate', '24', '--engine', 'godot', '-o', file]);
  assert.match(fs.readFileSync(`${file}.import`, 'utf8'), /animation\/fps=24\n/);
  fs.writeFileSync(`${file}.import`, 'mine');
  run([...slash, '--engine', 'godot', '-o', file]);
  assert.equal(fs.readFileSync(`${file}.import`, 'utf8'), 'mine');
  refused([...slash, '--engine', 'godot', '--name', 'fire_wheel2', '-o', file], /'fire_wheel_fx'/);
  run([...slash, '--engine', 'godot', '--name', 'fire_wheel_fx', '-o', file]);
});

test('--engine unity joins rotations by cubics with central differences', () => {
  const keys = [0, 10, 70, 90].map((degrees) => new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), (degrees * Math.PI) / 180).toArray());
  const rig = write('rig.gltf', makeGltf([{ name: 'hand' }], [{ name: 'a', node: 0, path: 'rotation', times: [0, 1 / 30, 2 / 30, 0.1], values: keys.flat() }]));
  const file = out('a.json');
  run(['trail', rig, '--bone', 'hand', '--height', '1', '--engine', 'unity', '--rate', '120', '--spline', 'none', '--subdivisions', '1', '-o', file]);
  // Catmull-Rom, a quarter of the way from the second key to the third.
  const turn = new Quaternion(...[0, 1, 2, 3].map((at) => [-9, 111, 29, -3].reduce((sum, weight, key) => sum + weight * keys[key][at], 0))).normalize();
  near(readJson(file).sections[5].tip, new Vector3(0, 1, 0).applyQuaternion(turn).toArray(), 1e-5);
});

test("an FBX trail is a speck in its bind pose, and its births survive half floats", async () => {
  const meshOf = async (words) => {
    const file = out('a.fbx');
    run([...words, '-o', file]);
    return (await loadInThree(convertWithSdk(file, scratch()))).scene.getObjectByProperty('isMesh', true).geometry.attributes;
  };
  const { position } = await meshOf(slash);
  const sizes = Array.from({ length: position.count }, (_, at) => new Vector3().fromBufferAttribute(position, at).length()).sort((left, right) => right - left);
  assert.ok(sizes[3] < sizes[0] / 1000, 'all but the bounds triangle, which has no area');

  // A half float has 10 bits after its leading one.
  const half = (number) => {
    if (number === 0) return 0;
    const step = 2 ** (Math.floor(Math.log2(Math.abs(number))) - 10);
    return Math.round(number / step) * step;
  };
  const { uv1 } = await meshOf([...slash, '--time-scale', '0.1', '--playback', 'static']);
  const misses = (restored) => Math.max(...Array.from({ length: uv1.count }, (_, at) => Math.abs(restored(uv1.getX(at), uv1.getY(at)) - uv1.getX(at))));
  assert.ok(misses(half) > 1e-3 && misses((u, v) => half(u) + half(v)) < 2e-6);
});

test('looped trails hold up in a blend of a walk and a run', async () => {
  const file = out('a.glb');
  const blade = ['--bone', 'weapon.r', '--height', '1.1', '--loop'];
  run(['trail', hero, '--clip', 'Walk', '--clip', 'Run', ...blade, '--embed', '-o', file]);
  const { scene, mixer, animations } = await loadInThree(file);
  const [trail, bone] = [scene.getObjectByName('trail'), scene.getObjectByName('weaponr')];
  const actions = ['Walk', 'Run'].map((clip) => mixer.clipAction(animations.find(({ name }) => name === clip)).play());
  const pose = (weight, phase) => {
    actions.forEach((action, at) => Object.assign(action, { weight: at ? weight : 1 - weight, time: (phase % 1) * action.getClip().duration }));
    mixer.update(0);
    scene.updateMatrixWorld(true);
    return bone.localToWorld(new Vector3(0, 1.1, 0));
  };
  const edge = () => Array.from({ length: Math.floor((trail.geometry.attributes.position.count - 3) / 5) },
    (_, row) => trail.localToWorld(trail.getVertexPosition(5 * row + 4, new Vector3())));
  for (const weight of [0.25, 0.5, 0.75]) {
    const path = Array.from({ length: 400 }, (_, at) => pose(weight, at / 400));
    for (const phase of [0.5, 0.63, 0.77, 0.9]) {
      const [tip, points] = [pose(weight, phase), edge()];
      assert.ok(points[0].distanceTo(tip) < 1e-3, String(points[0].distanceTo(tip)));
      const worst = Math.max(...points.map((point) => Math.min(...path.map((other) => other.distanceTo(point)))));
      assert.ok(worst < 0.11, `${weight}, ${phase}: ${worst}`);
    }
  }
});
