// The main cases in Godot 4, as its editor imports them by default. CI runs this.
import { fbxCases, onTheirBones } from './cases.mjs';
import { inGodot } from './godot.mjs';
import { testKnight } from './knight.mjs';
import { testEngine } from './suite.mjs';

const options = { tolerance: 0.01, reorders: true };
const whip = fbxCases.find(({ name }) => name === 'rope embedded');

testEngine('Godot', inGodot(), options);
// Godot's key optimiser moves the bones of hero.fbx itself by up to 8 cm.
testEngine('FBX in Godot', inGodot(), { ...options, items: onTheirBones(fbxCases.filter((item) => item !== whip)) });
// It also drops the small moves of a rope's chain of joints, in a rig with a scale of 100.
testEngine('FBX in Godot without its optimiser', inGodot({ keepsKeys: true }), { ...options, items: [whip] });
testKnight('Godot', inGodot({ headless: true }), { head: 0.02, most: 0.02, worst: 0.04 });
