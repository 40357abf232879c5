// FBX output in Blender. scripts/test-engines runs this.
import { inBlender } from './blender.mjs';
import { fbxCases } from './cases.mjs';
import { testEngine } from './suite.mjs';

testEngine('FBX in Blender', inBlender, { tolerance: 0.005, reorders: true, items: fbxCases });
