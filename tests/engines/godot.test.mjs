// Godot 4, with its default settings. scripts/test-engines runs this.
import { inGodot } from './godot.mjs';
import { testKnight } from './knight.mjs';
import { testChangesOfClip, testPlayer } from './scenes.mjs';
import { testEngine } from './suite.mjs';

for (const [name, atRunTime] of [['Godot', false], ['Godot at run time', true]]) {
  testEngine(name, inGodot({ atRunTime }), { tolerance: 0.005, reorders: true });
  testChangesOfClip(`${name}, changes of clip`, inGodot({ atRunTime }));
  testPlayer(`${name}, add-on`, inGodot({ atRunTime }), { trees: !atRunTime });
  testKnight(name, inGodot({ atRunTime, headless: true }), { head: 0.001, most: 0.02, worst: 0.04 });
}
