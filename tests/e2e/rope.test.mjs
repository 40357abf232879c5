import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Line3, Vector3 } from 'three';
import {
  asset, attempt, bake, decode, farthest, hero, needsAssets, readGltf, readJson, run, scratch, testdata, validatorFindings,
  withoutBounds,
} from './support.mjs';
import { lengthOf, loadInThree, toVectors } from './three.mjs';

const folder = scratch();
const whip = ['--from', 'weapon.r', '--length', '1.2', '--links', '24'];
const times = [0, 0.13, 0.3777, 0.4561, 0.52, 0.7];

/** The middle of a ribbon's first row. */
const startOf = (numbers) => new Vector3().fromArray(numbers).lerp(new Vector3().fromArray(numbers, 3), 0.5);

const moving = {
  skinned: [...whip, '--profile', 'tube', '--cap', 'round', '--width-curve', '0:1,1:0.2', '--end-color', '#f00'],
  morph: [...whip, '--playback', 'morph', '--profile', 'cross'],
  embedded: [...whip, '--embed', '--profile', 'tube', '--capsule', 'hips:chest:15cm', '--ground', '0'],
  'embedded morph': [...whip, '--embed', '--playback', 'morph', '--unlit'],
  chain: ['--chain', 'sash.1', 'sash.5', '--embed', '--texture', testdata('road.png'), '--uv', 'repeat', '--split-tiles'],
  ik: ['--from', 'hand.r', '--to', 'hips', '--length', '1.2', '--solver', 'ik', '--joints', '12', '--loop'],
};
for (const [name, flags] of Object.entries(moving)) {
  test(`three.js plays the ${name} rope as our decoder does`, async () => {
    const file = path.join(folder, `${name}.glb`);
    await bake(['rope', hero, '--clip', 'Slash', ...flags], file);
    const player = await loadInThree(file);
    const ours = decode(file, 'Slash', times).rope;
    times.forEach((time, index) => {
      player.pose(['Slash', time]);
      assert.ok(farthest(player.vertices('rope'), ours[index]) < 1e-5, `${file} at ${time} s`);
    });
  });
}

test('in three.js an embedded rope starts on its bone, and is where its own file has it', async () => {
  const players = [];
  for (const flags of [[], ['--embed']]) {
    const file = path.join(folder, `held${flags}.glb`);
    await bake(['rope', hero, '--clip', 'S*', ...whip, ...flags], file);
    players.push(await loadInThree(file));
  }
  const [alone, embedded] = players;
  for (const time of times) {
    players.forEach((player) => player.pose(['Spin', time]));
    const bone = embedded.scene.getObjectByName('weaponr').getWorldPosition(new Vector3());
    assert.ok(startOf(embedded.vertices('rope')).distanceTo(bone) < 1e-4);
    assert.ok(startOf(alone.vertices('rope')).distanceTo(bone) < 1e-4);
    assert.ok(farthest(withoutBounds(alone.vertices('rope')), withoutBounds(embedded.vertices('rope'))) < 0.02);
  }
});

const still = {
  track: ['--points', testdata('track.csv'), '--closed', '--width', '0.6', '--texture', testdata('road.png'), '--uv', 'repeat'],
  hairpin: ['--points', '-1,0 1,0 0,0.02', '--spline', 'none', '--width', '0.4', '--profile', 'tube'],
  bolt: ['--points', '0,0,0 1,2,3', '--noise', '0.2', '--unlit', '--profile', 'cross', '--gradient', '0:#fff,1:#00f0'],
  hanging: ['--from', '0,2,0', '--to', '3,2,0', '--length', '3.5', '--profile', 'tube', '--cap', 'none'],
  'first frame': [hero, '--clip', 'Spin', ...whip, '--playback', 'static'],
};
for (const [name, flags] of Object.entries(still)) {
  test(`three.js reads the ${name} rope as the JSON has it`, async () => {
    const file = path.join(folder, name);
    assert.equal((await bake(['rope', ...flags], `${file}.glb`)).playback, 'static');
    const metadata = await bake(['rope', ...flags], `${file}.json`);
    assert.equal(metadata.left_edge.length, metadata.centre_line.length);
    const player = await loadInThree(`${file}.glb`);
    assert.ok(farthest(player.vertices('rope'), readJson(`${file}.json`).mesh.positions.flat()) < 1e-6);
  });
}

