// Runs an engine as a game does, at 60 frames a second, to test our players and changes of clip.
//
// A job has `steps` in place of shots. In this order, a step may: take a `weapon`; `play` a clip from its start, with
// `loop` or a cross-`fade` in seconds; set the `speed`; `seek`; run some `frames`, while the
// character has the velocity `move`; and draw a `view`. `trail` is a static file for the player.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Vector3 } from 'three';
import { hero, readJson, run, scratch, testdata } from '../e2e/support.mjs';
import { assertFills, countLit, sum, writeSheet } from './pixels.mjs';
import { brightness, inGroups, side, wideView } from './view.mjs';

const folder = scratch();
let baked = 0;

/** Bakes a trail of the hero. One in its own file gets a twin in FBX. */
function trail(words, extension = 'glb') {
  const stem = path.join(folder, String(baked += 1));
  run(['trail', hero, ...words, '-o', `${stem}.${extension}`]);
  if (extension === 'glb' && !words.includes('--embed')) run(['trail', hero, ...words, '-o', `${stem}.fbx`]);
  return `${stem}.${extension}`;
}

const slash = (words, extension) => trail(['--clip', 'Slash', '--blade', 'Sword', ...words], extension);
const sweep = (...words) => slash(['--playback', 'static', ...words]);
/** The blade's true place, 240 times a second. */
const { sections } = readJson(slash(['--rate', '240', '--spline', 'none', '--subdivisions', '1'], 'json'));

/** What the blade sweeps between two times, each part moved by `offset` of its birth time. */
function swept(from, to, offset = () => [0, 0, 0]) {
  const points = sections.filter(({ time }) => time > from - 1e-4 && time < to + 1e-4).flatMap(({ time, base, tip }) =>
    [base, tip].map((point) => new Vector3(...point).add(new Vector3(...offset(time)))));
  return { points, faces: points.slice(2).map((_, at) => [at, at + 1, at + 2]) };
}

const view = wideView([swept(0.3, 0.6), swept(0, 1)]);
const attack = { play: 'Slash', frames: 27 };
const walk = [2, 0, 0];

/** Each is [what holds, steps]. After a step with `shows`, just those meshes are lit. */
const timings = [
  ['it follows the clip', [{ ...attack, shows: [swept(0.25, 0.45)] }, { frames: 3, shows: [swept(0.3, 0.5)] }]],
  ['it shows nothing in another clip', [{ play: 'Walk', frames: 27, shows: [] }]],
  ['it follows changes of speed', [{ play: 'Slash', speed: 2, frames: 12 },
    { speed: 0.5, frames: 6, shows: [swept(0.25, 0.45)] }, { speed: 0, frames: 9, shows: [swept(0.25, 0.45)] },
    { speed: -1, frames: 3, shows: [swept(0.2, 0.4)] }]],
  ['it follows seeks', [{ play: 'Slash', frames: 3 }, { seek: 0.5, frames: 3, shows: [swept(0.35, 0.55)] },
    { seek: 0.4, frames: 3, shows: [swept(0.25, 0.45)] }, { speed: 0, seek: 0.2, frames: 1, shows: [swept(0, 0.2)] }]],
  ['an interrupted trail stops growing, and fades', [attack,
    { play: 'Walk', frames: 9, shows: [swept(0.4, 0.45)] }, { frames: 4, shows: [] }]],
  ['it fades after a cross-fade', [attack, { play: 'Walk', fade: 0.1, frames: 18, shows: [] }]],
  ['it outlasts the clip, and fades', [{ play: 'Slash', frames: 66, shows: [swept(0.9, 1)] }, { frames: 7, shows: [] }]],
  ['the tail of a loop carries over the seam', [
    { play: 'Slash', loop: true, frames: 66, shows: [swept(0.9, 1), swept(0, 0.1)] },
    { frames: 21, shows: [swept(0.25, 0.45)] }]],
  ['a new attack leaves the old trail to fade', [attack,
    { play: 'Slash', frames: 6, shows: [swept(0.35, 0.45), swept(0, 0.1)] }]],
  ['it goes along with the character', [{ ...attack, move: walk, shows: [swept(0.25, 0.45, () => [0.9, 0, 0])] }]],
  ['it can stay in the world', [{ ...attack, move: walk, shows: [swept(0.25, 0.45, (birth) => [2 * birth, 0, 0])] },
    { play: 'Walk', move: walk, frames: 6, shows: [swept(0.35, 0.45, (birth) => [2 * birth, 0, 0])] },
    { frames: 9 }, { ...attack, shows: [swept(0.25, 0.45, () => [1.1, 0, 0])] }], { stayInWorld: true }],
  ['its lifetime can be set', [{ ...attack, shows: [swept(0.4, 0.45)] }], { lifetime: 0.05 }],
];

