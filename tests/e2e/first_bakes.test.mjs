// What a first bake meets in other makers' files.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { makeGltf, near, refused, write } from './made_files.mjs';
import { attempt, bake, decode, farthest, hero, out, readJson, run, testdata, withoutBounds } from './support.mjs';

const given = (name) => testdata(`cases/${name}${name.includes('.') ? '' : '.gltf'}`);
const auto = ['--clip', '*', '--window', 'auto'];

/** The windows of each clip that gets any. */
async function windows(file, ...flags) {
  const metadata = await bake(['trail', file, ...flags], out('out.glb'));
  const effect = metadata.effects?.trail ?? metadata;
  return Object.fromEntries((effect.clips ?? [effect]).map((clip) => [clip.clip, clip.windows]));
}

for (const [name, flags, clip, window] of [
  ['blocky', ['--blade', 'weapon'], 'Chop', [0.6, 0.8]],
  ['pad', ['--blade', 'weapon'], 'Chop', [0.6, 0.8]],
  ['tassel', ['--blade', 'weapon'], 'Chop', [0.6, 0.8]],
  ...['propbone', 'flinch', 'hidden', 'restzero'].map((each) => [each, ['--blade', 'Sword'], 'Chop', [0.6, 0.8]]),
  ['raise', ['--blade', 'Sword'], 'Heavy', [1.1, 1.3]],
  ['wrist', ['--blade', 'Sword'], 'Cut', [0.6, 0.8]],
  ['twos', ['--blade', 'Sword'], 'Chop', [0.6, 0.83]],
  ['kick', ['--bone', 'foot_r', '--tip-bone', 'toe_r'], 'FrontKick', [0.25, 0.42]],
]) {
  test(`${name} has one strike, in ${clip}`, async () => {
    const found = await windows(given(name), ...flags, ...auto, '--embed');
    assert.deepEqual(Object.keys(found), [clip]);
    near(found[clip], [window], 0.03);
  });
}

test('a clip that is named is meant as an attack, and one that is passed over is told its speed', async () => {
  const blocky = [given('blocky'), '--blade', 'weapon'];
  assert.match(run(['trail', ...blocky, ...auto, '-o', out('out.glb')]).stderr, /Run: has no strike.* 15\.9 m\/s, at 0\.25 s; to draw it, name it with --clip/);
  assert.ok((await windows(...blocky, '--clip', 'Run', '--window', 'auto')).Run.length > 0);
  refused(['trail', given('kick'), '--clip', 'Idle', '--bone', 'foot_r', '--tip-bone', 'toe_r', '--window', 'auto', '-o', out('out.glb')], /0\.0 m\/s/);
});

test('the strikes do not depend on the rest pose, on extra nodes, or on the file that a clip is in', async () => {
  const flags = ['--bone', 'hand_r', '--tip', '0,0,1', ...auto];
  const gltf = readJson(given('flinch'));
  gltf.animations.forEach((animation, index) => Object.assign(animation, { name: `c${index}` }));
  const clips = write('c.gltf', gltf);
  const expected = await windows(clips, ...flags);
  for (const { target } of gltf.animations.flatMap((animation) => animation.channels)) {
    if (gltf.animations.every(({ channels }) => channels.some((other) => other.target.node === target.node && other.target.path === 'rotation'))) {
      gltf.nodes[target.node].rotation = [0.6, 0, 0, 0.8];
    }
  }
  gltf.nodes.find((node) => node.name === 'arm_r').children.push(gltf.nodes.push({ name: 'cape', translation: [0, -3, 0] }) - 1);
  assert.deepEqual(await windows(write('c.gltf', gltf), ...flags), expected);
  const bare = { ...readJson(given('flinch')), animations: undefined };
  assert.deepEqual(await windows(write('rig.gltf', bare), '--clips-from', clips, ...flags), expected);
});

