// Godot 4: the add-on, looks, and files loaded at run time. scripts/test-engines runs this.
import { cases, fbxCases } from './cases.mjs';
import { inGodot } from './godot.mjs';
import { testKnight } from './knight.mjs';
import { testLooks } from './looks.mjs';
import { testChangesOfClip, testPlayer, testRenamedClips, testRopeInForeignClip } from './scenes.mjs';
import { testEngine } from './suite.mjs';

const options = { tolerance: 0.005, reorders: true };

testEngine('Godot with the plugin', inGodot(), { ...options, mended: true, items: [...cases, ...fbxCases] });
testKnight('Godot with the plugin', inGodot({ headless: true }), { head: 0.001, most: 0.02, worst: 0.04 });
testChangesOfClip('Godot, changes of clip', inGodot(), { foreign: true });
testRopeInForeignClip('Godot, a rope in a foreign clip', inGodot());
testPlayer('Godot, add-on', inGodot(), { trees: true });
testPlayer('Godot, add-on with FBX', inGodot(), { format: 'fbx', looks: false });
testRenamedClips('Godot, renamed clips', inGodot(), { 'mixamo.com': 'mixamo_com', Cut_Loop: 'Cut' });
testLooks('Godot', inGodot());

const atRunTime = inGodot({ atRunTime: true });
testEngine('Godot at run time', atRunTime, options);
testChangesOfClip('Godot at run time, changes of clip', atRunTime);
testPlayer('Godot at run time, add-on', atRunTime);
testKnight('Godot at run time', inGodot({ atRunTime: true, headless: true }), { head: 0.001, most: 0.02, worst: 0.04 });