const playerJob = (file, steps, settings = {}, more = {}) => ({
  file: hero, side, effects: [], trail: { file, clip: 'Slash', settings }, ...more,
  steps: steps.map(({ shows, ...step }) => (shows ? { ...step, view } : step)),
});

/** A check is { name, jobs, verify }, and `verify` takes the results of each job. */
function timingCheck(file, [name, steps, settings], more) {
  const verify = (shots) => steps.filter(({ shows }) => shows).forEach(({ shows }, at) => {
    const [label, picture] = [`picture ${at}`, brightness(shots[at])];
    if (shows.length === 0) assert.equal(countLit(picture), 0, label);
    for (const mesh of shows) assertFills({ label, view, meshes: [mesh], others: shows }, picture, 0.9);
  });
  return { name, jobs: [playerJob(file, steps, settings, more)], verify };
}

const difference = (left, right) => sum(left.map((value, at) => Math.abs(value - right[at]))) / sum(left);

/** With default options, a static trail plays as the skinned one does: as it draws, closes and fades. */
function likenessChecks() {
  const spear = ['--clip', 'Run', '--bone', 'hips', '--height', '1', '--up', '0,0,1', '--window', '0.1:0.4'];
  return [
    ['crescent', 'Slash', ['--clip', 'Slash', '--blade', 'Sword', '--window', 'auto'], [27, 5, 4, 4], view, 0.15],
    ['streak', 'Run', spear, [24, 4, 3], { ...view, eye: [5, 2, 2.5], target: [0, 1, 2.5] }, 0.3],
  ].map(([shape, play, words, frames, from, bound]) => {
    const steps = frames.map((count, at) => ({ ...at === 0 && { play }, frames: count, view: from }));
    return {
      name: `a ${shape} looks like the skinned one`,
      // Both need mipmaps, or the pictures differ by where each one sparkles.
      jobs: [{ file: trail(words), side, effects: ['trail'], steps, mipmaps: true }, { file: hero, side, effects: [], trail: { file: trail([...words, '--playback', 'static']), settings: {} }, steps }],
      verify(skinned, played) {
        const [expected, got] = [skinned, played].map((shots) => shots.flatMap((shot) => [...brightness(shot)]));
        assert.ok(countLit(expected) > 200 && difference(expected, got) < bound, `${countLit(expected)} pixels differ by ${difference(expected, got)}`);
      },
    };
  });
}

/** One player follows each clip of a pack, with the weapon that it is given. */
function packChecks() {
  for (const name of ['sabre', 'mace']) fs.copyFileSync(testdata(`${name}.glb`), path.join(folder, `arm-${name}.glb`));
  const armed = (clip, weapon) =>
    trail(['--clip', clip, '--bone', 'weapon.r', '--weapon', path.join(folder, `arm-${weapon}.glb`), '--window', 'auto', '--playback', 'static']);
  const job = (file, ...steps) => ({ file: hero, side, effects: [], trail: { file, settings: {} }, steps: steps.map((step) => ({ ...attack, ...step, view })) });
  const pack = armed('S*', '*');
  const [other, skinned] = [slash(['--clip-name', 'Parry', '--playback', 'static']), slash([])];
  return [{
    name: 'one player follows a pack through clips and weapons',
    jobs: [job(pack, { weapon: 'arm-sabre' }, { play: 'Spin' }, { weapon: 'arm-mace' }),
      job(armed('Slash', 'sabre'), {}), job(armed('Spin', 'sabre'), { play: 'Spin' }), job(armed('Slash', 'mace'), {})],
    verify: (played, ...singles) => singles.forEach(([shot], at) => assert.ok(difference(brightness(shot), brightness(played[at])) < 0.05, `picture ${at}`)),
  }, {
    name: 'a wrong weapon, clip or file is said once, and draws nothing',
    jobs: [job(pack, { weapon: 'axe' }, { weapon: 'axe' }), job(other, {}), job(skinned, {})],
    verify: (...results) => assert.deepEqual(results.map((shots) => [shots.at(-1).said, countLit(brightness(shots.at(-1)))]), [[1, 0], [1, 0], [1, 0]]),
  }];
}

