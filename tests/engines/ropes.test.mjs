// Each kind of rope that the docs show, as glTF and as FBX. scripts/test-engines runs this.
import { hero, testdata } from '../e2e/support.mjs';
import { inBlender } from './blender.mjs';
import { inBrowser } from './browser.mjs';
import { inGodot } from './godot.mjs';
import { testEngine } from './suite.mjs';

const tube = ['--profile', 'tube', '--width', '0.08'];
const links = ['--link', testdata('link.glb')];

/**
 * A rope in a clip of the hero, or with no clip a static one. Each is looked at once, between two frames.
 * A close-up could look through a link.
 */
const inClip = (name, clip, ...words) => ({
  name,
  onlyWide: true,
  commands: [['rope', ...clip ? [hero, '--clip', clip] : [], ...words]],
  moments: [[clip, clip ? 0.4561 : 0, 'rope']],
});

const grapple = ['Slash', '--from', 'hand.l', '--to', '1.5,2,1', '--length', '0:0,0.4:2.2', ...tube];
const lightning = ['Spin', '--from', 'hand.l', '--to', 'hand.r', '--length', '2', '--solver', 'ik',
  '--noise', '0.1', '--noise-rate', '15', '--window', '0.2:0.6', ...tube];

/** With no character, the animation is called `rope`. */
const alone = (name, ...words) => ({ name, onlyWide: true, commands: [['rope', ...words]], moments: [['rope', 0.7561, 'rope']] });
const span = ['--from', '-1,1.5,0', '--to', '1,1.5,0', '--length', '2.2', ...tube];

const items = [
  alone('bridge', ...span, '--wind', '0,0,5', '--gust', '1', '--duration', '2', '--loop'),
  alone('released', ...span, '--release', '0.3', '--duration', '1'),
  inClip('grapple', ...grapple),
  inClip('embedded grapple', ...grapple, '--embed'),
  inClip('lightning', ...lightning),
  inClip('embedded lightning', ...lightning, '--embed'),
  inClip('flail', 'Spin', '--from', 'hand.l', '--length', '0.7', ...links, '--end', testdata('mace.glb')),
  inClip('chain', '', '--from', '-0.4,1,0', '--to', '0.4,0.9,0', '--length', '1', ...links),
  inClip('tail', 'Run', '--chain', 'sash.1', 'sash.5', '--to-offset', '0,0.25,0', ...tube),
  inClip('river', '', '--points', testdata('river.csv')),
  inClip('tongue', 'Slash', '--points', testdata('tongue.json'), ...tube),
];
const asFbx = items.map((item) => ({ ...item, fbx: true }));

testEngine('Ropes in three.js', inBrowser('three'), { tolerance: 2e-5, items });

// Godot drops the vertex at each link's pivot, which no triangle uses, and is 7 mm from the next.
const godot = { tolerance: 0.008, reorders: true };
testEngine('Ropes in Godot with the plugin', inGodot(), { ...godot, mended: true, items: [...items, ...asFbx] });

testEngine('FBX ropes in Blender', inBlender, { tolerance: 0.015, reorders: true, items: asFbx });