test('a trail on twos is one arc, which holds and steps with its blade', async () => {
  for (const embed of [[], ['--embed']]) {
    const file = out('out.glb');
    await bake(['trail', given('twos'), '--blade', 'Sword', '--window', 'auto', ...embed], file);
    const [early, late, next] = decode(file, 'Chop', [0.76, 0.82, 0.84]).trail.map(withoutBounds);
    assert.ok(farthest(early, late) < 1e-4 && farthest(late, next) > 0.1);
    const [{ matrix }] = JSON.parse(run(['sample', given('twos'), '--bone', 'hand_r', '--at', '0.82']).stdout).samples;
    const headTip = late.slice(12, 15); // The last of the first row's five vertices.
    near(headTip, [0, 1, 2].map((axis) => matrix[12 + axis] + 1.1 * matrix[8 + axis]), 0.002);
    assert.ok(farthest(headTip, late.slice(-3)) > 1, 'the tail is back at the first pose');
  }
});

test('an axe that is held near its head strikes with it, and a backdrop is no blade', async () => {
  const tip = async (weapon) => (await bake(['trail', given('man'), '--bone', 'hand_r', '--weapon', weapon], out('out.json'))).options.tip;
  near((await tip(given('axe')))[1], 0.42, 1e-3);
  near(await tip(given('weapon_plane')), [0, 0, 1.1], 1e-3);
  const apart = readJson(given('weapon_plane'));
  Object.assign(apart.nodes[1], { mesh: 0, translation: [0, 0, 3] });
  near(await tip(write('two.gltf', apart)), [0, 0, 1.1], 1e-3);
});

test('a weapon of an odd size gets a length to give, which works', async () => {
  const giant = readJson(given('axe'));
  giant.nodes[0].scale = [100, 100, 100];
  const words = ['trail', given('man'), '--bone', 'hand_r', '--weapon', write('giant.gltf', giant)];
  const [, length] = attempt([...words, '-o', out('out.json')]).stderr.match(/116 m long.*--weapon-length (\S+)/);
  const { options } = await bake([...words, '--weapon-length', length], out('out.json'));
  near(options.tip[1], (0.42 * length) / 1.16, 1e-3);
});

test('--grip auto puts a sword in the same fist, whichever way the hand bone points', async () => {
  // A right hand in a T-pose, palm down: its fingers point to -X, and its thumb to +Z.
  const fingers = { thumb: [[-0.02, -0.015, 0.03], [-0.06, -0.03, 0.07]], index: [[-0.1, 0, 0.03], [-0.17, 0, 0.03]], little: [[-0.1, 0, -0.03], [-0.16, 0, -0.03]] };
  const half = Math.SQRT1_2;
  const conventions = [
    { rotation: [0, 0, 0, 1], local: (point) => point, names: true },
    { rotation: [0, 0, half, half], local: ([x, y, z]) => [y, -x, z], names: false },
    { rotation: [half, 0, 0, half], local: ([x, y, z]) => [x, z, -y], names: true, metacarpals: true },
  ];
  for (const { rotation, local, names, metacarpals } of conventions) {
    const nodes = [{ name: 'hips', children: [1] }, { name: 'hand', translation: [-0.7, 1.4, 0], rotation, children: [] }];
    for (const [name, joints] of Object.entries(fingers)) {
      const points = metacarpals && name !== 'thumb' ? [[-0.03, 0, 0], ...joints] : joints;
      points.forEach((point, at) => {
        const step = point.map((value, axis) => value - (points[at - 1]?.[axis] ?? 0));
        (nodes[at ? nodes.length - 1 : 1].children ??= []).push(nodes.length);
        nodes.push({ name: `${names ? name : 'bone'}${nodes.length}`, translation: local(step) });
      });
    }
    const rig = write('rig.gltf', makeGltf(nodes, [{ name: 'a', node: 0, times: [0, 1], values: [0, 0, 0, 0, 1, 0] }]));
    const file = out('out.json');
    const words = ['trail', rig, '--bone', 'hand', '--weapon', given('weapon_plane')];
    const socket = run([...words, '--grip', 'auto', '-o', file]).stderr.match(/grip: (.*)/)[1].split(' ');
    const { tip } = readJson(file).sections[0];
    near(tip, [-0.785, 1.37, 1.1], 0.01);
    run([...words, ...socket, '-o', file]);
    assert.deepEqual(readJson(file).sections[0].tip, tip);
  }
  refused(['trail', given('man'), '--bone', 'hand_r', '--weapon', given('axe'), '--grip', 'auto', '-o', out('out.glb')], /no thumb and fingers/);
});