test('a moving rope in JSON has frames that start on the bone', async () => {
  const file = path.join(folder, 'whip.json');
  assert.equal((await bake(['rope', hero, '--clip', 'Slash', ...whip, '--rate', '30'], file)).playback, 'morph');
  const frame = readJson(file).frames.find(({ time }) => Math.abs(time - 0.4) < 1e-6);
  const { samples } = JSON.parse(run(['sample', hero, '--clip', 'Slash', '--bone', 'weapon.r', '--at', '0.4']).stdout);
  assert.ok(startOf(frame.positions.flat()).distanceTo(new Vector3(...samples[0].position)) < 1e-5);
});

test('a file of points names its output, and is never replaced by it', () => {
  const points = path.join(folder, 'path.json');
  fs.writeFileSync(points, '[[0, 0], [1, 0]]');
  run(['rope', '--points', points, '-o', path.join(folder, '{input}.glb')]);
  assert.ok(fs.existsSync(path.join(folder, 'path.glb')));
  assert.equal(attempt(['rope', '--points', points, '-o', points]).status, 2);
  assert.equal(fs.readFileSync(points, 'utf8'), '[[0, 0], [1, 0]]');
});

test('a rope that cannot be made as asked is refused with the reason', () => {
  const line = ['--points', '0,0 1,0'];
  const slash = [hero, '--clip', 'Slash'];
  for (const [flags, reason] of [
    [[], /say where the rope is/],
    [[...line, '--from', '0,0,0'], /--points and --from do not go together/],
    [[...line, '--wind', '1,0,0'], /--wind has no effect without --from/],
    [[...line, '--sides', '5'], /--sides has no effect/],
    [[...line, '--loop'], /--loop has no effect/],
    [[...line, '--playback', 'skinned'], /does not move/],
    [['--points', '1,1 1,1 1,1'], /^error: --points: a rope needs at least 2 different points/],
    [['--from', '0,0,0'], /needs the rope's --length/],
    [['--from', 'hand.r', '--length', '1'], /needs an input/],
    [[...slash, '--from', 'hand', '--length', '1'], /--from.*'hand\.r'/],
    [[...slash, ...whip, '--solver', 'ik', '--ground', '0'], /--ground has no effect/],
    [[...slash, ...whip, '--sphere', 'hips'], /--sphere: 'hips': write PLACE:RADIUS/],
    [[...slash, ...whip, '--join', 'round'], /--join needs --playback static/],
    [[...line, '--key-rate', '60'], /--key-rate has no effect/],
    [[...line, '--profile', 'tube', '--max-triangles', '10'], /--max-triangles 10: the rope needs 32/],
    [[...slash, ...whip, '--window', '5:6'], /--window 5:6 starts after/],
    [[...slash, ...whip, '--noise', '0.1', '--noise-rate', '50'], /--noise-rate 50 is more than/],
    [[...slash, ...whip, '--cycles', '600', '--playback', 'morph'], /past the limit of 255 morph targets/],
    [[...slash, ...whip, '--cycles', '30', '--rate', '100000'], /keys is past the limit/],
    [[...slash, '--chain', 'sash.1', 'sash.5', '--embed', '--space', 'root'], /--space has no effect/],
  ]) {
    const { status, stderr } = attempt(['rope', ...flags, '-o', path.join(folder, 'refused.glb')]);
    assert.equal(status, 2, stderr);
    assert.match(stderr, reason);
  }
});

test('a whip in the knight gives the validator nothing new to say', needsAssets, async () => {
  const file = path.join(folder, 'knight.glb');
  run(['rope', asset('knight.glb'), '--clip', '2H_Melee*', '--from', 'handslot.r', '--length', '1.2', '--profile', 'tube', '--embed', '-o', file]);
  assert.deepEqual(await validatorFindings(file), await validatorFindings(asset('knight.glb')));
});

const moments = (duration, rate = 173) => Array.from({ length: Math.floor(duration * rate) + 1 }, (_, at) => at / rate);
const boneAt = (player, name) => player.scene.getObjectByName(name).getWorldPosition(new Vector3());
const ribbon = { columns: 2, around: 2 };
const openTube = { columns: 9, around: 8 };
const tube = ['--profile', 'tube', '--cap', 'none'];

let baked = 0;
/** Bakes a rope, and gives its metadata and a way to see its rings and their centres in three.js. */
async function rope(flags, { columns, around } = ribbon) {
  const file = path.join(folder, `rope${baked += 1}.glb`);
  const found = await bake(['rope', ...flags], file);
  const player = await loadInThree(file);
  const rings = (time, clip = player.animations[0].name) => {
    player.pose([clip, time]);
    const all = toVectors(withoutBounds(player.vertices('rope')));
    return Array.from({ length: all.length / columns }, (_, row) => all.slice(row * columns, row * columns + around));
  };
  const centres = (...when) => rings(...when).map((ring) => ring.reduce((sum, point) => sum.addScaledVector(point, 1 / around), new Vector3()));
  return { file, player, rings, centres, metadata: found.effects?.rope ?? found };
}

/** How many edges along the rope run against the centre line, or cross their neighbour. */
function foldsIn(rings) {
  let folds = 0;
  for (let row = 1; row < rings.length; row += 1) {
    const edges = rings[row].map((point, column) => point.clone().sub(rings[row - 1][column]));
    const ahead = edges.reduce((sum, edge) => sum.add(edge), new Vector3());
    const across = (ring) => ring[0].clone().sub(ring[ring.length / 2]);
    folds += edges.filter((edge) => edge.dot(ahead) <= 0).length;
    if (across(rings[row]).dot(across(rings[row - 1])) <= 0) folds += 1;
  }
  return folds;
}

/** The farthest that a point of one line, or the middle of a piece of it, is from the other line. */
function strayOf(line, other) {
  const pieces = other.slice(1).map((point, at) => new Line3(other[at], point));
  const nearest = new Vector3();
  const spots = line.flatMap((point, at) => [point, point.clone().lerp(line[at + 1] ?? point, 0.5)]);
  return Math.max(...spots.map((spot) => Math.min(...pieces.map((piece) => piece.closestPointToPoint(spot, true, nearest).distanceTo(spot)))));
}

const character = await loadInThree(hero);
const held = {
  whip: [['--from', 'weapon.r', '--length', '1.2', '--width', '4cm'], 'weaponr'],
  leash: [['--from', 'hand.r', '--to', 'hand.l', '--length', '1.9', '--width', '3cm'], 'handr', 'handl'],
  arm: [['--chain', 'upperarm.r', 'weapon.r', '--width', '0.1'], 'upperarmr', 'weaponr'],
};
for (const [name, [flags, start, end]] of Object.entries(held)) {
  for (const [form, embed] of [['in its own file', []], ['when embedded', ['--embed']]]) {
    test(`the ${name}, ${form}, is keyed on frames, stays tied and never folds`, async () => {
      const { file, player, rings, centres, metadata } = await rope([hero, '--clip', 'Slash', ...flags, ...tube, ...embed], openTube);
      assert.ok(metadata.counts.joints <= (name === 'arm' ? 24 : 32));
      assert.equal(readGltf(file).skins.at(-1).joints.length, metadata.counts.joints);
      for (const time of player.animations.find((clip) => clip.name === 'Slash').tracks.flatMap((track) => [...track.times])) {
        assert.ok(Math.abs(time * 30 - Math.round(time * 30)) < 1e-3);
      }
      for (const time of moments(metadata.duration)) {
        character.pose(['Slash', time]);
        const line = centres(time, 'Slash');
        assert.ok(line[0].distanceTo(boneAt(character, start)) < 1e-3, `start at ${time}`);
        assert.ok(!end || line.at(-1).distanceTo(boneAt(character, end)) < 1e-3, `end at ${time}`);
        assert.ok(Math.abs(lengthOf(line) / metadata.rest_length - 1) < 0.02, `length at ${time}`);
        assert.equal(foldsIn(rings(time, 'Slash')), 0, `folds at ${time}`);
      }
    });
  }
}

/** A file of timed points, from a function of the time and of the share of the length. */
function timedPoints(name, count, frameTimes, at) {
  const file = path.join(folder, `${name}.json`);
  const frames = frameTimes.map((time) => ({ time, points: Array.from({ length: count }, (_, index) => at(time, index / (count - 1))) }));
  fs.writeFileSync(file, JSON.stringify({ frames }));
  return file;
}

const wave = (time, share) => [2 * share, 0.3 * Math.sin(7 * share - 20 * time), 0.2 * Math.cos(5 * share + 9 * time)];
for (const flags of [
  ['--key-rate', '30'], ['--key-rate', '120', '--joints', '8'], ['--key-rate', 'adaptive', '--max-triangles', '21'],
  ['--playback', 'morph', '--max-targets', '9'], ['--playback', 'morph', '--max-triangles', '31'],
]) {
  test(`with ${flags.join(' ')} the reported error is the distance from a known wave`, async () => {
    const file = timedPoints('wave', 80, moments(0.4, 600), wave);
    const { centres, metadata } = await rope(['--points', file, '--width', '1mm', ...flags]);
    let worst = 0;
    for (const time of moments(0.4, 411)) {
      const truth = Array.from({ length: 161 }, (_, at) => new Vector3(...wave(time, at / 160)));
      worst = Math.max(worst, strayOf(truth, centres(time)), strayOf(centres(time), truth));
    }
    assert.ok(worst < 1.1 * metadata.error.distance && worst > 0.7 * metadata.error.distance, `${worst}, ${metadata.error.distance}`);
    for (const [flag, count] of [['--joints', 'joints'], ['--max-triangles', 'triangles'], ['--max-targets', 'targets']]) {
      assert.ok(!flags.includes(flag) || metadata.counts[count] <= Number(flags[flags.indexOf(flag) + 1]));
    }
  });
}

test('a hanging ribbon that faces up keeps its width', async () => {
  const { rings, metadata } = await rope([hero, '--clip', 'Walk', '--from', 'hand.r', '--length', '1', '--width', '0.1', '--facing', '0,1,0']);
  for (const time of moments(metadata.duration)) {
    assert.equal(foldsIn(rings(time)), 0);
    assert.ok(rings(time).every(([right, left]) => right.distanceTo(left) > 0.09));
  }
});

test('an end under the floor gets a note, and does not swell the file', () => {
  const file = path.join(folder, 'buried.glb');
  const { stderr } = run(['rope', hero, '--clip', 'Run', '--from', 'foot.l', '--length', '2.1', '--ground', '0.5', '-o', file]);
  assert.match(stderr, /--from end is \d+ mm under the floor/);
  assert.ok(fs.statSync(file).size < 100e3);
});

test('the order of clips does not matter when one is a pose', async () => {
  const lines = [];
  for (const clips of [['Pose', 'Slash'], ['Slash', 'Pose']]) {
    const { player, centres } = await rope([hero, ...clips.flatMap((clip) => ['--clip', clip]), '--blend', 'Pose', '--weight', '0.5', ...whip]);
    assert.equal(player.animations.length, 2);
    const names = player.animations.map(({ name }) => name).sort();
    lines.push(names.flatMap((name) => centres(0.45, name)).flatMap((centre) => [...centre]));
  }
  assert.ok(farthest(...lines) < 1e-4);
});

test('clips share the morph targets, which have normals even when unlit', async () => {
  const { file } = await rope([hero, '--clip', 'S*', ...whip, '--playback', 'morph', '--unlit', '--max-targets', '20', '--max-error', '1']);
  const [primitive] = readGltf(file).meshes[0].primitives;
  assert.ok(primitive.targets.length <= 20 && 'NORMAL' in primitive.attributes);
});

test('a trimmed rope lasts whole frames, and is on its bone to the end of the clip', async () => {
  const { player, centres } = await rope([hero, '--clip', 'Slash', '--range', '0:0.42', ...whip]);
  assert.ok(Math.abs(player.animations[0].duration - 13 / 30) < 1e-6);
  character.pose(['Slash', 0.415]);
  assert.ok(centres(0.415)[0].distanceTo(boneAt(character, 'weaponr')) < 1e-3);
});

test('embedded in the space of a bone, a rope feels none of its motion', async () => {
  const { centres } = await rope([hero, '--clip', 'Slash', ...whip, '--embed', '--space', 'weapon.r']);
  const tipAt = (time) => {
    character.pose(['Slash', time]);
    return character.scene.getObjectByName('weaponr').worldToLocal(centres(time, 'Slash').at(-1));
  };
  assert.ok(tipAt(0).distanceTo(tipAt(0.45)) < 1e-3);
});

test('a grapple flies to its target, and its texture goes with its tip', async () => {
  const { centres } = await rope(['--from', '0,0,0', '--to', '4,0,0', '--length', '0:0,1:4']);
  const all = centres(1);
  centres(0.5).forEach((centre, row) => {
    assert.ok(Math.abs(centre.x - Math.max(all[row].x - 2, 0)) < 0.1);
  });
  assert.ok(centres(0.5).at(-1).distanceTo(new Vector3(2, 0, 0)) < 1e-3);
});

for (const form of ['skinned', 'morph']) {
  test(`${form} lightning shows between two bones, within its window`, async () => {
    const { centres } = await rope([hero, '--clip', 'Walk', '--from', 'hand.r', '--to', 'hand.l', '--length', '1.2', '--solver', 'ik', '--width', '1cm',
      '--noise', '0.1', '--noise-rate', '15', '--window', '0.2:0.6', '--playback', form, '--embed']);
    [0.1, 0.7].forEach((time) => assert.ok(lengthOf(centres(time, 'Walk')) < 5e-3));
    character.pose(['Walk', 0.41]);
    assert.ok(centres(0.41, 'Walk').at(-1).distanceTo(boneAt(character, 'handl')) < 2e-3);
  });
}

test('jags are renewed at their rate, and flicker alone loops', async () => {
  const { centres } = await rope(['--points', '0,0 2,0', '--width', '1cm', '--noise', '0.2', '--noise-rate', '10']);
  const change = (from, to) => farthest(...[from, to].map((frame) => centres(frame / 30).flatMap((centre) => [...centre])));
  assert.ok(change(3, 5) < 1e-5 && change(5, 6) > 0.05 && change(0, 30) < 1e-5);
});

test('links and the head of a flail stay rigid', async () => {
  const { player, metadata } = await rope([hero, '--clip', 'Slash', '--from', 'weapon.r', '--length', '0.6', '--link', testdata('link.glb'), '--end', testdata('mace.glb')]);
  const at = (time) => {
    player.pose(['Slash', time]);
    return toVectors(withoutBounds(player.vertices('rope')));
  };
  const [first, later] = [at(0), at(0.45)];
  assert.ok(metadata.error.start.distance < 1e-3 && first.at(-1).distanceTo(later.at(-1)) > 0.2);
  for (const [one, other] of [[20, 30], [-1, -40]]) {
    assert.ok(Math.abs(first.at(one).distanceTo(first.at(other)) - later.at(one).distanceTo(later.at(other))) < 1e-5);
  }
});

test('a piece may be FBX', async () => {
  const bounds = [];
  for (const format of ['glb', 'fbx']) {
    const piece = path.join(folder, `peg.${format}`);
    run(['rope', '--points', '0,0,0 0.2,0.1,0.3', '--profile', 'tube', '-o', piece]);
    bounds.push((await bake(['rope', '--points', '0,0 1,0', '--end', piece], path.join(folder, `pegged_${format}.glb`))).bounds);
  }
  assert.ok(bounds[0].max[2] > 0.29);
  assert.ok(farthest(...bounds.map(({ min, max }) => [...min, ...max])) < 1e-5);
});

test('--to-offset takes a chain past its last bone', async () => {
  const { centres } = await rope([hero, '--clip', 'Run', '--chain', 'sash.1', 'sash.5', '--to-offset', '0,0.2,0']);
  character.pose(['Run', 0.31]);
  assert.ok(centres(0.31).at(-1).distanceTo(character.scene.getObjectByName('sash5').localToWorld(new Vector3(0, 0.2, 0))) < 1e-3);
});

test('timed points play in a clip of a character, in the space of its bone', async () => {
  const file = timedPoints('tongue', 3, [0, 0.5], (time, share) => [0, share * (0.2 + time), 0]);
  const { centres } = await rope([hero, '--clip', 'Slash', '--points', file, '--space', 'weapon.r', '--embed']);
  character.pose(['Slash', 0.41]);
  assert.ok(centres(0.41, 'Slash').at(-1).distanceTo(character.scene.getObjectByName('weaponr').localToWorld(new Vector3(0, 0.61, 0))) < 1e-3);
});
