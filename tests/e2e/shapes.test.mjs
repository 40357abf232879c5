// --reach, --round and --layer, and what a diff says of an animator's change.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Vector3 } from 'three';
import { near, refused, write } from './made_files.mjs';
import { attempt, bake, hero, out, readJson, run, scratch, testdata } from './support.mjs';

const slash = ['trail', hero, '--clip', 'Slash', '--window', 'auto'];
const sword = [...slash, '--blade', 'Sword'];
const point = (numbers) => new Vector3(...numbers);

async function json(...words) {
  const file = out('a.json');
  await bake(words, file);
  return readJson(file);
}

test('--reach draws a longer blade, and sections and strikes keep the true one', async () => {
  for (const [blade, pivot] of [[['--blade', 'Sword'], 0], [['--bone', 'hand.r', '--tip-bone', 'head'], 0], [['--bone', 'hand.r', '--width', '0.2'], 0.5]]) {
    const [plain, long] = [await json(...slash, ...blade), await json(...slash, ...blade, '--reach', '1.5')];
    assert.deepEqual(long.metadata.strikes, plain.metadata.strikes);
    near(long.sections[0].tip, plain.sections[0].tip);
    for (const { base, tip, drawn } of long.sections) {
      near(drawn.tip, point(base).lerp(point(tip), pivot + 1.5 * (1 - pivot)).toArray(), 1e-3);
    }
  }
});

test('--round 1 puts the tip on a circle, and keeps the length of the blade', async () => {
  const offCircle = (tips) => {
    const [first, second, third] = [0, tips.length >> 1, tips.length - 1].map((at) => point(tips[at]));
    const [side, other] = [second.clone().sub(first), third.clone().sub(first)];
    const normal = side.clone().cross(other);
    const centre = normal.clone().cross(side).multiplyScalar(other.lengthSq()).add(other.clone().cross(normal).multiplyScalar(side.lengthSq()))
      .divideScalar(2 * normal.lengthSq()).add(first);
    return Math.max(...tips.map((tip) => Math.hypot(point(tip).distanceTo(centre) - first.distanceTo(centre), point(tip).sub(first).dot(normal) / normal.length())));
  };
  const { sections } = await json(...sword, '--round', '1');
  assert.ok(offCircle(sections.map(({ tip }) => tip)) > 0.03);
  assert.ok(offCircle(sections.map(({ drawn }) => drawn.tip)) < 0.002);
  for (const { base, tip, drawn } of sections) near(point(drawn.tip).distanceTo(point(drawn.base)), point(tip).distanceTo(point(base)), 0.002);
  for (const form of [['--embed'], ['--playback', 'morph'], []]) {
    const metadata = await bake([...sword, '--round', '0.8', '--reach', '1.4', ...form], out('a.glb'));
    assert.ok((metadata.effects?.trail ?? metadata).error.distance < 0.05, String(form));
  }
});

test('layers are one texture, as flags or as objects in a recipe, which follows their files', async () => {
  const folder = scratch();
  fs.copyFileSync(testdata('road.png'), path.join(folder, 'a,b.png'));
  const layered = await bake([...sword, '--layer', 'look=wind,opacity=0.5', '--layer', `Texture=${path.join(folder, 'a,b.png')}, from=0.5, color=1,0.5,0`], path.join(folder, 'flags.glb'));
  assert.deepEqual(layered.counts, (await bake(sword, out('a.glb'))).counts);
  const layer = [{ look: 'wind', opacity: 0.5 }, { texture: 'a,b.png', from: 0.5, color: [1, 0.5, 0] }];
  const recipe = write('r.json', { version: 1, bakes: [{ kind: 'trail', input: hero, clip: 'Slash', blade: 'Sword', window: 'auto', layer, output: 'recipe.glb' }] }, folder);
  run(['bake', recipe]);
  assert.deepEqual(fs.readFileSync(path.join(folder, 'recipe.glb')), fs.readFileSync(path.join(folder, 'flags.glb')));
  fs.copyFileSync(testdata('hemp.png'), path.join(folder, 'a,b.png'));
  assert.match(run(['bake', recipe]).stderr, /1 baked/);
});

test('a bad layer is refused by its number', () => {
  for (const [layer, message] of [['look=cel,size=2', /no such key/], ['texture=none.png', /none\.png/], ['look=cel,to=1.5', /1\.5/], ['look=cel,from=0.8,to=0.2', /'from' below 'to'/], ['from=0.5', /a look or a texture/]]) {
    const { status, stderr } = attempt([...sword, '--layer', 'look=wind', '--layer', layer, '-o', out('a.glb')]);
    assert.ok(status === 2 && /layer 2/.test(stderr) && message.test(stderr), stderr);
  }
  refused([...sword, '--layer', 'look=wind', '--look', 'fire', '-o', out('a.glb')], /do not go together/);
});

/** The small chop, with all its keys so many frames later. */
function delayed(frames) {
  const gltf = readJson(testdata('cases/man.gltf'));
  const [start, bytes] = gltf.buffers[0].uri.split(',').map((part, at) => (at ? Buffer.from(part, 'base64') : part));
  for (const input of new Set(gltf.animations[0].samplers.map((sampler) => sampler.input))) {
    const { bufferView, count } = gltf.accessors[input];
    for (let key = 1; key < count; key += 1) {
      const at = (gltf.bufferViews[bufferView].byteOffset ?? 0) + 4 * key;
      bytes.writeFloatLE(bytes.readFloatLE(at) + frames / 30, at);
      gltf.accessors[input].max = [bytes.readFloatLE(at)];
    }
  }
  gltf.buffers[0].uri = `${start},${bytes.toString('base64')}`;
  return write('man.gltf', gltf);
}

test('a diff says that a strike is later, or that its window no longer holds it', () => {
  const changes = (frames, ...flags) => {
    const files = [0, frames].map((delay) => {
      const file = out('a.glb');
      run(['trail', delayed(delay), '--bone', 'hand_r', '--tip', '0,0,1', ...flags, '-o', file]);
      return file;
    });
    return attempt(['diff', ...files]).stdout;
  };
  assert.match(changes(4, '--window', 'auto', '--embed'), /trail: the strike is 4 frames later in clip Chop\n/);
  assert.match(changes(4, '--window', 'auto', '--playback', 'static'), /the strike is 4 frames later/);
  assert.match(changes(9, '--window', '0.6:0.8'), /the window no longer holds the strike/);
});

test('a pinned window that misses the strike gets a warning, even with --quiet', () => {
  const said = (window) => run(['bake', '--quiet', write('r.json', {
    version: 1, bakes: [{ kind: 'trail', input: hero, clip: 'Slash', blade: 'Sword', window, output: 'a.glb' }],
  })]).stderr;
  assert.equal(said('0.3:0.6'), '');
  assert.match(said('0.1:0.3'), /warning: Slash: --window 0.1:0.3 does not hold the strike, which is at --window 0.333:0.567/);
});

test("a character's meshes get one line for each clip in which they move", () => {
  const files = ['1', '1.1'].map((scale) => {
    const file = out('a.glb');
    run([...sword, '--time-scale', scale, '--range', '0:0.9', '--embed', '-o', file]);
    return file;
  });
  const moves = JSON.parse(attempt(['diff', ...files, '--json']).stdout).changes.filter(({ kind }) => kind === 'position');
  assert.deepEqual(moves.map(({ mesh, clip }) => `${mesh} ${clip}`), ['trail Slash_edited', 'the character Slash_edited']);
});
