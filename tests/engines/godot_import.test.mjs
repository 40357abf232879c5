// The main cases in Godot 4, as its editor imports them. CI runs this.
import { cases, fbxCases } from './cases.mjs';
import { inGodot } from './godot.mjs';
import { testKnight } from './knight.mjs';
import { testEngine } from './suite.mjs';

const forGodot = (items) => items.map((item) => ({ ...item, commands: item.commands.map((words) => [...words, '--engine', 'godot']) }));
const exact = { tolerance: 0.005, reorders: true, mended: true };

testEngine('Godot by default', inGodot({ plugin: false }), { tolerance: 0.01, reorders: true, items: cases });
testEngine('FBX in Godot with --engine godot', inGodot({ plugin: false }), { ...exact, items: forGodot(fbxCases) });
testKnight('Godot by default', inGodot({ plugin: false, headless: true }), { head: 0.02, most: 0.02, worst: 0.04 });