test('a character shows with its weapon before any bake', () => {
  const picture = (...flags) => {
    const file = out('out.png');
    run(['preview', given('man'), '--at', '0.7', ...flags, '-o', file]);
    return fs.readFileSync(file, 'latin1');
  };
  const armed = ['--weapon', given('axe'), '--bone', 'hand_r'];
  const pictures = [picture(), picture(...armed), picture(...armed, '--weapon-length', '2')];
  assert.equal(new Set(pictures).size, 3);
});

test("a Unity event is told by its argument", async () => {
  const found = await windows(given('param.fbx'), '--meta', given('param.fbx.meta'), '--bone', 'Hand', '--height', '1', '--window', '@SetHitbox=1:@SetHitbox=0');
  near(found.Swing, [[0.3, 0.6]], 1e-6);
});

test('the trail of a projectile with no clip loops, and stays behind it', async () => {
  for (const embed of [[], ['--embed']]) {
    const file = out('out.glb');
    await bake(['trail', given('axe'), '--travel', '0,20,0', ...embed], file);
    const [first, later] = decode(file, 'Flight', [0, 0.7]).trail.map(withoutBounds);
    const heights = first.filter((_, at) => at % 3 === 1);
    near([Math.min(...heights), Math.max(...heights)], [-0.74 - 20 * 0.25, -0.74], 0.01);
    assert.ok(farthest(first, later) < 0.001);
  }
  refused(['trail', hero, '--clip', 'Run', '--travel', '0,0,5', '-o', out('out.glb')], /say where the blade is/);
});

test('one clip that cannot have a trail does not stop the others', async () => {
  const late = [hero, '--clip', 'S*', '--blade', 'Sword', '--window', '0.85:1'];
  assert.deepEqual(Object.keys(await windows(...late)), ['Slash']);
  const coarse = ['trail', given('snap'), '--blade', 'Sword', ...auto, '--joints', '6'];
  const [, limit] = run([...coarse, '-o', out('out.glb')]).stderr.match(/left out: clip 'Snap'.*--max-error (\S+)/);
  assert.deepEqual(Object.keys(await windows(...coarse.slice(1))), ['Chop']);
  assert.deepEqual(Object.keys(await windows(...coarse.slice(1), '--max-error', limit)), ['Chop', 'Snap']);
  refused([...coarse, '--max-error', '15cm', '-o', out('out.glb')], /clip 'Snap'/);
});

test("a scythe's slash is no thrust, and --thrust overrides the guess", async () => {
  const thrust = async (...flags) => (await bake(['trail', given('man'), '--bone', 'hand_r', '--base', '0,0,1.2', '--tip', '0,-0.4,1.2', '--window', '0.6:0.8', ...flags], out('out.json'))).strikes[0].thrust;
  assert.deepEqual([await thrust(), await thrust('--thrust', 'on')], [false, true]);
});

test('--thrust takes effect on a strip of a given width', async () => {
  const triangles = async (thrust) => (await bake(['trail', hero, '--clip', 'Slash', '--bone', 'hand.r', '--width', '0.2', '--window', '0.3:0.6', '--thrust', thrust], out('out.json'))).counts.triangles;
  assert.ok(await triangles('on') > await triangles('off'));
});
