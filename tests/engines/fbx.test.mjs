// FBX output in the engines that read it. scripts/test-engines runs this.
import { inBlender } from './blender.mjs';
import { fbxCases } from './cases.mjs';
import { inGodot } from './godot.mjs';
import { testEngine } from './suite.mjs';

testEngine('FBX in Godot', inGodot({ keepsKeys: true }), { tolerance: 0.005, reorders: true, items: fbxCases });
testEngine('FBX in Blender', inBlender, { tolerance: 0.005, reorders: true, items: fbxCases });