function lookChecks(white) {
  const look = (file, settings, more) => playerJob(file, [{ ...attack, shows: true }], settings, more);
  const check = (name, jobs, verify) =>
    ({ name, jobs, verify: (...results) => verify(...results.map(([shot]) => brightness(shot))) });
  const strike = ['--window', '0.3:0.6', '--fade-in', '0', '--fade-out', '0'];
  const grey = sweep('--color', '#606060', '--opacity', '1');
  const tiled = sweep('--uv', 'repeat', '--texture', path.join(path.dirname(hero), 'road.png'), '--opacity', '1');
  const skinned = { file: slash([...strike, '--uv', 'age']), side, effects: ['trail'], steps: [{ ...attack, view }] };
  const ground = { ground: '#a0a0a0' };
  return [
    check('laid by age, it looks like the skinned trail', [skinned, look(sweep(...strike))],
      (expected, played) => assert.ok(difference(expected, played) < 0.1, String(difference(expected, played)))),
    check('fade dims it, and dissolve eats holes that scroll moves',
      [{}, { fade: 1 }, { dissolve: 1 }, { dissolve: 1, scroll: 1 }].map((settings) => look(white, settings)),
      (plain, faded, eaten, scrolled) => {
        assert.ok(sum(faded) < 0.9 * sum(plain) && countLit(faded) > 0.95 * countLit(plain));
        assert.ok(countLit(eaten) < 0.95 * countLit(plain) && countLit(eaten) > 0.4 * countLit(plain));
        assert.ok(difference(eaten, scrolled) > 0.05);
      }),
    check('it takes glow and alpha from the file', [look(grey, { glow: 4, additive: true }, ground),
      look(sweep('--color', '#606060', '--opacity', '1', '--glow', '4', '--alpha', 'add'), {}, ground)],
    (asked, baked) => assert.ok(difference(asked, baked) < 0.01, String(difference(asked, baked)))),
    check('a mask has no pixel in between', [look(sweep('--color', '#fff', '--alpha', 'mask'))],
      (picture) => assert.ok(countLit(picture) > 200 && picture.every((level) => level < 5 || level > 250))),
    // sRGB is close to a power of 2.2.
    check('glow multiplies the light', [look(grey), look(grey, { glow: 4 })],
      (plain, glowing) => assert.ok(Math.abs(sum(glowing) / sum(plain) - 4 ** (1 / 2.2)) < 0.15)),
    check('a dark trail darkens the ground, unless it is additive',
      [look(grey, {}, ground), look(grey, { additive: true }, ground)], (blended, additive) => {
        assert.ok(Math.min(...blended) < 130 && Math.max(...blended) < 163);
        assert.ok(Math.min(...additive) > 157 && Math.max(...additive) > 190);
      }),
    check('a tiled texture scrolls, and repeats after a whole tile',
      [0, 0.3, 1].map((tiles) => look(tiled, { scroll: tiles / 0.45 })), (still, part, whole) => {
        assert.ok(difference(still, part) > 0.01 && difference(still, whole) < 0.002);
      }),
  ];
}

function declare(title, play, makeChecks, skip) {
  test(title, { skip }, async (context) => {
    const checks = makeChecks();
    const results = await play(checks.flatMap(({ jobs }) => jobs));
    const rows = checks.map(({ jobs }) => results.splice(0, jobs.length));
    writeSheet(title, rows.map((row) => row.flat()));
    for (const [at, { name, verify }] of checks.entries()) await context.test(name, () => verify(...rows[at]));
  });
}

/**
 * Tests an engine's player, on files of a `format`. `trees` adds the checks that a Godot AnimationTree can
 * run, and `looks` those of the material's settings.
 */
