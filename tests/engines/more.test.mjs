// The engines that take too long for every test run. scripts/test-engines runs this.
import { inBrowser } from './browser.mjs';
import { inBlender, inGodot } from './desktop.mjs';
import { testEngine } from './suite.mjs';

// These two join rotation keys by nlerp. That moves the weapon, and an embedded trail with it.
testEngine('PlayCanvas', inBrowser('playcanvas'), { tolerance: 0.002 });
testEngine('Blender', inBlender, { tolerance: 0.002, reorders: true });

// Godot replaces a skeleton's keys with even ones. Its import dialog goes up to 120 a second.
testEngine('Godot at 120 fps', inGodot(120), { tolerance: 0.03, reorders: true });
testEngine('Godot at 480 fps', inGodot(480), { tolerance: 0.005, reorders: true });
