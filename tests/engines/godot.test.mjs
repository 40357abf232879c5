// Godot 4. scripts/test-engines runs this.
import { cases, named } from './cases.mjs';
import { inGodot } from './godot.mjs';
import { testKnight } from './knight.mjs';
import { testLooks } from './looks.mjs';
import { testChangesOfClip, testPlayer } from './scenes.mjs';
import { testEngine } from './suite.mjs';

const options = { tolerance: 0.005, reorders: true };
const edge = { most: 0.02, worst: 0.04 };

// The editor's key optimiser bends steady motion, such as the hero's run, in the character too.
const steady = named('two effects embedded', 'glowing thrust');
testEngine('Godot', inGodot(), { ...options, tolerance: 0.01, items: cases.filter((item) => !steady.includes(item)) });
testEngine('Godot without its optimiser', inGodot({ keepsKeys: true }), { ...options, items: steady });
testChangesOfClip('Godot, changes of clip', inGodot());
testPlayer('Godot, add-on', inGodot(), { trees: true });
testLooks('Godot', inGodot());
testKnight('Godot', inGodot({ headless: true }), { head: 0.02, ...edge });

const atRunTime = inGodot({ atRunTime: true });
testEngine('Godot at run time', atRunTime, options);
testChangesOfClip('Godot at run time, changes of clip', atRunTime);
testPlayer('Godot at run time, add-on', atRunTime);
testKnight('Godot at run time', inGodot({ atRunTime: true, headless: true }), { head: 0.001, ...edge });
