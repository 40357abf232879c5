// The files that every engine plays, and the moments at which it is looked at.
import { asset, hero, needsAssets } from '../e2e/support.mjs';
import { heroInCentimetres } from './centimetres.mjs';

// Short enough for a strike to draw the trail at its whole length.
const strike = ['--window', 'auto', '--lifetime', '0.1'];
const sword = ['--blade', 'Sword', ...strike];
const slash = ['trail', hero, '--clip', 'Slash', ...sword];
const jog = ['trail', hero, '--clip', 'Walk', '--blend', 'Run', '--weight', '0.5:0,1.5:1',
  '--duration', '3', '--clip-name', 'Jog', '--blade', 'Sword'];
const whip = ['rope', hero, '--clip', 'Slash', '--from', 'hand.r', '--length', '1.2',
  '--profile', 'tube', '--width', '0.06'];

/** Stands for the file that the command before wrote. */
export const previous = Symbol('previous');

/**
 * A moment is [clip, time, the effect that shows then, if any]. The moments play in order on one
 * instance: the first leaves an engine with bounds that go stale, and a change of clip cuts a swing
 * short.
 */
const swing = [['Slash', 0], ['Slash', 0.4561, 'trail'], ['Slash', 1]];
const jogging = [['', 0], ['Jog', 2.7123, 'trail']];
const whipping = [['Slash', 0, 'rope'], ['Slash', 0.4561, 'rope']];

export const cases = [
  { name: 'skinned', commands: [slash], moments: swing },
  { name: 'morph', commands: [[...slash, '--playback', 'morph']], moments: swing },
  { name: 'static', commands: [[...slash, '--playback', 'static', '--columns', '4', '--uv', 'age']], moments: [['', 0, 'trail']] },
  {
    // Its width peaks on one key, with the same speed on both sides.
    name: 'a crescent of two frames',
    commands: [['trail', hero, '--clip', 'Slash', '--blade', 'Sword', '--window', '12f:14f', '--lifetime', '0.2', '--embed']],
    moments: [['', 0], ['Slash', 0.4661, 'trail'], ['Walk', 0.5]],
    kind: 'streak',
  },
  { name: 'blended', commands: [jog], moments: [...jogging, ['Jog', 3.25]] },
  {
    name: 'two effects embedded',
    commands: [
      ['trail', hero, '--clip', 'S*', ...sword, '--embed'],
      ['trail', previous, '--clip', 'Run', '--bone', 'foot.l', '--height', '0.3', '--embed',
        '--name', 'dust', '--color', '#ffc060'],
    ],
    moments: [['', 0], ...swing.slice(0, 2), ['Walk', 0.5], ['Run', 0.4123, 'dust'],
      ['Spin', 0.4123, 'trail'], ['Pose', 0], ['Slash', 1]],
    // Godot's run-time loader would leave the root where the run took it.
    fromRest: true,
  },
  {
    name: 'morph embedded',
    commands: [[...slash, '--playback', 'morph', '--embed']],
    moments: [['', 0], ...swing.slice(0, 2), ['Walk', 0.5], ['Slash', 1]],
  },
  { name: 'blend embedded', commands: [[...jog, '--embed']], moments: [...jogging, ['Walk', 0.5]] },
  {
    name: 'embedded in a scaled rig',
    commands: [['trail', heroInCentimetres(), '--clip', 'Slash', ...sword, '--embed']],
    moments: [['', 0], ...swing.slice(0, 2), ['Walk', 0.5]],
  },
  {
    name: 'glowing thrust',
    commands: [['trail', hero, '--clip', 'Run', '--bone', 'hips', '--height', '1', '--up', '0,0,1', '--window', '0.1:0.5',
      '--lifetime', '0.3', '--glow', '2', '--name', 'streak', '--embed']],
    moments: [['', 0], ['Run', 0.4123, 'streak'], ['Walk', 0.5]],
    kind: 'streak',
    onlyWide: true,
    fromRest: true,
  },
  { name: 'rope', commands: [whip], moments: whipping },
  { name: 'morph rope', commands: [[...whip, '--playback', 'morph']], moments: whipping },
  { name: 'rope embedded', commands: [[...whip, '--embed']], moments: [...whipping, ['Walk', 0.5]] },
  ...needsAssets.skip ? [] : [{
    name: 'knight embedded',
    commands: [['trail', asset('knight.glb'), '--clip', '1H_Melee_Attack_Slice*',
      '--blade', '1H_Sword', ...strike, '--embed']],
    moments: [['Idle', 0], ['1H_Melee_Attack_Slice_Diagonal', 0.4561, 'trail'], ['Idle', 0.5]],
  }],
];

export const named = (...names) => cases.filter(({ name }) => names.includes(name));

/** These are baked from the FBX hero into FBX, and a glTF twin gives their triangles and UVs. */
export const fbxCases = named('skinned', 'static', 'blended', 'two effects embedded', 'glowing thrust', 'rope', 'rope embedded')
  .map((item) => ({ ...item, fbx: true }));