export function testPlayer(title, play, { trees = false, looks = true, format = 'glb', skip = false } = {}) {
  const inFormat = (job) => (job.trail ? { ...job, trail: { ...job.trail, file: job.trail.file.replace(/glb$/, format) } } : job);
  declare(title, (jobs) => play(jobs.map(inFormat)), () => {
    const solid = ['--color', '#ffffff', '--opacity', '1'];
    const white = sweep(...solid, '--lifetime', '0.2');
    const inTree = timings.filter(([, steps]) => trees && steps.every((step) => !(step.speed || step.seek || step.fade)));
    return [
      ...timings.map((timing) => timingCheck(white, timing)),
      ...['state machine', 'blend tree'].flatMap((tree) => inTree.map(([name, ...rest]) => timingCheck(white, [`in a ${tree}, ${name}`, ...rest], { tree }))),
      timingCheck(sweep(...solid, '--lifetime', '0.4:0.15,0.5:0.05'),
        ['it follows a curve of lifetimes', [{ ...attack, shows: [swept(0.35, 0.45)] }]]),
      ...likenessChecks(),
      ...packChecks(),
      ...looks ? lookChecks(white) : [],
    ];
  }, skip);
}

/** How far a trail reaches from its own middle, but for the three vertices that only set its bounds. */
function reach({ vertices }) {
  const points = inGroups(vertices.trail, 3).map((point) => new Vector3(...point));
  const middle = points.reduce((total, point) => total.add(point), new Vector3()).divideScalar(points.length);
  return points.map((point) => point.distanceTo(middle)).sort((left, right) => right - left)[3];
}

/** Tests that an embedded trail neither freezes nor spikes when another clip takes over mid-swing, even a `foreign` one. */
export function testChangesOfClip(title, play, { foreign = false, skip = false } = {}) {
  const check = (playback) => {
    const file = slash(['--window', 'auto', '--playback', playback, '--embed']);
    const job = (change) => ({
      file, side, effects: ['trail'], steps: [attack, { ...change, frames: 2, view }, ...Array(4).fill({ frames: 3, view })],
    });
    return {
      name: `a ${playback} trail goes when its attack is interrupted, and shrinks when it is cross-faded`,
      jobs: [job({}), job({ play: foreign && playback === 'skinned' ? 'Foreign' : 'Walk' }), job({ play: 'Walk', fade: 0.2 })],
      verify(whole, interrupted, faded) {
        const lit = (shot) => countLit(brightness(shot));
        assert.ok(lit(whole.at(-1)) > 0 && lit(faded[0]) > 0);
        assert.deepEqual([...interrupted, faded.at(-1)].map(lit), [0, 0, 0, 0, 0, 0], 'it is frozen');
        faded.forEach((shot, at) => assert.ok(reach(shot) < reach(whole[at]) + 0.1, `picture ${at} has a spike`));
      },
    };
  };
  declare(title, play, () => ['skinned', 'morph'].map(check), skip);
}

/** Tests that an embedded rope goes in a clip from another file, and is back in the next of its own. */
export function testRopeInForeignClip(title, play) {
  const check = (clips) => {
    const file = path.join(scratch(), 'whip.glb');
    run(['rope', hero, '--clip', clips, '--from', 'hand.r', '--length', '1.2', '--profile', 'tube', '--width', '0.08', '--embed', '-o', file]);
    return {
      name: `a rope that is baked for the clips '${clips}' hides only in the foreign one`,
      jobs: [{ file, side, effects: ['rope'], steps: [attack, { play: 'Foreign', frames: 2 }, attack].map((step) => ({ ...step, view })) }],
      verify: (shots) => assert.deepEqual(shots.map((shot) => countLit(brightness(shot)) > 0), [true, false, true]),
    };
  };
  declare(title, play, () => ['Slash', '*'].map(check), false);
}

/** `names` has each clip's name in the file, with the one that the engine gives it. */
export function testRenamedClips(title, play, names) {
  declare(title, play, () => Object.entries(names).map(([name, seen], at) => {
    const file = path.join(folder, `renamed-${at}.glb`);
    run(['clip', hero, '--clip', 'Slash', '--clip-name', name, '-o', file]);
    const white = sweep('--color', '#ffffff', '--opacity', '1', '--lifetime', '0.2', '--clip-name', name);
    return timingCheck(white, [`it finds ${name}`, [{ ...attack, play: seen, shows: [swept(0.25, 0.45)] }]], { file });
  }), false);
}
