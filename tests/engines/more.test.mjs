// The engines that take too long for every test run. scripts/test-engines runs this.
import { inBlender } from './blender.mjs';
import { inBrowser } from './browser.mjs';
import { testEngine } from './suite.mjs';

// These two join rotation keys by nlerp. That moves the weapon and the trail between frames.
testEngine('PlayCanvas', inBrowser('playcanvas'), { tolerance: 0.015 });
testEngine('Blender', inBlender, { tolerance: 0.015, reorders: true });
